/** Where every node of a file is on a frame: in one of its own takes, or in motion that was made for its rig. */

import { AFFINE, affine, inverse, multiply, product } from "../../../math/affine.js";
import { compose, ROTATION, SCALE, TRS } from "../../../math/trs.js";
import { Z_UP_TO_Y_UP } from "../../../passes/to-game-space.js";
import { givenSamples } from "../common/given-samples.js";
import type { GivenMotion, SampleChannels } from "../common/source.js";
import { Curve } from "./curves.js";
import type { DecodedFile } from "./decoded-file.js";
import { unreadable } from "./faults.js";
import { type GltfCharacter, TO_SOURCE } from "./gltf-character.js";
import { localMatrix, matrixAt, worldsOf } from "./node-tree.js";
import type { Outline, Take } from "./outline.js";

export interface Pose {
  /** Each node's world matrix, on glTF's axes. */
  worlds: Float64Array;
  /** The weights of the morphs of each node's mesh. */
  weights: ArrayLike<number>[];
}

interface TakePose extends Pose {
  /** Each node's own translation, rotation and scale. */
  locals: Float64Array;
}

const STARTS = { translation: 0, rotation: ROTATION, scale: SCALE };

/** What the take does not key keeps its default, as in any viewer. */
export function* takePoses(
  file: DecodedFile,
  outline: Outline,
  take: Take,
  frames: readonly number[],
): Iterable<TakePose> {
  const { nodes, fps } = outline;
  const curves = take.channels.map((channel) => new Curve(file, channel));
  const defaults = Float64Array.from(nodes.flatMap(({ trs }) => trs));
  const local = affine();
  for (const frame of frames) {
    const locals = defaults.slice();
    const weights: ArrayLike<number>[] = nodes.map((node) => node.weights);
    for (const curve of curves) {
      const { node, path, width } = curve.channel;
      const out = path === "weights" ? new Float64Array(width) : locals;
      curve.read(out, path === "weights" ? 0 : node * TRS + STARTS[path], frame, fps);
      if (path === "weights") weights[node] = out;
    }
    const worlds = worldsOf(outline, (node) => {
      compose(local, 0, locals, node * TRS, true);
      return local;
    });
    yield { worlds, weights, locals };
  }
}

/** The payload of a clip's `sample` step. */
export function sampleTake(
  file: DecodedFile,
  character: GltfCharacter,
  channels: SampleChannels,
  take: Take,
  frames: readonly number[],
): Float32Array {
  const { slots, morphs } = locate(character, channels);
  const { helpers } = character;
  const numbersStart = frames.length * slots.length * AFFINE;
  const samples = new Float32Array(numbersStart + frames.length * (morphs.length + helpers.length));
  const sampled = affine();
  let [matrix, number] = [0, numbersStart];
  for (const { worlds, weights, locals } of takePoses(file, character.file.outline, take, frames)) {
    for (const node of slots) {
      multiply(sampled, 0, TO_SOURCE, 0, matrixAt(worlds, node), 0);
      samples.set(sampled, matrix++ * AFFINE);
    }
    for (const { node, index } of morphs) samples[number++] = weights[node][index];
    for (const { kind, node } of helpers)
      samples[number++] = kind === "curve" ? locals[node * TRS] : Math.round(locals[node * TRS + SCALE]);
  }
  if (!samples.every(Number.isFinite)) throw unreadable(`The keys of "${take.name}" give an impossible pose.`);
  return samples;
}

/** What the motion does not place stays at rest under its parent. */
export async function givenPoses(
  character: GltfCharacter,
  motion: GivenMotion,
  channels: SampleChannels,
  frames: readonly number[],
  name: string,
): Promise<Pose[]> {
  const { rig, rests, file } = character;
  const { nodes } = file.outline;
  const given = await motion.poses.value(frames, name);
  const samples = givenSamples(rig, channels, given, frames.length);
  const { slots, morphs } = locate(character, channels);
  const bones = new Set(character.armature.bones);
  const restLocals = nodes.map((node, at) =>
    bones.has(at) ? product(inverse(matrixAt(rests, node.parent)), matrixAt(rests, at)) : localMatrix(node),
  );
  const firstSlot = rig.nodes[0].kind === "armature" ? 0 : 1;
  return frames.map((_, pose) => {
    const placed = new Map<number, Float64Array>();
    for (let slot = firstSlot; slot < slots.length; slot++) {
      const world = product(Z_UP_TO_Y_UP, affine(samples.subarray((pose * slots.length + slot) * AFFINE)));
      if (slots[slot] >= 0) placed.set(slots[slot], world);
      // An armature that is not a node of the file stands for the whole scene.
      else
        for (const [root, { parent }] of nodes.entries())
          if (parent < 0) placed.set(root, product(world, restLocals[root]));
    }
    const weights = nodes.map((node) => [...node.weights]);
    for (const [at, { node, index }] of morphs.entries())
      weights[node][index] = given.weights[pose * morphs.length + at];
    return { worlds: worldsOf(file.outline, (node) => restLocals[node], placed), weights };
  });
}

/** The node behind each matrix of a sample, and behind each of its weights. */
function locate({ file, armature, objects }: GltfCharacter, channels: SampleChannels) {
  const { nodes, meshes } = file.outline;
  const nodeOf = new Map([...nodes.entries()].map(([node, { name }]) => [name, node]));
  for (const { name, node } of objects) nodeOf.set(name, node);
  return {
    slots: [armature.node, ...[...channels.bones, ...channels.objects].map((name) => nodeOf.get(name) ?? -1)],
    morphs: channels.morphs.map(([object, morph]) => {
      const node = nodeOf.get(object) ?? -1;
      return { node, index: meshes[nodes[node].mesh ?? -1].morphNames.indexOf(morph) };
    }),
  };
}
