import type { Playing, Take } from "../../blender/jobs.js";
import type { ClipSettings } from "../../config/character-schema.js";
import { warning } from "../../diagnostics/diagnostic.js";
import { failure } from "../../diagnostics/failure.js";
import { count, suggester } from "../../diagnostics/wording.js";
import type { AdditiveData } from "../../format/character-data.js";
import { groupBy } from "../../math/group-by.js";
import type { LoopOptions } from "../../passes/close-loop.js";
import { wantedClip } from "../../spec/bake-states.js";
import type { Marker } from "../../spec/markers.js";
import { AIR_SUFFIX, type ClipNames, LOOP_SUFFIX } from "../../spec/names.js";
import { type State, setting } from "../../spec/state-table.js";
import type { Context } from "../sources/blend/context.js";
import type { FoundClip } from "../sources/blend/found-clip.js";
import { describeStrayKey, heldValues, reportKeys } from "../sources/blend/key-findings.js";
import { type ClipFrames, clipFrames, gameFrame, type Pacing, poseCount } from "./clip-frames.js";
import { deriveClips } from "./derive-clips.js";
import type { NamedClip } from "./name-clips.js";

/** A clip with everything settled that Blender has to be told. */
export interface PlannedClip extends NamedClip, ClipFrames {
  settings: ClipSettings;
  take: Take;
  pacing: Pacing;
  loop?: LoopOptions;
  markers: Marker[];
  /** The clip that it is derived from. */
  from?: string;
  /** The clip that Blender plays for it: itself, or the first in the line that it is derived from. */
  origin: string;
  /** How often that line is mirrored. */
  mirrorings: number;
  /** Present on an additive clip. */
  reference?: AdditiveData["reference"];
}

// Blender refuses frames past about a million.
const LAST_BLENDER_FRAME = 1_048_574;

/** What Blender needs to play the clip, on all of its frames or some. */
export function playing({ found, take, blenderFrames }: PlannedClip, frames = blenderFrames): Playing {
  return { members: found.source.members, take, frames, probeFrame: blenderFrames[blenderFrames.length >> 1] };
}

export function planClips(context: Context, named: readonly NamedClip[], names: ClipNames, fps: number): PlannedClip[] {
  const { project, settings } = context;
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
    context.diagnostics.push(warning("unknown-clip", message, suggestClip(written)));
  }
  const statesOf = groupBy(settings.states.values(), (state) => wantedClip(state, names));

  const statesPlaying = (name: string): State[] | undefined =>
    statesOf.get(name) ?? statesOf.get(name.endsWith(AIR_SUFFIX) ? name.slice(0, -AIR_SUFFIX.length) : name);
  const loopStateOf = (name: string): State | undefined =>
    statesPlaying(name)?.find((state) => setting(state, "play") === "loop");

  const clips = named.map(({ name, found }): PlannedClip => {
    const own = settingsOf.get(name) ?? {};
    const loopState = loopStateOf(name);
    const isRuled = statesPlaying(name)?.some(
      (state) => state.own.play !== undefined || Object.hasOwn(project.spec.states, state.name),
    );
    const loops = own.loop ?? (isRuled ? loopState !== undefined : found.cyclic || LOOP_SUFFIX.test(found.name));
    const pacing = pacingOf(context, name, found, fps, loops !== false);
    const leadIn = own.leadIn ?? loopState?.spec.leadIn ?? 0;
    const markers = found.markers.map((marker) => ({
      name: marker.name,
      frame: gameFrame(marker.frame, pacing),
      blenderFrame: marker.frame,
    }));
    const loop = loops === false ? undefined : loopOptions(context, name, loops, leadIn, pacing);
    const take = { ...found.take, held: heldValues(context, found) };
    const frames = clipFrames(pacing, found.steps);
    return { name, found, settings: own, take, pacing, loop, markers, origin: name, mirrorings: 0, ...frames };
  });
  reportKeys(context, clips);
  return deriveClips(context, clips, settingsOf, names).map((clip) => {
    // A derived clip loops as its source does, and also where its own state needs it to.
    const state = clip.from === undefined || clip.loop ? undefined : loopStateOf(clip.name);
    return state ? { ...clip, loop: loopOptions(context, clip.name, true, state.spec.leadIn ?? 0, clip.pacing) } : clip;
  });
}

function pacingOf(context: Context, clip: string, found: FoundClip, fps: number, loops: boolean): Pacing {
  const { name: file, survey } = found.source.home;
  const { retime } = context.settings;
  const sameRate = Math.abs(survey.fps - fps) < 1e-3;
  if (!sameRate && retime === undefined) {
    const message = `The file is at ${Number(survey.fps.toFixed(3))} fps and the character at ${fps}, so its clips were resampled to keep their duration.`;
    const fix = `Set the scene to ${fps} fps, or set retime: duration to accept this, or retime: frames to keep the frame numbers.`;
    context.diagnostics.push(warning("frame-rate", message, fix, { file }));
  }
  const [first, last] = found.range.map((frame) => Math.round(frame) + 0);
  const pacing = {
    first,
    last: Math.max(first, last),
    ratio: sameRate || retime === "frames" ? 1 : fps / survey.fps,
    evenly: loops,
  };
  const limit = context.project.limits.framesPerClip;
  if (poseCount(pacing) > limit || Math.max(-first, last) > LAST_BLENDER_FRAME) {
    const stray = describeStrayKey(found);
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
  context: Context,
  clip: string,
  loops: true | "open" | "closed",
  leadIn: number,
  pacing: Pacing,
): LoopOptions {
  const poses = poseCount(pacing);
  const fits = leadIn < poses - (loops === "closed" ? 1 : 0) || leadIn === 0;
  if (!fits) {
    const message = `Its lead-in is ${count(leadIn, "frame")}, but it has only ${poses}. The whole clip loops.`;
    context.diagnostics.push(warning("short-loop", message, "Key the loop after the lead-in.", { clip }));
  }
  // An open loop lasts one more of Blender's frames, which at a lower rate is several of the game's.
  const closingFrames = Math.max(1, Math.round((pacing.last - pacing.first + 1) * pacing.ratio) - (poses - 1));
  return { ends: loops === true ? "auto" : loops, leadIn: fits ? leadIn : 0, closingFrames };
}
