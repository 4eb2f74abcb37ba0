import type { JSX } from "preact";
import { type Contact, firstStateOf, type Opponent } from "../model/exchange.js";
import { exchange, furthest, opponent, opponentError, opponentId, recovery, sparring } from "../model/opponent.js";
import { character, moments, stateName } from "../model/showing.js";
import { goTo } from "../model/transport.js";

/** Says what the shown state does to the opponent. */
export function ExchangeReport(): JSX.Element | null {
  const [id, error] = [opponentId.value, opponentError.value];
  if (id === undefined) return null;
  return (
    <div class="exchange" role="status">
      {error !== undefined && <p class="error">{`Could not load ${id}. ${error}`}</p>}
      {opponent.value ? <Outcome {...opponent.value} /> : error === undefined && <p>Loading {id}…</p>}
    </div>
  );
}

function Outcome({ character: { id, data }, state }: Opponent): JSX.Element {
  const { contacts = [], moments: own = [] } = exchange.value ?? {};
  if (!firstStateOf(moments.value).some(({ hitboxes }) => hitboxes.length > 0))
    return <p>{stateName.value ?? character.value?.id} has no hitboxes.</p>;
  if (!own.some(({ hurtboxes }) => hurtboxes.length > 0))
    return <p>{`${id} has no hurtboxes${data.boxes && state ? ` in ${state}` : ""}, so nothing can hit it.`}</p>;
  return (
    <>
      <p>
        {contacts.map((contact) => (
          <Hit key={contact.position} {...contact} />
        ))}
        {contacts.length === 0 && <b>{furthest.value === undefined ? "Misses at every distance" : "Misses"}</b>}
        <Furthest />
      </p>
      <Advantage />
      {contacts.some(({ reaction }) => reaction === undefined) && <p>{id} has no hit reaction that fits this hit.</p>}
      {data.fps !== character.value?.data.fps && (
        <p>{`${id} is made for ${data.fps} fps, and plays here at ${character.value?.data.fps}.`}</p>
      )}
    </>
  );
}

function Hit({ position, hitbox, hurtbox, reaction }: Contact): JSX.Element {
  const isMissing = reaction !== undefined && opponent.value?.character.data.states[reaction]?.missing;
  return (
    <button type="button" title="Go to this frame" onClick={() => goTo(position)}>
      <b>Frame {moments.value[position]?.frame}:</b> {hitbox.name} hits {hurtbox.name}
      {reaction !== undefined && ` → ${reaction}${isMissing ? " (no clip)" : ""}`}
    </button>
  );
}

function Furthest(): JSX.Element | null {
  const metres = furthest.value;
  if (metres === undefined) return null;
  const standThere = (): void => {
    sparring.metres.value = metres;
  };
  return (
    <button type="button" title="Stand the opponent there" onClick={standThere}>
      Furthest hit: {metres.toFixed(2)} m
    </button>
  );
}

function Advantage(): JSX.Element | null {
  if (!recovery.value) return null;
  const { attacker, opponent: victim } = recovery.value;
  if (attacker === undefined)
    return <p>The opponent can act on frame {victim}. The game decides when the attacker can.</p>;
  const lead = victim - attacker;
  const verdict = lead === 0 ? "Even." : `The ${lead > 0 ? "attacker" : "opponent"} acts first.`;
  return (
    <p>
      <b>{`${lead > 0 ? "+" : lead < 0 ? "−" : ""}${Math.abs(lead)} on hit. ${verdict} `}</b>
      <span>{`The attacker can act on frame ${attacker}, and the opponent on frame ${victim}.`}</span>
    </p>
  );
}
