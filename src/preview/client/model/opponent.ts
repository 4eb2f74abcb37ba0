/** The opponent that the viewer has chosen, and what the shown state does to it. */

import { computed, effect, signal } from "@preact/signals";
import { playableStates } from "../../../format/timing.js";
import type { ThreeCharacter } from "../../../three/index.js";
import { build, characterId } from "./builds.js";
import { type Blow, furthestHit, type Opponent, playExchange, recoveryAfter } from "./exchange.js";
import { isLive } from "./live.js";
import { loadBuild } from "./load-build.js";
import { ownValue } from "./own-value.js";
import { published, revisionOf } from "./server.js";
import { character, idleAmong, moments } from "./showing.js";

/** A save changes none of this. */
export const sparring = {
  id: signal<string | undefined>(),
  /** Default: its idle. */
  state: signal<string | undefined>(),
  metres: signal(1),
  /** Default: each hitbox's own. */
  hitstun: signal<number | undefined>(),
  direction: signal<Blow["direction"]>("side"),
  grounded: signal(true),
};

/** Boxes know nothing of a controller's blends, so there is no opponent while one runs. */
export const opponentId = computed(() =>
  !isLive.value && ownValue(published.value, sparring.id.value) ? sparring.id.value : undefined,
);
const isMirrorMatch = computed(() => opponentId.value === characterId.value);

/** The opponent's own build. The shown character needs none to face itself. */
export const otherBuild = signal<ThreeCharacter | undefined>();
export const opponentError = signal<string | undefined>();

const revision = computed(() => (isMirrorMatch.value ? undefined : revisionOf(opponentId.value)));

effect(() => {
  const [wanted, id] = [revision.value, opponentId.value];
  if (wanted === undefined || otherBuild.peek()?.character.id !== id) otherBuild.value = undefined;
  opponentError.value = undefined;
  if (wanted === undefined || id === undefined) return;
  return loadBuild(
    id,
    (loaded) => {
      otherBuild.value = loaded;
      opponentError.value = undefined;
    },
    (message) => {
      opponentError.value = message;
    },
  );
});

export const opponentBuild = computed(() => {
  if (opponentId.value === undefined) return undefined;
  return isMirrorMatch.value ? build.value : otherBuild.value;
});

/** Where the shown character faces itself, both have its unsaved edits. */
const opponentCharacter = computed(
  () => opponentBuild.value && (isMirrorMatch.value ? character.value : opponentBuild.value.character),
);

/** The states in which the opponent has a pose of its own to show. */
export const opponentStates = computed(() => {
  const data = opponentCharacter.value?.data;
  const posed = (data ? playableStates(data) : []).filter(([, { clip }]) => clip && !data?.clips[clip].additive);
  return posed.map(([name]) => name);
});

export const opponent = computed((): Opponent | undefined => {
  const [own, names] = [opponentCharacter.value, opponentStates.value];
  if (!own) return undefined;
  const idle = idleAmong(names, own.data);
  return { character: own, state: names.find((name) => name === sparring.state.value) ?? idle, idle };
});

export const exchange = computed(() => {
  const { metres, hitstun, direction, grounded } = sparring;
  const blow = { hitstun: hitstun.value, direction: direction.value, grounded: grounded.value };
  return opponent.value && playExchange(moments.value, opponent.value, metres.value, blow);
});

export const furthest = computed(() => opponent.value && furthestHit(moments.value, opponent.value));

/** Who may act when, after the last hit. */
export const recovery = computed(() => {
  const [last, own, other] = [exchange.value?.contacts.at(-1), character.value, opponent.value?.character];
  return last && own && other && recoveryAfter(last, moments.value[last.position], own, other);
});
