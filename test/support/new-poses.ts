/** Measures a skin in poses that no clip has. Blender is given the bones as the game has them, and deforms its mesh. */

import { readFile } from "node:fs/promises";
import { join } from "node:path";
import type { Matrix4, Object3D } from "three";
import { type Character, openLibrary } from "../../src/runtime/index.js";
import { askForSkin, matcher, meshNamesIn, type SkinError, shapesInThree, worstOf } from "./against-skin.js";
import { inBlender, removeFolder, temporaryFolder } from "./blender.js";
import { readPublished, writeFiles } from "./cli.js";
import { loadInThree } from "./three-player.js";

/** For each kind of pose, makes some of that kind. */
export type Posers = Record<string, (character: Character) => Float32Array[]>;

export function poseOf(character: Character, clip: string, frame: number): Float32Array {
  const pose = character.createPose();
  character.sampleClip(clip, frame, pose);
  return pose;
}

/** Gives the error of each kind of pose, for each output folder. The first folder's bones are the ones that Blender gets. */
export async function errorsInNewPoses(blend: string, id: string, outs: string[], posers: Posers, blender?: string) {
  const shown = await Promise.all(outs.map((out) => show(out, id, posers)));
  const folder = temporaryFolder();
  writeFiles(folder, { "poses.json": JSON.stringify(shown[0].poses.map(({ moves }) => moves)) });
  const script = `from skins import *\nload(${JSON.stringify(blend)})\nkey_poses(json.load(open("poses.json")))\nsave("posed.blend")`;
  await inBlender(folder, script, blender);
  const truth = await askForSkin(join(folder, "posed.blend"), shown[0].meshes, blender);
  removeFolder(folder);
  return shown.map(({ rest, poses }): Record<string, SkinError> => {
    const compare = matcher(truth, rest);
    const errors = poses.map(({ shapes }, frame) => compare(shapes, truth.shapes("Posed", frame)));
    return Object.fromEntries(
      Object.keys(posers).map((name) => [name, worstOf(errors.filter((_, at) => poses[at].kind === name))]),
    );
  });
}

async function show(out: string, id: string, posers: Posers) {
  const { glb, data } = readPublished(out, id);
  const character = await (await openLibrary((path) => readFile(join(out, path)))).load(id);
  const [player, meshes] = [await loadInThree(glb), meshNamesIn(glb)];
  const nodes: Object3D[] = await player.gltf.parser.getDependencies("node");
  player.pose();
  const rest = shapesInThree(player, meshes);
  const fromRest: Matrix4[] = nodes.map(({ matrixWorld }) => matrixWorld.clone().invert());
  const poses = Object.entries(posers).flatMap(([kind, poser]) =>
    poser(character).map((pose) => {
      for (const { node } of data.joints) {
        nodes[node].position.fromArray(pose, node * 10);
        nodes[node].quaternion.fromArray(pose, node * 10 + 3).normalize();
        nodes[node].scale.fromArray(pose, node * 10 + 7);
      }
      for (const { node, offset, count } of character.layout.morphs)
        for (const mesh of player.meshesOf(player.json.nodes[node].name))
          mesh.morphTargetInfluences = [...pose.subarray(offset, offset + count)];
      player.gltf.scene.updateMatrixWorld(true);
      const moves = data.joints.map(({ name, node, scaleOf }) => [
        scaleOf === undefined ? name : player.json.nodes[scaleOf].name,
        nodes[node].matrixWorld.clone().multiply(fromRest[node]).elements,
      ]);
      return { kind, moves: Object.fromEntries(moves), shapes: shapesInThree(player, meshes, true) };
    }),
  );
  return { meshes, rest, poses };
}
