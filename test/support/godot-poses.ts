import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Matrix4, type Mesh, type Object3D, type SkinnedMesh, Vector3 } from "three";
import { readGlb } from "../../src/format/glb.js";
import type { GltfJson } from "../../src/format/gltf-json.js";
import { openLibrary } from "../../src/runtime/index.js";
import { loadCharacter } from "../../src/three/index.js";
import { NODE_INDEX } from "../../src/three/parts.js";
import { withoutTextures } from "./against-mixer.js";
import { readPublished } from "./cli.js";

/** A state and the layers over it, `after` some frames. With `own`, Godot plays it with its stock nodes. */
export interface Probe {
  state: string;
  after: number;
  length?: number;
  layers?: { clip: string; mask?: string; weight: number }[];
  own?: boolean;
}

/** By glTF node. A placement is a matrix's four columns of three. */
export interface GodotPose {
  nodes: Record<string, number[]>;
  sockets?: Record<string, number[]>;
  morphs: Record<string, number[]>;
  skins: Record<string, number[][]>;
}

const REACH_METRES = 0.3;

function gapBetween(placement: number[], matrix: Matrix4): number {
  const theirs = new Matrix4().fromArray([0, 3, 6, 9].flatMap((at) => [...placement.slice(at, at + 3), +(at === 9)]));
  const points = [0, 1, 2].map((axis) => new Vector3().setComponent(axis, REACH_METRES));
  return Math.max(...points.map((point) => point.clone().applyMatrix4(theirs).distanceTo(point.applyMatrix4(matrix))));
}

/** For each probe, the largest distance in mm between Godot's pose and three.js's, 30 cm out from each node. */
export async function distancesFromThree(out: string, id: string, probes: Probe[], poses: GodotPose[]) {
  const library = await openLibrary((path) => readFile(join(out, path)));
  const model = await loadCharacter(library, id, { configureLoader: withoutTextures });
  const { character } = model;
  const instance = model.createInstance();
  const { player, object } = instance;
  const { json } = readGlb<GltfJson>(readPublished(out, id).glb);
  const nodes: Object3D[] = [];
  object.traverse((part) => {
    if (part.userData[NODE_INDEX] >= 0) nodes[part.userData[NODE_INDEX]] = part;
  });

  function show({ state, after, length, layers = [] }: Probe): void {
    player.reset();
    player.play(state, { length });
    player.advance(after / character.data.fps);
    const [pose, other] = [character.createPose(), character.createPose()];
    player.samplePose(pose);
    for (const { clip, mask, weight } of layers) {
      const { frames, loopStart, additive } = character.data.clips[clip];
      let frame = 1 + after;
      while (loopStart && frame >= frames + 1) frame -= frames + 1 - loopStart;
      character.sampleClip(clip, frame, other);
      character[additive ? "add" : "blend"](pose, other, weight, mask ? character.createMask(mask) : undefined);
    }
    instance.show(pose);
    const travel = { x: 0, y: 0, z: 0, yaw: 0 };
    player.takeRootMotion(travel);
    object.position.copy(travel);
    object.rotation.y = travel.yaw;
    object.updateMatrixWorld(true);
  }

  return probes.map((probe, index) => {
    show(probe);
    const pose = poses[index];
    const gaps = nodes.flatMap((node, at) => {
      const mesh = ([node, ...node.children.filter((child) => !nodes.includes(child))] as Mesh[]).find(
        ({ isMesh }) => isMesh,
      );
      const { boneInverses = [] } = (mesh as SkinnedMesh | undefined)?.skeleton ?? {};
      // The file's own skin, which in Godot keeps the meshes of other costumes shrunk to a point.
      const bones = json.skins?.[json.nodes[at].skin ?? -1]?.joints.map((joint) => nodes[joint]) ?? [];
      const placements = bones.length > 0 ? [] : [pose.nodes[at], pose.sockets?.[at] ?? pose.nodes[at]];
      return [
        ...placements.map((placement) => gapBetween(placement, node.matrixWorld)),
        ...bones.map((bone, k) => gapBetween(pose.skins[at][k], bone.matrixWorld.clone().multiply(boneInverses[k]))),
        ...(mesh?.morphTargetInfluences ?? []).map((weight, k) => Math.abs(weight - pose.morphs[at][k]) * REACH_METRES),
      ];
    });
    return Math.max(...gaps) * 1000;
  });
}
