import { type AnimationClip, AnimationMixer, LoopOnce, type Object3D, Vector3 } from "three";

/** Where three.js puts each node of an FBX or BVH file that its own loader has read, in the file's units. */
export function placesInThree(root: Object3D, clip: AnimationClip, seconds: number): Map<string, Vector3> {
  const mixer = new AnimationMixer(root);
  const action = mixer.clipAction(clip).setLoop(LoopOnce, 1).play();
  action.paused = true;
  action.time = seconds;
  mixer.update(0);
  const places = new Map<string, Vector3>();
  root.traverse((node) => {
    const name = node.name === "ENDSITE" ? `${node.parent?.name}_end` : (node.userData.originalName ?? node.name);
    places.set(name, node.getWorldPosition(new Vector3()));
  });
  mixer.stopAllAction();
  return places;
}
