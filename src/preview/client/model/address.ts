/** The page's address holds the character, and either the state and frame or the mode, so that a view can be shared. */

import { batch, effect } from "@preact/signals";
import { absentCharacter, build, characterId } from "./builds.js";
import { chosen } from "./choices.js";
import { isLive } from "./live.js";
import { givenLength, nextState, position, stateName } from "./showing.js";

// Browsers refuse too many changes of address, as scrubbing would make, so each write waits this long.
const SETTLE_MS = 150;

export function followAddress(): void {
  readAddress(location.href);
  // The address is taken from the event, because a waiting write may have replaced `location.href` by now.
  window.addEventListener("hashchange", ({ newURL }) => readAddress(newURL));
  for (const type of ["pointerdown", "keydown"]) window.addEventListener(type, acceptStandIn, { capture: true });
  effect(() => {
    const character = characterId.value;
    if (character === undefined || absentCharacter.value !== undefined) return;
    const title = [isLive.value ? "Controller" : stateName.value, character].filter(Boolean).join(" · ");
    return writeAddress(new URLSearchParams({ character, ...(build.value ? shownFields() : wantedFields()) }), title);
  });
}

/** Once the viewer uses the character that stands in for an absent one, it is the one that they have chosen. */
function acceptStandIn(): void {
  if (absentCharacter.value === undefined) return;
  batch(() => {
    chosen.state.value = stateName.value;
    chosen.character.value = characterId.value;
  });
}

function shownFields(): Record<string, string> {
  if (isLive.value) return { mode: "controller" };
  return stateFields(stateName.value, position.value + 1, givenLength.value?.value, nextState.value?.state);
}

/** A character that is still loading, or has never built, keeps what was asked for. */
function wantedFields(): Record<string, string> {
  if (chosen.runsController.value) return { mode: "controller" };
  return stateFields(chosen.state.value, chosen.frame.value, chosen.length.value, chosen.next.value);
}

function stateFields(state: string | undefined, frame: number, length?: number, next?: string): Record<string, string> {
  if (state === undefined) return {};
  return {
    state,
    ...(!chosen.isPlaying.value && { frame: String(frame) }),
    ...(length !== undefined && { length: String(length) }),
    ...(next !== undefined && { next }),
    ...(chosen.airborne.value && { air: "1" }),
  };
}

/** Returns a function that cancels the write. */
function writeAddress(fields: URLSearchParams, title: string): () => void {
  document.title = `${title} · Clipwright`;
  const timer = setTimeout(() => history.replaceState(null, "", `#${fields}`), SETTLE_MS);
  return () => clearTimeout(timer);
}

function readAddress(address: string): void {
  const fields = new URLSearchParams(new URL(address).hash.slice(1));
  const count = (name: string): number | undefined =>
    /^[1-9]\d*$/.test(fields.get(name) ?? "") ? Number(fields.get(name)) : undefined;
  batch(() => {
    chosen.character.value = fields.get("character") ?? undefined;
    chosen.state.value = fields.get("state") ?? undefined;
    chosen.runsController.value = fields.get("mode") === "controller";
    chosen.frame.value = count("frame") ?? 1;
    chosen.isPlaying.value = count("frame") === undefined;
    chosen.length.value = count("length");
    chosen.next.value = fields.get("next") ?? undefined;
    chosen.joins.value = fields.has("next");
    chosen.airborne.value = fields.has("air");
    chosen.finding.value = undefined;
  });
}
