import type { ClipSettings } from "../../config/character-schema.js";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { failure } from "../../diagnostics/failure.js";
import { count, suggester } from "../../diagnostics/wording.js";
import { groupBy } from "../../math/group-by.js";
import type { LoopOptions } from "../../passes/close-loop.js";
import { wantedClip } from "../../spec/bake-states.js";
import { AIR_SUFFIX, type ClipNames, LOOP_SUFFIX } from "../../spec/names.js";
import { type State, type StateTable, setting } from "../../spec/state-table.js";
import type { NamedClip } from "../sources/common/source.js";
import { isBlend } from "../sources/discovery/formats.js";
import { clipFrames, gameFrame, type Pacing, pacedRange, poseCount } from "./clip-frames.js";
import type { PlannedClip, PlanRules } from "./planned-clip.js";

// Blender refuses frames past about a million.
const LAST_BLENDER_FRAME = 1_048_574;

/** Plans the clips that the source plays. `settingsOf` is keyed by name in the game, and covers derived clips too. */
export function planPlayedClips(
  rules: PlanRules,
  named: readonly NamedClip[],
  names: ClipNames,
  fps: number,
  findings: Diagnostic[],
): { played: PlannedClip[]; settingsOf: Map<string, ClipSettings> } {
  const { project, settings } = rules;
  const total = named.length + Object.values(settings.clips).filter(({ from }) => from !== undefined).length;
  if (total > project.limits.clips) {
    throw failure(
      "content",
      "limit",
      `There are ${count(total, "clip")}, and the limit is ${project.limits.clips}.`,
      "Exclude some, or raise limits.clips.",
    );
  }
  const settingsOf = new Map<string, ClipSettings>();
  const playedNames = new Set(named.map(({ name }) => name));
  const suggestClip = suggester(playedNames);
  for (const [written, clip] of Object.entries(settings.clips)) {
    const name = names.resolve(written);
    settingsOf.set(name, { ...settingsOf.get(name), ...clip });
    if (clip.from !== undefined || playedNames.has(name)) continue;
    const message = `There are settings for "${written}", but no such clip.`;
    findings.push(warning("unknown-clip", message, suggestClip(written), settings.placeOf(["clips", written])));
  }
  const statesPlaying = statesByClip(settings.states, names);

  const played = named.map(({ name, source }): PlannedClip => {
    const own = settingsOf.get(name) ?? {};
    const loopState = statesPlaying(name).find(isLoop);
    const isRuled = statesPlaying(name).some(
      (state) => state.own.play !== undefined || Object.hasOwn(settings.spec.states, state.name),
    );
    const loops = own.loop ?? (isRuled ? loopState !== undefined : source.cyclic || LOOP_SUFFIX.test(source.name));
    const pacing = pacingOf(rules, { name, source }, fps, loops !== false, findings);
    const leadIn = own.leadIn ?? loopState?.spec.leadIn ?? 0;
    const markers = source.markers.map((marker) => ({
      name: marker.name,
      frame: gameFrame(marker.frame, pacing),
      blenderFrame: marker.frame,
    }));
    const loop = loops === false ? undefined : loopOptions(name, loops, leadIn, pacing, findings);
    const frames = clipFrames(pacing, source.steps, source.range[1]);
    const closed =
      loop && loop.ends !== "open" && source.looped?.(frames.sourceFrames[frames.times.indexOf(loop.leadIn)]);
    return {
      name,
      source: closed || source,
      settings: own,
      pacing,
      loop,
      markers,
      origin: name,
      mirrorings: 0,
      ...frames,
    };
  });
  return { played, settingsOf };
}

/** A derived clip loops if its source clip loops, and also if its own state needs a loop. */
export function loopForOwnStates(
  states: StateTable,
  clips: readonly PlannedClip[],
  names: ClipNames,
  findings: Diagnostic[],
): PlannedClip[] {
  const statesPlaying = statesByClip(states, names);
  return clips.map((clip) => {
    const state = clip.from === undefined || clip.loop ? undefined : statesPlaying(clip.name).find(isLoop);
    return state
      ? { ...clip, loop: loopOptions(clip.name, true, state.spec.leadIn ?? 0, clip.pacing, findings) }
      : clip;
  });
}

/** Finds the states that play a clip. An aerial clip with no state of its own gets the states of its ground clip. */
function statesByClip(states: StateTable, names: ClipNames): (clip: string) => State[] {
  const statesOf = groupBy(states.values(), (state) => wantedClip(state, names));
  return (name) =>
    statesOf.get(name) ?? statesOf.get(name.endsWith(AIR_SUFFIX) ? name.slice(0, -AIR_SUFFIX.length) : name) ?? [];
}

function isLoop(state: State): boolean {
  return setting(state, "play") === "loop";
}

function pacingOf(
  { project, settings }: PlanRules,
  { name: clip, source }: NamedClip,
  fps: number,
  loops: boolean,
  findings: Diagnostic[],
): Pacing {
  const { name: file, fps: sourceFps, timeStretch } = source.file;
  const { retime } = settings;
  const sameRate = Math.abs(sourceFps - fps) < 1e-3;
  // Only a character's own scene can be set to another rate.
  if (!sameRate && retime === undefined && isBlend(source.file.path) && !source.given) {
    const message = `The file is at ${Number(sourceFps.toFixed(3))} fps and the character at ${fps}, so its clips were resampled to keep their duration.`;
    const fix = `Set the scene to ${fps} fps, or set retime: duration to accept this, or retime: frames to keep the frame numbers.`;
    findings.push(warning("frame-rate", message, fix, { file }));
  }
  const [first, last] = pacedRange(source.range, loops);
  const pacing = {
    first,
    last: Math.max(first, last),
    ratio: (sameRate || retime === "frames" ? 1 : fps / sourceFps) * timeStretch,
    evenly: loops,
  };
  const limit = project.limits.framesPerClip;
  if (poseCount(pacing) > limit || Math.max(-first, last) > LAST_BLENDER_FRAME) {
    const stray = source.strayKey;
    const message = `It runs from Blender frame ${first} to ${last}, which is ${count(poseCount(pacing), "frame")}, and the limit is ${limit}.${stray ? ` ${stray.text}` : ""}`;
    throw failure(
      "content",
      "limit",
      message,
      "Delete any stray key, or give the action a Manual Frame Range, or raise limits.framesPerClip.",
      { clip, file, bone: stray?.bone },
    );
  }
  return pacing;
}

function loopOptions(
  clip: string,
  loops: true | "open" | "closed",
  leadIn: number,
  pacing: Pacing,
  findings: Diagnostic[],
): LoopOptions {
  const poses = poseCount(pacing);
  const fits = leadIn < poses - (loops === "closed" ? 1 : 0) || leadIn === 0;
  if (!fits) {
    const message = `Its lead-in is ${count(leadIn, "frame")}, but it has only ${poses}. The whole clip loops.`;
    findings.push(warning("short-loop", message, "Key the loop after the lead-in.", { clip }));
  }
  // An open loop lasts one more Blender frame. If Blender's rate is lower, that is several game frames.
  const closingFrames = Math.max(1, Math.round((pacing.last - pacing.first + 1) * pacing.ratio) - (poses - 1));
  return { ends: loops === true ? "auto" : loops, leadIn: fits ? leadIn : 0, closingFrames };
}
