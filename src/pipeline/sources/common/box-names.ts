import type { SourceBox } from "../../../clip/box-shapes.js";

/** An empty with such a name stands for a box. `blender-scripts/extract/boxes.py` has the same pattern. */
export const BOX_NAME = /^(HIT|HURT)_./s;

export function boxNamed(object: string): Pick<SourceBox, "role" | "name" | "object"> {
  const role = object.startsWith("HIT_") ? "hitboxes" : "hurtboxes";
  return { role, name: object.slice(object.indexOf("_") + 1), object };
}
