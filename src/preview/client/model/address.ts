/** The page's address holds the character, and either the state and frame or the mode, so that a view can be shared. */

import { batch, effect } from "@preact/signals";
import { characterId } from "./builds.js";
import { chosen } from "./choices.js";
import { isLive } from "./live.js";
import { givenLength, nextState, position, stateName } from "./showing.js";

// Browsers refuse too many changes of address, as scrubbing would make, so each write waits this long.
const SETTLE_MS = 150;

export function followAddress(): void {
  readAddress(location.href);
  // The address is taken from the event, because a waiting write may have replaced `location.href` by now.
  window.addEventListener("hashchange", ({ newURL }) => readAddress(newURL));
  effect(() => {
    const [character, state] = [characterId.value, stateName.value];
    if (character !== undefined && isLive.value)
      return writeAddress(new URLSearchParams({ character, mode: "controller" }), `Controller · ${character}`);
    if (character === undefined || state === undefined) return;
    const fields = new URLSearchParams({ character, state });
    if (!chosen.isPlaying.value) fields.set("frame", String(position.value + 1));
    if (givenLength.value) fields.set("length", String(givenLength.value.value));
    if (nextState.value) fields.set("next", nextState.value.state);
    if (chosen.airborne.value) fields.set("air", "1");
    return writeAddress(fields, `${state} · ${character}`);
  });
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
    chosen.bone.value = undefined;
  });
}
