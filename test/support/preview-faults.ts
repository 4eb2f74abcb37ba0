/** Small characters that have the shapes in which the preview has had faults. */

import type { vec3 } from "@gltf-transform/core";
import { Figure, turn } from "./gltf-figure.js";

/** A red figure whose head reaches far above its last bone. A bone that moves no skin is flung away in Fall. */
export function bigHead(): Promise<Uint8Array> {
  const figure = new Figure();
  figure.wave.setName("Idle");
  figure.material.setDoubleSided(true);
  const [body] = figure.body.getMesh()?.listPrimitives() ?? [];
  body
    .setAttribute("COLOR_0", null)
    .getAttribute("POSITION")
    ?.setArray(Float32Array.of(-0.3, 0, -0.5, 0.3, 0, 0.5, 0, 3, 0));
  figure.hat.dispose();
  const target = figure.node("target", figure.hips);
  const skin = figure.body.getSkin()?.addJoint(target);
  const binds = [...(skin?.getInverseBindMatrices()?.getArray() ?? [])];
  skin?.setInverseBindMatrices(figure.accessor("MAT4", [...binds, ...binds.slice(0, 16)]));

  const clip = (name: string) => ({ animation: figure.document.createAnimation(name) });
  const moveHips = (name: string, to: vec3) =>
    figure.key(figure.hips, "translation", [0, 0.5], [0, 1, 0, ...to], clip(name));
  moveHips("Hop", [0, 2.5, 0]);
  moveHips("Dead", [0, 0.5, 0]);
  figure.key(target, "translation", [0, 0.5], [0, 0, 0, 0, -20, 0], clip("Fall"));
  figure.key(figure.spine, "rotation", [0, 0.2], [turn([0, 1, 0], 90), turn([0, 1, 0], 60)].flat(), clip("Jab"));
  return figure.glb();
}

/** A rig with an IK control that hangs from the root, and a stray key on that control. */
export const STRAY_KEY = `
bones = [*THREE_BONES, ("hand_ik", "root", (0, 0, 2), (0, 1, 2))]
rig, body = new_character(bones=bones, controls=["hand_ik"])
keys = {"arm:location": {5: (0, 0, 0), 15: (1, 0, 0)}, "hand_ik:location": {5: (0, 0, 0), 64: (0, 0, 1)}}
add_action(rig, "Wave", keys)
add_action(rig, "Nod", {"arm:location": {1: (0, 0, 0), 5: (0, 1, 0)}})
`;
