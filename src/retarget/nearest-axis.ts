import type { Vector3 } from "../math/affine.js";

/** The unit vector along X, Y or Z that is nearest to a direction. Of equals, Y comes first, and then Z. */
export function nearestAxis(way: Vector3): Vector3 {
  const axis = [1, 2, 0].reduce((best, each) => (Math.abs(way[each]) > Math.abs(way[best]) ? each : best));
  const nearest: Vector3 = [0, 0, 0];
  nearest[axis] = way[axis] < 0 ? -1 : 1;
  return nearest;
}
