/** Lays a pad out as the character is seen from above, facing up the screen, so that its left is on the left. */

import type { ClipData } from "../../../format/character-data.js";
import type { ControllerData, TreeData } from "../../../format/controller-data.js";
import { clipsOf, rangeOf } from "./ranges.js";

/** One of the blend's two parameters, with its values at the pad's left and right, or at its bottom and top. */
export interface PadAxis {
  axis: number;
  from: number;
  to: number;
}

/** How much something leads each way, from -1 to 1. */
interface Heading {
  right: number;
  forward: number;
}

const STILL_METRES = 0.01;

/** The axis that runs across, and then the one that runs up. */
export function padAxes(data: ControllerData, tree: TreeData, clips: Record<string, ClipData>): PadAxis[] {
  const headings = tree.motions.map((motion) => clipsOf(motion).map((name) => clipHeading(name, clips)));
  // The motions say which way a parameter leads. Where they do not, its name may.
  const leads = (axis: number, way: keyof Heading): number =>
    headings
      .flatMap((own, at) => own.map((heading) => heading[way] * tree.points[at][axis]))
      .reduce((a, b) => a + b, 0) || nameHeading(data.parameters[tree.by[axis]].name)[way];
  const [across, up] = Math.abs(leads(1, "right")) > Math.abs(leads(0, "right")) ? [1, 0] : [0, 1];
  const laidOut = (axis: number, way: keyof Heading): PadAxis => {
    const { min, max } = rangeOf(data, tree.by[axis]);
    return leads(axis, way) < 0 ? { axis, from: max, to: min } : { axis, from: min, to: max };
  };
  return [laidOut(across, "right"), laidOut(up, "forward")];
}

function clipHeading(name: string, clips: Record<string, ClipData>): Heading {
  const { rootMotion, mirrorOf } = clips[name];
  const [x = 0, , z = 0] = rootMotion?.keys.at(-1) ?? [];
  const metres = Math.hypot(x, z);
  // A character faces +Z, and has its left towards +X. Rounding leaves out a walk's drift.
  if (metres > STILL_METRES) return { right: Math.round(-x / metres), forward: Math.round(z / metres) };
  if (mirrorOf === undefined) return nameHeading(name);
  const { right, forward } = clipHeading(mirrorOf, clips);
  return { right: -right, forward };
}

function nameHeading(name: string): Heading {
  const words = name.split(/[^a-zA-Z]+|(?<=[a-z])(?=[A-Z])/).map((word) => word.toLowerCase());
  const has = (...some: string[]): number => Number(words.some((word) => some.includes(word)));
  return {
    right: has("right") - has("left"),
    forward: has("forward", "forwards", "up") - has("back", "backward", "backwards", "down"),
  };
}
