// Loads bundle.glb with Babylon.js's own loader, and writes the vertices that it gives for each probe of job.json.
import { readFileSync, writeFileSync } from "node:fs";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Vector3 } from "@babylonjs/core/Maths/math.vector.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/2.0/glTFLoader.js";

const { meshes, fps, probes } = JSON.parse(readFileSync("job.json", "utf8"));
const scene = new Scene(new NullEngine());
scene.useRightHandedSystem = true;
const pluginOptions = { gltf: { animationStartMode: 0, skipMaterials: true } };
const model = await LoadAssetContainerAsync(readFileSync("bundle.glb"), scene, {
  pluginExtension: ".glb",
  pluginOptions,
});
model.addAllToScene();

function verticesOf(mesh) {
  const local = mesh.getPositionData(true, true);
  return Array.from({ length: local.length / 3 }, (_, vertex) =>
    Vector3.TransformCoordinates(Vector3.FromArray(local, vertex * 3), mesh.getWorldMatrix()).asArray(),
  ).flat();
}

function shown() {
  for (const node of model.rootNodes[0].getDescendants()) node.computeWorldMatrix(true);
  for (const skeleton of model.skeletons) skeleton.prepare(true);
  return meshes.map((name) =>
    model.meshes.filter((mesh) => mesh.name.replace(/_primitive\d+$/, "") === name).flatMap(verticesOf),
  );
}

const poses = [shown()];
for (const [clip, frame] of probes) {
  const group = model.animationGroups.find(({ name }) => name === clip);
  group.start();
  group.goToFrame((frame / fps) * group.targetedAnimations[0].animation.framePerSecond);
  poses.push(shown());
  group.stop();
}
writeFileSync("shown.json", JSON.stringify(poses));
scene.getEngine().dispose();
