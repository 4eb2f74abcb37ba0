/** Plays an opponent through the runtime beside a recorded attack, and finds the hits as a game does. */

import type { HitReactionData } from "../../../format/character-data.js";
import type { Box } from "../../../format/state-boxes.js";
import type { Character, Hit } from "../../../runtime/character.js";
import { RuntimeError } from "../../../runtime/errors.js";
import { findHit, overlaps, type Stance } from "../../../runtime/overlap.js";
import type { Place } from "../../../runtime/place.js";
import { Player } from "../../../runtime/player.js";
import { atRest, type Moment, stateData, travel } from "./sequence.js";

/** The hitstun for a hitbox whose data has none, until the viewer sets one. */
const USUAL_HITSTUN = 15;
export const LONGEST_HITSTUN = 999;
/** The search for the furthest hit tries at most this many distances before it narrows down. */
const COARSE_TRIES = 300;

export interface Opponent {
  character: Character;
  /** The state that it starts in, and the one that it goes back to. A character with no clips has neither. */
  state?: string;
  idle?: string;
}

/** What the game decides of a hit. */
export interface Blow {
  /** Default: each hitbox's own. */
  hitstun?: number;
  direction: HitReactionData["direction"];
  grounded: boolean;
}

export interface Contact {
  /** An index in the attacker's moments. */
  position: number;
  hitbox: Box;
  hurtbox: Box;
  hitstun: number;
  /** It is absent if the opponent's spec has no reaction that fits. */
  reaction?: string;
}

export interface Exchange {
  /** The opponent beside each of the attacker's moments. On the frame of a hit, it is in the pose that was hit. */
  moments: Moment[];
  contacts: Contact[];
}

/** The frames on which each side may act after a hit, counted along the attacker's state. */
export interface Recovery {
  /** It is absent for a state that never ends, and has no actionable frame. */
  attacker?: number;
  opponent: number;
}

/** The opponent starts `metres` ahead, and faces the attacker. With no blow, it is never hit. */
export function playExchange(moments: readonly Moment[], opponent: Opponent, metres: number, blow?: Blow): Exchange {
  const player = new Player(opponent.character, { defaultState: opponent.idle });
  if (opponent.state !== undefined) player.play(opponent.state);
  const [rest, attack] = [atRest(opponent.character), firstStateOf(moments)];
  const place: Place = { x: 0, y: 0, z: metres, yaw: Math.PI };
  const exchange: Exchange = { moments: [], contacts: [] };
  const spent: string[] = [];
  for (const [position, attacker] of moments.entries()) {
    const { state = "", frame, clip, clipFrame } = player;
    const [snapshot, hurtboxes] = [player.save(), player.hurtboxes()];
    const now: Moment = { ...rest, state, frame, clip, clipFrame, snapshot, hurtboxes, place: { ...place } };
    exchange.moments.push(now);
    const { facing } = player;
    const touch = blow && position < attack.length && touchOf(attacker, now, opponent.character, spent);
    if (touch) {
      spent.push(touch.hitbox.group ?? touch.hitbox.name);
      const hitstun = blow.hitstun ?? hitstunOf(touch.hitbox);
      exchange.contacts.push({ position, ...touch, hitstun, reaction: react(player, { ...blow, hitstun }) });
    }
    player.step();
    travel(place, player);
    if (player.facing !== facing) place.yaw += Math.PI;
  }
  return exchange;
}

/** The furthest start, in whole centimetres, from which the attack hits. It is undefined if it hits from none. */
export function furthestHit(moments: readonly Moment[], opponent: Opponent): number | undefined {
  const attack = firstStateOf(moments);
  const unhit = playExchange(attack, opponent, 0).moments;
  const pairs = attack.flatMap((attacker, at) => (attacker.hitboxes.length > 0 ? [[attacker, unhit[at]]] : []));
  const hitsFrom = (centimetres: number): boolean =>
    pairs.some(([attacker, victim]) => {
      const place = { ...victim.place, z: victim.place.z + centimetres / 100 };
      return touchOf(attacker, { ...victim, place }, opponent.character, []) !== undefined;
    });
  const bound = Math.ceil(100 * Math.max(0, ...pairs.map(([attacker, victim]) => spanOf(attacker) + spanOf(victim))));
  // An attack may miss at close range, so the search comes in from afar.
  const stride = Math.max(1, Math.ceil(bound / COARSE_TRIES));
  let found = Math.ceil(bound / stride) * stride;
  while (found >= 0 && !hitsFrom(found)) found -= stride;
  if (found < 0) return undefined;
  while (hitsFrom(found + 1)) found++;
  return found / 100;
}

/** A hitpause freezes both sides alike, so it is left out. */
export function recoveryAfter(contact: Contact, hitter: Moment, attacker: Character, opponent: Character): Recovery {
  const { reaction, hitstun } = contact;
  const timing = reaction === undefined ? undefined : opponent.state(opponent.numberOf(reaction)).timing;
  // The reaction's first frame is the frame of the hit.
  let stunned = 0;
  while (!(timing?.isActionableOn(stunned + 1, hitstun) ?? stunned >= hitstun)) stunned++;
  return { attacker: firstFreeFrame(attacker, hitter), opponent: hitter.frame + stunned };
}

export function firstStateOf(moments: readonly Moment[]): readonly Moment[] {
  const end = moments.findIndex(
    ({ state, frame }, at) => at > 0 && (state !== moments[0].state || frame <= moments[at - 1].frame),
  );
  return end < 0 ? moments : moments.slice(0, end);
}

export function hitstunOf(hitbox: Box | undefined): number {
  const { hitstun } = (hitbox?.data ?? {}) as { hitstun?: unknown };
  return typeof hitstun === "number" && hitstun >= 1 ? Math.min(Math.round(hitstun), LONGEST_HITSTUN) : USUAL_HITSTUN;
}

function touchOf(attacker: Moment, victim: Moment, character: Character, spent: readonly string[]) {
  if (victim.hurtboxes.length === 0 || character.hasFlag(victim.state, victim.frame, "invulnerable")) return undefined;
  const stance: Stance = { ...attacker.place, last: attacker.lastPlace };
  const hitbox = findHit(attacker.hitboxes, stance, victim.hurtboxes, victim.place, spent);
  const hurtbox = hitbox && victim.hurtboxes.find((box) => overlaps(hitbox, stance, box, victim.place));
  return hitbox && hurtbox && { hitbox, hurtbox };
}

/** Returns the state that the hit leads to, if there is one. */
function react(player: Player, hit: Hit): string | undefined {
  try {
    player.hit(hit);
  } catch (thrown) {
    if (thrown instanceof RuntimeError && thrown.code === "unknown-name") return undefined;
    throw thrown;
  }
  player.airborne = !hit.grounded;
  return player.state;
}

/** The first actionable frame from this moment on, or else the frame after the state's last. */
function firstFreeFrame(character: Character, { snapshot, state, frame }: Moment): number | undefined {
  const { play } = stateData(character, state);
  let hasLeft = false;
  const player = new Player(character, {
    onStateEnter: () => {
      hasLeft = true;
    },
  });
  player.restore(snapshot);
  let free = frame;
  for (; !player.actionable && !player.finished && !hasLeft; free++) {
    if (player.actionable === undefined && (play === "loop" || play === "none")) return undefined;
    player.step();
  }
  return free;
}

/** No box of the moment, nor its sweep, gets further than this from the origin along Z. */
function spanOf({ hitboxes, hurtboxes, place, lastPlace }: Moment): number {
  const extents = [...hitboxes, ...hurtboxes].flatMap(({ from, to, lastFrom, lastTo, radius }) =>
    [from, to, lastFrom, lastTo].map(([x, , z]) => Math.hypot(x, z) + radius),
  );
  return Math.max(Math.abs(place.z), Math.abs(lastPlace.z)) + Math.max(0, ...extents);
}
