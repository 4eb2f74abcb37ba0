import { signal } from "@preact/signals";
import type { JSX } from "preact";
import {
  absentCharacter,
  build,
  characterId,
  characterStatus,
  findings,
  loadError,
  previousBuild,
} from "../model/builds.js";
import { chosen, view } from "../model/choices.js";
import { isLive } from "../model/live.js";
import { takeOverText } from "../model/parameter-uses.js";
import { isConnected, status } from "../model/server.js";
import { state, stateName } from "../model/showing.js";
import { FindingCards } from "./findings.js";

export const hasNoWebGl = signal(false);

export function Failure(): JSX.Element | null {
  const problems = status.value?.problems ?? [];
  // Errors stay while the next build is under way, so that the message does not flicker.
  const errors = findings.value.filter(({ severity }) => severity === "error");
  const hasFailed = characterStatus.value?.outcome === "failed" || errors.length > 0;
  if (!hasFailed && problems.length === 0) return null;
  const failures = errors.length > 0 ? errors : findings.value.filter(({ severity }) => severity === "warning");
  return (
    <div class="failure" role="alert">
      <h2>
        {hasFailed ? `${characterId.value} did not build.` : "The project has a problem."}
        {build.value && <span class="reassurance"> This is the last good build.</span>}
      </h2>
      <FindingCards findings={[...problems, ...(hasFailed ? failures : [])]} />
    </div>
  );
}

export function Notice(): JSX.Element | null {
  const text = noticeText();
  return text === undefined ? null : (
    <p class="notice" role="status">
      {text}
    </p>
  );
}

function noticeText(): string | undefined {
  const wanted = chosen.state.value;
  if (location.protocol === "file:")
    return "A browser will not load this page from a file. Serve its folder with any web server.";
  if (hasNoWebGl.value) return "This browser has no WebGL, so the character cannot be drawn.";
  if (!isConnected.value) return "Clipwright has stopped. This page goes on when it is started again.";
  if (loadError.value !== undefined) return loadError.value;
  if (status.value && characterId.value === undefined)
    return "No characters yet. Save a .blend file in the characters folder.";
  if (absentCharacter.value !== undefined) return `There is no character ${absentCharacter.value}.`;
  if (!build.value) return characterStatus.value?.outcome === "failed" ? undefined : "Loading…";
  if (isLive.value) return takeOverText();
  if (wanted !== undefined && wanted !== stateName.value) return `${characterId.value} has no ${wanted}.`;
  if (stateName.value === undefined) return `${characterId.value} has no clips. This is its rest pose.`;
  if (state.value?.missing) return `${stateName.value} has no clip yet. The game holds the last pose.`;
  if (state.value?.play === "none") return `The game shows nothing in ${stateName.value}.`;
  if (view.ghost.value && !previousBuild.value) return "The ghost appears after the next save.";
  return undefined;
}
