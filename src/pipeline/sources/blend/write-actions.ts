/** Has Blender save a copy of the model, with given motion as its actions. */

import type { NamedFrame } from "../../../blender/jobs.js";
import type { GivenMotion, SourceRig } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { forBlender, frameRatio } from "./given-poses.js";
import { heldValues } from "./held-values.js";
import { withLinkedFiles } from "./linked-files.js";
import { shapingFilesOf } from "./model-parts.js";
import { openSources } from "./open-sources.js";
import { runJob } from "./run-job.js";

/** Times are from the action's start, and are counted in the motion's frames. */
export interface ActionToSave {
  name: string;
  motion: GivenMotion;
  /** Each key has the pose of one of the motion's frames. */
  keys: { time: number; frame: number }[];
  markers: { name: string; time: number }[];
  cyclic: boolean;
}

/** The bone that an action's keys leave furthest from where the motion has it. */
export interface ActionMiss {
  bone: string;
  metres: number;
}

const FIRST_FRAME = 1;

export async function writeActions(
  reader: SourceReader,
  rig: SourceRig,
  actions: readonly ActionToSave[],
  path: string,
): Promise<ActionMiss[]> {
  const { model } = await openSources(reader);
  const fingerprints = model.inspection.model;
  const textures = fingerprints?.images.flatMap(({ content }) => content.shapingFiles) ?? [];
  const { file } = await withLinkedFiles(reader, model.file, [...shapingFilesOf(fingerprints), ...textures]);

  const given = [];
  for (const { name, motion, keys, markers, cyclic } of actions) {
    const frameAt = (time: number): number => Number((FIRST_FRAME + time * frameRatio(model, motion)).toFixed(4));
    const poses = await motion.poses.value(
      keys.map(({ frame }) => frame),
      name,
    );
    const frames = keys.map(({ time }) => frameAt(time));
    given.push({
      name,
      poses: forBlender(model, rig, motion, poses, frames),
      cyclic,
      markers: markers.map(({ name, time }): NamedFrame => ({ name, frame: frameAt(time) })),
    });
  }
  const { meta } = await runJob(reader, file, {
    kind: "actions",
    members: { ...model.members, origin: null, swaps: [] },
    held: heldValues(reader.settings.unkeyed, { source: model, parts: [] }),
    actions: given,
    tolerance: reader.settings.toleranceMetres / rig.metresPerUnit,
    path,
  });
  return meta.misses.map(({ bone, distance }) => ({ bone, metres: distance * rig.metresPerUnit }));
}
