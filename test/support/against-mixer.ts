import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { AnimationMixer, LoopOnce, type Mesh, type Object3D, Vector3 } from "three";
import type { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
import { openLibrary } from "../../src/runtime/index.js";
import { loadCharacter, type ThreeCharacter } from "../../src/three/index.js";

/** Node cannot decode images, and poses do not need them. */
export function withoutTextures(loader: GLTFLoader): void {
  loader.register(({ json }) => {
    // three's own plugins for KTX2 and WebP would be asked first.
    for (const texture of json.textures ?? []) texture.extensions = undefined;
    return { name: "without-textures", loadTexture: () => Promise.resolve(null as never) };
  });
}

export async function openInThree(out: string, id: string) {
  const library = await openLibrary((path) => readFile(join(out, path)), { meshoptDecoder: MeshoptDecoder });
  return { library, model: await loadCharacter(library, id, { configureLoader: withoutTextures }) };
}

/** The largest distance in mm between the nodes of two copies of a model, 10 cm out on each axis, or between their morphs at 10 cm. */
export function distanceBetween(ours: Object3D, theirs: Object3D): number {
  const [a, b] = [ours, theirs].map((root) => {
    const parts: Object3D[] = [];
    root.updateMatrixWorld(true);
    root.traverse((part) => parts.push(part));
    return parts;
  });
  if (a.length !== b.length) throw new Error("The models differ.");
  const gaps = a.flatMap((part, index) => [
    ...[0, 1, 2].map((axis) => {
      const [first, second] = [part, b[index]].map(({ matrixWorld }) =>
        new Vector3().setComponent(axis, 0.1).applyMatrix4(matrixWorld),
      );
      return first.distanceTo(second);
    }),
    ...((part as Mesh).morphTargetInfluences ?? []).map(
      (weight, morph) => Math.abs(weight - ((b[index] as Mesh).morphTargetInfluences?.[morph] ?? 0)) * 0.1,
    ),
  ]);
  return Math.max(...gaps) * 1000;
}

/** Plays every clip with the runtime and with three's mixer, on frames and between them. Gives the largest distance in mm. */
export function distanceFromMixer(model: ThreeCharacter): number {
  const { character } = model;
  const instance = model.createInstance();
  const theirs = model.createModel();
  const mixer = new AnimationMixer(theirs);
  const pose = character.createPose();
  let worst = 0;
  for (const clip of model.clips) {
    mixer.stopAllAction();
    const action = mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
    action.paused = true;
    for (let frame = 1; frame <= character.data.clips[clip.name].frames; frame += 1.25) {
      action.time = (frame - 1) / character.data.fps;
      mixer.update(0);
      character.sampleClip(clip.name, frame, pose);
      // The mixer adds an additive clip to the rest pose.
      const shown = character.data.clips[clip.name].additive ? character.createPose() : pose;
      if (shown !== pose) character.add(shown, pose);
      instance.show(shown);
      worst = Math.max(worst, distanceBetween(instance.object.children[0], theirs));
    }
  }
  return worst;
}
