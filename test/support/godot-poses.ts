import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { Matrix4, type Mesh, type MeshStandardMaterial, type Object3D, type SkinnedMesh, Vector3 } from "three";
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
  costume?: string;
  palette?: string;
  /** Every vertex is compared too. */
  skin?: boolean;
}

/** By glTF node. A placement is a matrix's four columns of three. */
export interface GodotPose {
  nodes: Record<string, number[]>;
  sockets?: Record<string, number[]>;
  morphs: Record<string, number[]>;
  skins: Record<string, number[][]>;
  /** For each mesh that is shown: its first material's colour, alpha, emission and roughness. */
  looks: Record<string, number[]>;
  vertices?: Record<string, number[]>;
}

const REACH_METRES = 0.3;

function gapBetween(placement: number[], matrix: Matrix4): number {
  const theirs = new Matrix4().fromArray([0, 3, 6, 9].flatMap((at) => [...placement.slice(at, at + 3), +(at === 9)]));
  const points = [0, 1, 2].map((axis) => new Vector3().setComponent(axis, REACH_METRES));
  return Math.max(...points.map((point) => point.clone().applyMatrix4(theirs).distanceTo(point.applyMatrix4(matrix))));
}

/** A difference of 1 counts as `REACH_METRES`. A mesh that only one of the two shows is infinitely far off. */
function gapInLook(look: number[] | undefined, mesh: Mesh): number {
  let isShown = mesh.visible;
  mesh.traverseAncestors(({ visible }) => {
    isShown &&= visible;
  });
  if (isShown !== (look !== undefined)) return Number.POSITIVE_INFINITY;
  const { color, opacity, emissive, emissiveIntensity, roughness } = mesh.material as MeshStandardMaterial;
  const theirs = [...color, opacity, ...emissive.clone().multiplyScalar(emissiveIntensity), roughness];
  return Math.max(0, ...(look ?? []).map((value, k) => Math.abs(value - theirs[k]) * REACH_METRES));
}

/** Godot may number the vertices differently, so each of three.js's is measured to the nearest of Godot's. */
function gapInSkin(numbers: number[], parts: Mesh[]): number {
  const point = new Vector3();
  let worst = 0;
  for (const part of parts) {
    for (let vertex = 0; vertex < part.geometry.attributes.position.count; vertex++) {
      const { x, y, z } = part.getVertexPosition(vertex, point).applyMatrix4(part.matrixWorld);
      let least = Number.POSITIVE_INFINITY;
      for (let at = 0; at < numbers.length; at += 3)
        least = Math.min(least, (numbers[at] - x) ** 2 + (numbers[at + 1] - y) ** 2 + (numbers[at + 2] - z) ** 2);
      worst = Math.max(worst, least);
    }
  }
  return Math.sqrt(worst);
}

/** For each probe, the largest distance in mm between Godot's pose and three.js's, 30 cm out from each node. */
export async function distancesFromThree(out: string, id: string, probes: Probe[], poses: GodotPose[]) {
  const library = await openLibrary((path) => readFile(join(out, path)), { allPacks: true });
  const model = await loadCharacter(library, id, { configureLoader: withoutTextures });
  const { character } = model;
  const instance = model.createInstance();
  const { player, object } = instance;
  const { json } = readGlb<GltfJson>(readPublished(out, id).glb);
  const nodes: Object3D[] = [];
  object.traverse((part) => {
    if (part.userData[NODE_INDEX] >= 0) nodes[part.userData[NODE_INDEX]] = part;
  });

  function show({ state, after, length, own, layers = [], costume = "default", palette = "default" }: Probe): void {
    instance.setCostume(costume);
    instance.setPalette(palette);
    player.reset();
    player.play(state, { length });
    player.advance(after / character.data.fps);
    const [pose, other] = [character.createPose(), character.createPose()];
    if (own) character.sampleClip(state, 1 + after, pose);
    else player.samplePose(pose);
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
      const parts = ([node, ...node.children.filter((child) => !nodes.includes(child))] as Mesh[]).filter(
        ({ isMesh }) => isMesh,
      );
      const [mesh] = parts;
      // The add-on hides a mesh without shrinking it.
      const { hides, costumes } = json.nodes[at].extras ?? {};
      const isHidden = (mesh || hides !== undefined) && !pose.looks[hides ?? at];
      if (isHidden || (costumes && !mesh)) return mesh ? gapInLook(undefined, mesh) : 0;
      const { boneInverses = [], bones = [] } = (mesh as SkinnedMesh | undefined)?.skeleton ?? {};
      const placements = bones.length > 0 ? [] : [pose.nodes[at], pose.sockets?.[at] ?? pose.nodes[at]];
      return [
        mesh ? gapInLook(pose.looks[at], mesh) : 0,
        probe.skin && bones.length > 0 ? gapInSkin(pose.vertices?.[at] ?? [], parts) : 0,
        ...placements.map((placement) => gapBetween(placement, node.matrixWorld)),
        ...bones.map((bone, k) => gapBetween(pose.skins[at][k], bone.matrixWorld.clone().multiply(boneInverses[k]))),
        ...(mesh?.morphTargetInfluences ?? []).map((weight, k) => Math.abs(weight - pose.morphs[at][k]) * REACH_METRES),
      ];
    });
    return Math.max(...gaps) * 1000;
  });
}
