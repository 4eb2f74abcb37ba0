/** Compares the meshes that a game draws with Blender's own, which `skin_oracle.py` gives. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type BufferAttribute, Matrix3, Matrix4, type Mesh, type SkinnedMesh, Vector3 } from "three";
import { readGlb } from "../../src/format/glb.js";
import type { GltfJson } from "../../src/format/gltf-json.js";
import { REPO, removeFolder, runScript, temporaryFolder } from "./blender.js";
import { loadInThree, type ThreePlayer } from "./three-player.js";

/** One mesh in one pose, on the game's axes. */
export interface Shape {
  points: Vector3[];
  normals: Vector3[];
}

export interface SkinTruth {
  fps: number;
  meshes: string[];
  actions: { name: string; frames: number }[];
  /** Frames count from 0. With no action, the rest pose. */
  shapes(action?: string, frame?: number): Shape[];
}

export interface SkinError {
  worstMm: number;
  meanMm: number;
  /** The mean angle between the normals. */
  degrees: number;
}

// Godot rounds weights down to 16 bits, which moves a vertex 2 m up by 0.1 mm even at rest.
const REST_METRES = 2e-4;

export function meshNamesIn(glb: Uint8Array): string[] {
  return (readGlb<GltfJson>(glb).json.meshes as unknown as { name: string }[]).map(({ name }) => name);
}

export async function askForSkin(blend: string, meshes: string[], blender?: string): Promise<SkinTruth> {
  const folder = temporaryFolder();
  await runScript(join(REPO, "test/support/skin_oracle.py"), [blend, folder, ...meshes], { blender });
  const read = (name: string): Buffer => readFileSync(join(folder, name));
  const { counts, ...index }: Pick<SkinTruth, "fps" | "actions"> & { counts: number[] } = JSON.parse(
    String(read("index.json")),
  );
  const files = ["rest", ...index.actions.keys()].map(
    (name) => new Float32Array(new Uint8Array(read(`${name}`)).buffer),
  );
  removeFolder(folder);
  const stride = counts.reduce((sum, count) => sum + count * 6, 0);
  const shapes = (action?: string, frame = 0): Shape[] => {
    const floats = files[index.actions.findIndex(({ name }) => name === action) + 1];
    let at = frame * stride - 3;
    const next = (): Vector3 => {
      at += 3;
      return new Vector3(floats[at], floats[at + 2], -floats[at + 1]);
    };
    return counts.map((length) => ({ points: Array.from({ length }, next), normals: Array.from({ length }, next) }));
  };
  return { ...index, meshes, shapes };
}

/** A bundle's vertices are in another order, so each is matched with those of Blender's that it rests on. */
export function matcher(truth: SkinTruth, atRest: Shape[]): (ours: Shape[], theirs: Shape[]) => SkinError {
  const matches = truth.shapes().map(({ points }, mesh) => {
    const order = [...points.keys()].sort((a, b) => points[a].y - points[b].y);
    return atRest[mesh].points.map((ours) => {
      let [low, high] = [0, order.length];
      while (low < high) {
        const middle = (low + high) >> 1;
        if (points[order[middle]].y < ours.y - REST_METRES) low = middle + 1;
        else high = middle;
      }
      const found: number[] = [];
      for (; low < order.length && points[order[low]].y < ours.y + REST_METRES; low++)
        if (points[order[low]].distanceTo(ours) < REST_METRES) found.push(order[low]);
      if (found.length === 0) throw new Error(`"${truth.meshes[mesh]}" is not where Blender has it at rest.`);
      return found;
    });
  });
  const count = matches.flat().length;
  return (ours, theirs) => {
    const error = { worstMm: 0, meanMm: 0, degrees: 0 };
    for (const [mesh, { points, normals }] of ours.entries()) {
      for (const [vertex, point] of points.entries()) {
        let [mm, angle] = [Number.POSITIVE_INFINITY, Math.PI];
        for (const at of matches[mesh][vertex]) {
          mm = Math.min(mm, point.distanceTo(theirs[mesh].points[at]) * 1000);
          angle = Math.min(angle, normals[vertex]?.angleTo(theirs[mesh].normals[at]) ?? 0);
        }
        error.worstMm = Math.max(error.worstMm, mm);
        error.meanMm += mm / count;
        error.degrees += (angle * 180) / Math.PI / count;
      }
    }
    return error;
  };
}

export function worstOf(errors: readonly SkinError[]): SkinError {
  const mean = (key: keyof SkinError): number => errors.reduce((sum, error) => sum + error[key], 0) / errors.length;
  return {
    worstMm: Math.max(...errors.map(({ worstMm }) => worstMm)),
    meanMm: mean("meanMm"),
    degrees: mean("degrees"),
  };
}

/** Normals are worked out as three.js's shader does, and only if they are asked for, since that is slow. */
export function shapesInThree(player: ThreePlayer, meshes: readonly string[], withNormals = false): Shape[] {
  return meshes.map((name) => ({
    points: player.vertices(name),
    normals: withNormals ? player.meshesOf(name).flatMap(normalsOf) : [],
  }));
}

function normalsOf(mesh: Mesh): Vector3[] {
  const { attributes, morphAttributes } = mesh.geometry;
  const { skeleton } = mesh as Partial<SkinnedMesh>;
  const joints = skeleton?.bones.map((bone, at) =>
    new Matrix4().multiplyMatrices(bone.matrixWorld, skeleton.boneInverses[at]),
  );
  const vectorAt = (attribute: unknown, at: number) =>
    new Vector3().fromBufferAttribute(attribute as BufferAttribute, at);
  return Array.from({ length: attributes.normal.count }, (_, vertex) => {
    const normal = vectorAt(attributes.normal, vertex);
    for (const [morph, changes] of (morphAttributes.normal ?? []).entries())
      normal.addScaledVector(vectorAt(changes, vertex), mesh.morphTargetInfluences?.[morph] ?? 0);
    if (!joints) return normal.applyNormalMatrix(new Matrix3().getNormalMatrix(mesh.matrixWorld));
    const turned = (slot: number): Vector3 =>
      normal
        .clone()
        .applyMatrix3(new Matrix3().setFromMatrix4(joints[attributes.skinIndex.getComponent(vertex, slot)]))
        .multiplyScalar(attributes.skinWeight.getComponent(vertex, slot));
    return turned(0).add(turned(1)).add(turned(2)).add(turned(3));
  });
}

export interface Playback {
  /** By default, all of them. */
  actions?: string[];
  clipOf?(action: string): string;
  withNormals?: boolean;
}

/** Plays every frame of the actions with three.js's own loader and mixer. */
export async function skinErrorInThree(glb: Uint8Array, truth: SkinTruth, playback: Playback = {}): Promise<SkinError> {
  const { actions, clipOf = (action) => action, withNormals } = playback;
  const player = await loadInThree(glb);
  player.pose();
  const compare = matcher(truth, shapesInThree(player, truth.meshes));
  const played = truth.actions.filter(({ name }) => actions?.includes(name) ?? true);
  if (played.length === 0) throw new Error("There is no action to compare.");
  return worstOf(
    played.flatMap(({ name, frames }) =>
      Array.from({ length: frames }, (_, frame) => {
        player.pose(clipOf(name), frame / truth.fps);
        return compare(shapesInThree(player, truth.meshes, withNormals), truth.shapes(name, frame));
      }),
    ),
  );
}
