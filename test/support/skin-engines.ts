/** Plays a bundle in Babylon.js and in Godot, with none of our code, and measures its meshes against Blender's. */

import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { Vector3 } from "three";
import { matcher, type Shape, type SkinError, type SkinTruth, worstOf } from "./against-skin.js";
import { REPO, removeFolder, temporaryFolder } from "./blender.js";
import { writeFiles } from "./cli.js";
import { askGodot } from "./godot-project.js";

/** For the rest pose and then for each probe, each mesh's vertices as x, y and z in a row. */
type Shown = number[][][];

export const ENGINES = {
  async "Babylon.js"(folder: string, job: object): Promise<Shown> {
    writeFiles(folder, { "job.json": JSON.stringify(job) });
    await execa(process.execPath, [join(REPO, "test/support/babylon-skin.mjs")], { cwd: folder });
    return JSON.parse(readFileSync(join(folder, "shown.json"), "utf8"));
  },
  async Godot(folder: string, job: object): Promise<Shown> {
    cpSync(join(REPO, "test/godot/skinned.gd"), join(folder, "skinned.gd"));
    writeFiles(folder, { "project.godot": "config_version=5" });
    const { answer, complaints } = await askGodot<Shown>(folder, "skinned.gd", job);
    if (complaints.length > 0) throw new Error(complaints.join("\n"));
    return answer;
  },
};

/** Every `step`th frame of each action is played. */
export async function skinErrorIn(
  engine: keyof typeof ENGINES,
  glb: Uint8Array,
  truth: SkinTruth,
  step = 1,
): Promise<SkinError> {
  const probes = truth.actions.flatMap(({ name, frames }) =>
    Array.from({ length: Math.ceil(frames / step) }, (_, at): [string, number] => [name, at * step]),
  );
  const folder = temporaryFolder();
  writeFiles(folder, { "bundle.glb": glb });
  const shown = await ENGINES[engine](folder, { meshes: truth.meshes, fps: truth.fps, probes });
  removeFolder(folder);
  const shapeOf = (numbers: number[]): Shape => ({
    points: Array.from({ length: numbers.length / 3 }, (_, vertex) => new Vector3().fromArray(numbers, vertex * 3)),
    normals: [],
  });
  if (shown[0].some((numbers) => numbers.length === 0)) throw new Error(`${engine} lacks a mesh.`);
  const compare = matcher(truth, shown[0].map(shapeOf));
  return worstOf(probes.map((probe, at) => compare(shown[at + 1].map(shapeOf), truth.shapes(...probe))));
}
