/** The work on a clip between Blender and the bundle. It takes plain data, so that a farm's worker can do it. */

import type { Content } from "../../cache/store.js";
import type { Motion } from "../../clip/motion.js";
import { blinkingMeshes, type PropertyValues, propertiesIn } from "../../clip/properties.js";
import type { Rig } from "../../clip/rig.js";
import type { Skeleton } from "../../clip/skeleton.js";
import { type Oversight, runSliced, type Sliced } from "../../concurrency/slices.js";
import { failure } from "../../diagnostics/failure.js";
import type { ClipData } from "../../format/character-data.js";
import { type Profile, packerFor } from "../../gltf/packers.js";
import { closeLoop, type LoopOptions } from "../../passes/close-loop.js";
import { findContacts } from "../../passes/find-contacts.js";
import { type BentPose, findMostBent } from "../../passes/find-most-bent.js";
import { findStretch, type Stretch } from "../../passes/find-stretch.js";
import { mirrorMotion } from "../../passes/mirror-motion.js";
import { type ReduceOptions, reduceClip } from "../../passes/reduce-clip.js";
import { takeRootMotion } from "../../passes/take-root-motion.js";
import { type SampleLayout, toGameSpace } from "../../passes/to-game-space.js";
import { addSkinMotion, type SkinMotion } from "../../skin/skin-motion.js";
import type { Baking } from "../plan/clip-baking.js";
import { floatsOf } from "../sources/common/sample-layout.js";
import type { SampleReport } from "../sources/common/source.js";
import { type StoredClip, storeClip } from "./stored-clip.js";

/** The inputs of the work that are the same for all of a character's clips. */
export type ClipTask = { rig: Rig; toleranceMetres: number } & (
  | { kind: "analysis" }
  | { kind: "reduction"; skeleton: Skeleton; profile: Profile; fps: number }
);

/** How one clip's samples become motion. */
export interface Shaping {
  name: string;
  layout: SampleLayout;
  metresPerUnit: number;
  times: number[];
  sourceFrames: number[];
  loop?: LoopOptions;
  mirrorings: number;
  baking: Baking;
}

/** What the rest of the build needs to know of a clip's poses. */
export type Analysis = SampleReport & {
  frames: number;
  /** How a loop's ends were keyed. */
  ends?: "open" | "closed";
  stretch: Stretch;
  mostBent: BentPose;
  /** The rig's properties in the first pose and in the last. */
  propertyEnds: PropertyValues[];
  /** The meshes that appear or disappear. */
  blinking: string[];
  baked: Pick<ClipData, "rootMotion" | "contacts" | "sync">;
};

export type Samples = Required<Content<SampleReport>>;

export interface Shaped {
  motion: Motion;
  ends?: "open" | "closed";
  findings: SampleReport;
  /** For each pose that was added to close a loop, the pose that it is a copy of. */
  repeats?: number[];
  skin?: SkinMotion;
}

/** The clip's poses as the game is to show them, with any root motion still in them. `edit` runs a project's passes. */
export function shape(samples: Samples, rig: Rig, shaping: Shaping, edit?: (motion: Motion) => void): Shaped {
  const { layout, times, metresPerUnit, loop, mirrorings } = shaping;
  const motion = toGameSpace(floatsOf(samples), { rig, layout, times, metresPerUnit });
  edit?.(motion);
  refuseInvalid(motion, rig, shaping);
  const shaped = loop ? closeLoop(motion, rig, loop) : { motion };
  for (let done = 0; done < mirrorings; done++) shaped.motion = mirrorMotion(shaped.motion, rig);
  return { ...shaped, findings: samples.meta };
}

/**
 * Gives an `Analysis` for an analysis task, and a `StoredClip` for a reduction task. `shaped` is called when the task's
 * turn comes, so that the poses of waiting clips take no memory.
 */
export async function doClipTask(
  task: ClipTask,
  shaping: Shaping,
  shaped: () => Shaped,
  oversight?: Oversight,
): Promise<Content<unknown>> {
  if (task.kind === "analysis") return { meta: await runSliced(analyse(task, shaping, shaped), oversight) };
  return runSliced(reduce({ ...task, packer: await packerFor(task.profile) }, shaping, shaped), oversight);
}

function* analyse({ rig, toleranceMetres }: ClipTask, shaping: Shaping, load: () => Shaped): Sliced<Analysis> {
  const { baking, times } = shaping;
  const shaped = load();
  const { motion, rootMotion } = withoutRootMotion(shaped.motion, rig, baking);
  const end = motion.times[motion.times.length - 1];
  return {
    ...shaped.findings,
    frames: shaped.ends ? Math.max(1, end) : end + 1,
    ends: shaped.ends,
    stretch: yield* findStretch(withSkin(motion, rig, shaped), rig, toleranceMetres),
    mostBent: findMostBent({ ...motion, times }, rig),
    propertyEnds: [0, motion.times.length - 1].map((pose) => propertiesIn(motion, rig.properties, pose)),
    blinking: blinkingMeshes(motion, rig.properties),
    baked: { rootMotion, ...(baking.contacts && findContacts(shaped.motion, rig, baking.contacts)) },
  };
}

function* reduce(options: ReduceOptions, { baking }: Shaping, load: () => Shaped): Sliced<Content<StoredClip>> {
  const shaped = load();
  const { motion } = withoutRootMotion(shaped.motion, options.rig, baking);
  return storeClip(yield* reduceClip(withSkin(motion, options.rig, shaped), options));
}

/** The skin comes last, so that loops, mirroring, root motion and a project's passes are the same with any skin. */
function withSkin(motion: Motion, rig: Rig, { skin, repeats }: Shaped): Motion {
  return skin ? addSkinMotion(motion, rig, skin, repeats) : motion;
}

export function withoutRootMotion(motion: Motion, rig: Rig, { rootMotion }: Baking): ReturnType<typeof takeRootMotion> {
  return rootMotion ? takeRootMotion(motion, rig, rootMotion) : { motion };
}

function refuseInvalid({ worlds, nodeCount }: Motion, rig: Rig, { name, times, sourceFrames }: Shaping): void {
  let broken = 0;
  while (broken < worlds.length && Number.isFinite(worlds[broken])) broken++;
  if (broken === worlds.length) return;
  const matrix = Math.floor(broken / 12);
  const [pose, bone] = [Math.floor(matrix / nodeCount), rig.nodes[matrix % nodeCount].name];
  throw failure(
    "content",
    "invalid-pose",
    `The pose of ${bone} is not a number.`,
    "Look for a broken key, driver, constraint or pass.",
    { clip: name, bone, frame: Math.round(times[pose]) + 1, blenderFrame: sourceFrames[pose] },
  );
}
