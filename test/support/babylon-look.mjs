// Loads bundle.glb with Babylon.js's own loader, and prints what it shows of the fighter on each CLIP:FRAME.
import { readFileSync } from "node:fs";
import { NullEngine } from "@babylonjs/core/Engines/nullEngine.js";
import { LoadAssetContainerAsync } from "@babylonjs/core/Loading/sceneLoader.js";
import { Logger } from "@babylonjs/core/Misc/logger.js";
import { Scene } from "@babylonjs/core/scene.js";
import "@babylonjs/loaders/glTF/index.js";

Logger.LogLevels = Logger.WarningLogLevel | Logger.ErrorLogLevel;
const [bundle, fps, ...shots] = process.argv.slice(2);
const scene = new Scene(new NullEngine());
const pluginOptions = { gltf: { animationStartMode: 0, targetFps: Number(fps) } };
const model = await LoadAssetContainerAsync(readFileSync(bundle), scene, { pluginExtension: ".glb", pluginOptions });
model.addAllToScene();

const shown = shots.map((shot) => {
  const [clip, frame] = shot.split(":");
  const group = model.animationGroups.find(({ name }) => name === clip);
  group.start().goToFrame(frame - 1);
  const eye = scene.getMaterialByName("Eye");
  const glow = eye.emissiveColor.r * eye.emissiveIntensity;
  const seen = { bomb: Boolean(scene.getMeshByName("Bomb").isVisible), glow, scroll: eye.albedoTexture.uOffset };
  group.stop();
  return seen;
});
console.log(JSON.stringify(shown));
scene.getEngine().dispose();
