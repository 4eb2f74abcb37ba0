/** Puts motion that was fitted to a rig into the form in which Blender takes it. */

import { packed } from "../../../blender/fbx-job.js";
import type { GivenPoses as BlenderPoses } from "../../../blender/jobs.js";
import { AFFINE, affine, inverse, multiply, product } from "../../../math/affine.js";
import { blenderToGame } from "../../../passes/to-game-space.js";
import type { GivenMotion, GivenPoses, SourceRig } from "../common/source.js";
import { leadersOf } from "./bone-leaders.js";
import type { BlendSource } from "./open-sources.js";

/** How many of the model's frames one frame of the motion lasts. */
export function frameRatio({ file: { survey } }: BlendSource, { fps }: GivenMotion): number {
  return survey.fps / survey.timeStretch / fps;
}

/** `frames` are the numbers that the poses get in Blender. Whatever the model's file does not have is left out. */
export function forBlender(
  { inspection }: BlendSource,
  { nodes, metresPerUnit }: SourceRig,
  motion: Pick<GivenMotion, "objects" | "morphs">,
  { worlds, weights }: GivenPoses,
  frames: number[],
): BlenderPoses {
  const objectNamed = (name: string) => inspection.objects.find((object) => object.name === name);
  const known = new Set(inspection.bones.map(({ name }) => name));
  const all = nodes.map((node, index) => ({ ...node, index }));
  const bones = all.filter(({ kind, name }) => kind === "bone" && known.has(name));
  const objects = all.flatMap((node) => {
    const object = node.kind === "object" && motion.objects.includes(node.name) && objectNamed(node.name);
    return object ? [{ ...node, id: object.id }] : [];
  });
  const morphs = motion.morphs.flatMap(([holder, name], index) => {
    const object = objectNamed(holder);
    return object?.morphs.some((morph) => morph.name === name) ? [{ id: object.id, name, index }] : [];
  });

  const toGame = blenderToGame(metresPerUnit);
  const toBlender = inverse(toGame);
  const asMove = ({ index, rest }: (typeof all)[number]) => ({ index, after: product(inverse(affine(rest)), toGame) });
  const slots = [
    all[0].kind === "armature" ? asMove(all[0]) : undefined,
    ...bones.map(asMove),
    ...objects.map(({ index, correction }) => ({ index, after: inverse(affine(correction)) })),
  ];
  const width = slots.length * AFFINE + morphs.length;
  const numbers = new Float32Array(frames.length * width);
  const [still, world, placed] = [affine(), affine(), affine()];
  for (const pose of frames.keys()) {
    for (const [at, slot] of slots.entries()) {
      if (slot) {
        multiply(world, 0, toBlender, 0, worlds, (pose * nodes.length + slot.index) * AFFINE);
        multiply(placed, 0, world, 0, slot.after, 0);
      }
      numbers.set(slot ? placed : still, pose * width + at * AFFINE);
    }
    const given = morphs.map(({ index }) => weights[pose * motion.morphs.length + index]);
    numbers.set(given, pose * width + slots.length * AFFINE);
  }

  const names = bones.map(({ name }) => name);
  return {
    frames,
    bones: names,
    leaders: leadersOf(inspection.bones, names),
    carriers: Object.fromEntries(inspection.bones.flatMap(({ name, carrier }) => (carrier ? [[name, carrier]] : []))),
    objects: objects.map(({ id }) => id),
    morphs: morphs.map(({ id, name }) => [id, name]),
    numbers: packed(numbers),
  };
}
