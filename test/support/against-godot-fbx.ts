import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { Matrix4, Vector3 } from "three";
import { expect } from "vitest";
import type { NodeJson } from "../../src/format/gltf-json.js";
import { REPO, removeFolder, temporaryFolder } from "./blender.js";
import { readManifest, readPublished, writeFiles } from "./cli.js";
import { runGodot } from "./godot.js";
import { loadInThree, type ThreePlayer } from "./three-player.js";

interface Pose {
  bones: number[][];
  meshes: Record<string, { world: number[]; weights: number[] }>;
}

interface ImportedMesh {
  name: string;
  binds: { bone: string; matrix: number[] }[];
  surfaces: {
    positions: number[][];
    normals: number[][];
    uvs: number[][];
    bones: number[];
    weights: number[];
    morphs: number[][][];
    material: string;
    textureWidth: number;
  }[];
}

export interface Imported {
  skeletons: number;
  bones: string[];
  meshes: ImportedMesh[];
  rest: Pose;
  frames: Pose[];
}

// A joint's origin, and 10 cm along each of its axes.
const PROBES = [new Vector3(), new Vector3(0.1, 0, 0), new Vector3(0, 0.1, 0), new Vector3(0, 0, 0.1)];
const SKIN_PROBES = 200;

/** A character's FBX files as Godot imports them. */
export async function importInGodot(out: string, id: string) {
  const { fbx } = readManifest(out).characters[id];
  if (!fbx) throw new Error(`${id} has no FBX files.`);
  const { fps } = readPublished(out, id).data;
  const project = temporaryFolder();
  try {
    cpSync(join(out, id), join(project, id), { recursive: true });
    const files = [fbx.mesh, ...Object.values(fbx.clips)].map(({ path }) => ({ path: join(project, path), fps }));
    writeFiles(project, { "project.godot": "", "files.json": JSON.stringify(files) });
    const script = join(REPO, "test/support/dump_fbx.gd");
    const { stderr } = await runGodot(project, ["--quit-after", "9", "--script", script, "--", "res://files.json"]);
    expect(stderr).toBe("");
    const [mesh, ...clips] = files.map(({ path }): Imported => JSON.parse(readFileSync(`${path}.json`, "utf8")));
    return { mesh, clips: new Map(Object.keys(fbx.clips).map((name, index) => [name, clips[index]])) };
  } finally {
    removeFolder(project);
  }
}

/**
 * Plays each clip's file on the mesh's file, joined by names as in an engine, and measures that against three.js
 * playing the bundle. `plays` gives the bundle's clip for a file that is not to match its namesake. The meshes
 * that clips hide are not measured, since the bundle shrinks them.
 */
export async function distanceFromBundle(
  out: string,
  id: string,
  { mesh: model, clips }: Awaited<ReturnType<typeof importInGodot>>,
  plays: Record<string, string> = {},
  hidden: string[] = [],
) {
  const { glb, data } = readPublished(out, id);
  const three = await loadInThree(glb);
  const jointNames = data.joints.map(({ name }) => name);
  const meshNames = (three.json.nodes as NodeJson[]).flatMap(({ name = "", mesh, extras }) =>
    mesh === undefined || extras?.costumes?.includes("default") === false ? [] : [name],
  );
  expect(model.meshes.map(({ name }) => name).sort()).toEqual(meshNames.map(godotName).sort());
  three.pose();
  const pairs = meshNames.filter((name) => !hidden.includes(name)).map((name) => pairVertices(three, name, model));
  const nodes = jointNames.map((name) => three.node(name)?.matrixWorld ?? new Matrix4());
  const worst = { jointsMm: 0, skinMm: Math.max(0, ...pairs.map(({ restMm }) => restMm)), frames: 0 };

  for (const [clip, file] of clips) {
    expect([file.skeletons, file.bones.filter((name) => jointNames.includes(name)).length]).toEqual([1, nodes.length]);
    expect(file.frames.length - 1).toBe(Math.max(1, Math.round((three.duration(clip) ?? 0) * data.fps)));
    for (const [frame, pose] of file.frames.entries()) {
      three.pose(plays[clip] ?? clip, Math.fround(frame / data.fps));
      const worlds = worldsOf(file, pose);
      for (const [index, name] of jointNames.entries()) {
        for (const probe of PROBES) {
          const [ours, theirs] = [worlds[name], nodes[index]].map((matrix) => probe.clone().applyMatrix4(matrix));
          worst.jointsMm = Math.max(worst.jointsMm, ours.distanceTo(theirs) * 1000);
        }
      }
      for (const { measure } of pairs) worst.skinMm = Math.max(worst.skinMm, measure(worlds, pose));
      worst.frames++;
    }
  }
  return worst;
}

function godotName(name: string): string {
  return name.replaceAll(".", "_");
}

function worldsOf({ bones }: Imported, pose: Pose): Record<string, Matrix4> {
  return Object.fromEntries(bones.map((name, bone) => [name, new Matrix4().fromArray(pose.bones[bone])]));
}

/** Vertices spread over the bundle's mesh, each with those of the imported mesh that are in its place at rest. */
function pairVertices(three: ThreePlayer, name: string, model: Imported) {
  const [imported] = model.meshes.filter((mesh) => mesh.name === godotName(name));
  const deformer = (worlds: Record<string, Matrix4>, pose: Pose) => {
    const { world, weights: morphWeights } = pose.meshes[imported.name] ?? model.rest.meshes[imported.name];
    const matrices = imported.binds.map(({ bone, matrix }) =>
      new Matrix4().fromArray(matrix).premultiply(worlds[bone]),
    );
    return ([surface, vertex]: number[]): Vector3 => {
      const { positions, morphs, bones, weights } = imported.surfaces[surface];
      const point = new Vector3().fromArray(positions[vertex]);
      const base = point.clone();
      for (const [index, morph] of morphs.entries())
        point.addScaledVector(new Vector3().fromArray(morph[vertex]).sub(base), morphWeights[index]);
      if (matrices.length === 0) return point.applyMatrix4(new Matrix4().fromArray(world));
      const [sum, width] = [new Vector3(), bones.length / positions.length];
      for (let slot = vertex * width; slot < (vertex + 1) * width; slot++)
        if (weights[slot] > 0) sum.addScaledVector(point.clone().applyMatrix4(matrices[bones[slot]]), weights[slot]);
      return sum;
    };
  };
  const rows = imported.surfaces.flatMap(({ positions }, surface) => positions.map((_, vertex) => [surface, vertex]));
  const atRest = rows.map(deformer(worldsOf(model, model.rest), model.rest));
  const all = three.meshesOf(name).flatMap((mesh) =>
    Array.from({ length: mesh.geometry.attributes.position.count }, (_, index) => () => {
      return mesh.getVertexPosition(index, new Vector3()).applyMatrix4(mesh.matrixWorld);
    }),
  );
  const probes = all
    .filter((_, index) => index % Math.ceil(all.length / SKIN_PROBES) === 0)
    .map((place) => {
      const point = place();
      const distances = atRest.map((other) => other.distanceTo(point));
      const least = distances.reduce((a, b) => Math.min(a, b));
      return { place, least, twins: rows.filter((_, row) => distances[row] < least + 1e-5) };
    });
  return {
    restMm: Math.max(...probes.map(({ least }) => least * 1000)),
    measure(worlds: Record<string, Matrix4>, pose: Pose): number {
      const deform = deformer(worlds, pose);
      const distances = probes.map(({ place, twins }) => {
        const point = place();
        return Math.min(...twins.map((row) => deform(row).distanceTo(point)));
      });
      return Math.max(...distances) * 1000;
    },
  };
}
