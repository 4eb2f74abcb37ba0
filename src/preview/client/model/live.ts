/** The Controller mode: the shown character's session, and what the viewer can do to it. */

import { computed, signal } from "@preact/signals";
import { build } from "./builds.js";
import { chosen } from "./choices.js";
import { type LiveFrame, Session } from "./session.js";

export const controllerData = computed(() => build.value?.character.data.controller);
export const isLive = computed(() => chosen.runsController.value && controllerData.value !== undefined);

let session: Session | undefined;
/** Counts the changes to the session. */
const changes = signal(0);

/**
 * Undefined outside the Controller mode. The session is updated to the current build here, so that no part of the page
 * sees the two differ.
 */
export const live = computed(() => {
  const own = build.value?.character;
  void changes.value;
  if (!own || !isLive.value) return undefined;
  if (session?.character.id !== own.id) session = new Session(own);
  else if (session.character.contents !== own.contents) session.adopt(own);
  const { frames, position, capacity } = session;
  return { frames, position, capacity };
});

export const liveFrame = computed((): LiveFrame | undefined => live.value?.frames[live.value.position]);

export function withSession(act: (session: Session) => void): void {
  if (!live.peek() || !session) return;
  act(session);
  changes.value++;
}

export function restart(): void {
  session = undefined;
  changes.value++;
}

/** Hits the character from the side of the last hit, unless another side is given. */
export function hit(degrees = chosen.hitDegrees.value): void {
  if (!controllerData.value?.body.hits) return;
  chosen.hitDegrees.value = degrees;
  withSession((own) => own.hit(degrees, chosen.hitStrength.value));
}
