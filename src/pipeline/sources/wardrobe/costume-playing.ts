/** Has a costume's own file show its meshes in the model's poses, so that they are measured and fitted like any other. */

import { digestOf } from "../../../cache/digest.js";
import { Digested } from "../../../cache/step-inputs.js";
import { bytesOf } from "../../../gltf/packers.js";
import { AFFINE, affine, inverse, multiply, product } from "../../../math/affine.js";
import { toGameSpace } from "../../../passes/to-game-space.js";
import { type Deform, type Deformed, framesOf } from "../common/deformed.js";
import { floatsOf, layoutOf } from "../common/sample-layout.js";
import type { ClipPlaying, ColorProbes, GivenMotion, SourceClip, SourceRig } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import type { FittedCostume } from "./fit-costume.js";

/** By each mesh's name in the bundle, its name in the costume's file. */
type FileNames = ReadonlyMap<string, string>;

export function playWithCostume(
  reader: SourceReader,
  rig: SourceRig,
  costume: FittedCostume,
  clip: SourceClip,
): SourceClip {
  const worn = costume.source.play(motionFor(reader, rig, costume, clip));
  const names = new Map([...costume.names].map(([inFile, name]) => [name, inFile]));
  const deform = joinedDeform(clip, worn, names, costume.source.rig.metresPerUnit / rig.metresPerUnit);
  const { looped } = clip;
  return {
    ...clip,
    meshNames: [...clip.meshNames, ...names.keys()],
    deform: new Digested(deform, digestOf([clip.deform, worn.deform, [...names]])),
    probeColors: clip.probeColors && ((frames, probes) => probeBoth(clip, worn, names, frames, probes)),
    looped: looped && ((loopStart) => playWithCostume(reader, rig, costume, looped(loopStart))),
  };
}

/** Each node of the costume's rig keeps the place that it has at rest under its leader. */
function motionFor({ cache }: SourceReader, rig: SourceRig, costume: FittedCostume, clip: SourceClip): GivenMotion {
  const { source, meshes, leaders, morphLeaders } = costume;
  const { nodes } = source.rig;
  const morphs = meshes.flatMap(({ name, morphs: own }) =>
    own.filter((morph) => Object.hasOwn(morphLeaders, morph)).map((morph): [string, string] => [name, morph]),
  );
  const sampled = {
    ...rig,
    morphs: morphs.map(([, name]) => ({ object: morphLeaders[name], name, rest: 0, reach: 0 })),
  };
  const poses = async (frames: readonly number[], name: string) => {
    const samples = await cache.run(clip.sample(`${name} for a costume`, frames));
    const motion = toGameSpace(floatsOf(samples), {
      rig: sampled,
      layout: layoutOf(sampled, clip.channels.value),
      times: [...frames],
      metresPerUnit: rig.metresPerUnit,
    });
    const worlds = new Float64Array(frames.length * nodes.length * AFFINE);
    for (const [node, leader] of leaders.entries()) {
      const offset = product(inverse(affine(rig.nodes[leader].rest)), affine(nodes[node].rest));
      for (const pose of frames.keys()) {
        const [to, from] = [pose * nodes.length + node, pose * rig.nodes.length + leader];
        multiply(worlds, to * AFFINE, motion.worlds, from * AFFINE, offset, 0);
      }
    }
    return { worlds, weights: motion.weights, report: samples.meta };
  };
  // The inputs of a step with no frames stand for the clip's motion.
  const digest = digestOf([clip.sample(clip.name, []).inputs, clip.channels, sampled, nodes, leaders]);
  return {
    fps: clip.file.fps / clip.file.timeStretch,
    objects: nodes.filter((node) => node.kind === "object" && node.sampled).map(({ name }) => name),
    morphs,
    poses: new Digested(poses, digest),
  };
}

/** `scale` takes the units of the costume's file to the model's. */
function joinedDeform(model: ClipPlaying, worn: ClipPlaying, names: FileNames, scale: number): Deform {
  return async (request, name) => {
    const { meshNames, bendyBones } = request;
    const [ofModel, ofCostume] = [false, true].map((side) => meshNames.filter((mesh) => names.has(mesh) === side));
    if (ofCostume.length === 0) return model.deform.value(request, name);
    const none = request.frames.map(() => []);
    const nothing: Deformed = {
      meta: { vertexCounts: none, faceChecksums: none, segmentCounts: [] },
      payload: new Uint8Array(),
    };
    const sides = await Promise.all([
      ofModel.length + bendyBones.length > 0 ? model.deform.value({ ...request, meshNames: ofModel }, name) : nothing,
      worn.deform.value(
        { ...request, meshNames: ofCostume.flatMap((mesh) => names.get(mesh) ?? []), bendyBones: [] },
        name,
      ),
    ]);
    const order = meshNames.map((mesh) => [...ofModel, ...ofCostume].indexOf(mesh));
    const joined = <Item>(first: readonly Item[], second: readonly Item[]): Item[] =>
      order.map((at) => (at < first.length ? first[at] : second[at - first.length]));
    const perMesh = (key: "vertexCounts" | "faceChecksums"): number[][] =>
      sides[0].meta[key].map((own, frame) => joined(own, sides[1].meta[key][frame]));
    const [ours, theirs] = sides.map(framesOf);
    const arrays = ours.flatMap(({ bends, meshes }, frame) => {
      const added = theirs[frame].meshes.map((mesh) => ({ ...mesh, world: mesh.world.map((value) => value * scale) }));
      return [...bends, ...joined(meshes, added).flatMap(({ world, positions }) => [world, positions])];
    });
    return {
      meta: { ...sides[0].meta, vertexCounts: perMesh("vertexCounts"), faceChecksums: perMesh("faceChecksums") },
      // The copy starts at a multiple of 4, as floats must.
      payload: new Uint8Array(Buffer.concat(arrays.map(bytesOf))),
    };
  };
}

/** A costume's meshes follow the model's. A point that its file cannot render gets a negative colour, which is not compared. */
async function probeBoth(
  model: ClipPlaying,
  worn: ClipPlaying,
  names: FileNames,
  frames: readonly number[],
  probes: readonly ColorProbes[],
): Promise<Float32Array> {
  const rendered = async ({ probeColors }: ClipPlaying, own: ColorProbes[]): Promise<Float32Array[]> => {
    const width = own.reduce((sum, { corners }) => sum + corners.length, 0);
    const colors = width > 0 && probeColors ? await probeColors(frames, own) : undefined;
    return frames.map((_, at) => colors?.subarray(at * width, (at + 1) * width) ?? new Float32Array(width).fill(-1));
  };
  const ofModel = probes.filter(({ mesh }) => !names.has(mesh));
  const ofCostume = probes.flatMap(({ mesh, corners }) => {
    const inFile = names.get(mesh);
    return inFile === undefined ? [] : { mesh: inFile, corners };
  });
  const [ours, theirs] = await Promise.all([rendered(model, ofModel), rendered(worn, ofCostume)]);
  return Float32Array.from(ours.flatMap((colors, frame) => [...colors, ...theirs[frame]]));
}
