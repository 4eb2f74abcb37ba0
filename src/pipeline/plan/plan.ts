import type { ClipNames } from "../../spec/names.js";
import type { Context } from "../sources/blend/context.js";
import { findClips } from "../sources/blend/find-clips.js";
import { readSources, type Sources } from "../sources/blend/open-sources.js";
import { planRig, type RigPlan } from "../sources/blend/plan-rig.js";
import { reportRestPoses } from "../sources/blend/rest-poses.js";
import { reportUnreadSettings } from "../sources/discovery/unread-settings.js";
import { reportAsymmetry } from "./clip-baking.js";
import { clipNames, nameClips } from "./name-clips.js";
import { type PlannedClip, planClips } from "./plan-clips.js";

/** What is to be built. Making it samples nothing. */
export interface Plan {
  sources: Sources;
  fps: number;
  rig: RigPlan;
  names: ClipNames;
  clips: PlannedClip[];
}

export async function planCharacter(context: Context): Promise<Plan> {
  reportUnreadSettings(context);
  const sources = await readSources(context);
  // fps_base is a 32-bit float, so 30 / 1.001 comes with noise in its eighth digit.
  const fps = context.project.spec.fps ?? Number(sources.model.file.survey.fps.toPrecision(7));
  const rig = planRig(context, sources);
  const found = findClips(context, sources);
  const names = clipNames(context, sources, found);
  const clips = planClips(context, nameClips(context, found, names), names, fps);
  for (const source of new Set(clips.map((clip) => clip.found.source)))
    reportRestPoses(context, source, sources.model, rig);
  reportAsymmetry(context, rig.nodes, clips);
  return { sources, fps, rig, names, clips };
}
