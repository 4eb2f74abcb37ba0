/**
 * Holds a shear in nested nodes. In one plane, a shear is a turn by about 45°, a scale, and a turn back. Three planes
 * take four nodes, since each turn back shares a node with the next plane's turn.
 *
 * Two nodes would do, by a singular value decomposition. But their turns swing widely even for a slight shear, and
 * cancel only if nothing changes them. These stay near their rest, so they can be blended and added like any others.
 */

import { quaternionProduct, ROTATION, SCALE, TRS } from "./trs.js";

export const SHEAR_NODES = 4;

/** The two axes of each plane, and then the axis that it turns about. */
const PLANES = [
  [2, 0, 1],
  [0, 1, 2],
  [1, 2, 0],
];

/** Writes the nodes' transforms. `m` is what `decompose` leaves of a matrix: it keeps Y, and has 1s on its diagonal. */
export function splitShear(out: Float64Array, at: number, m: Float64Array): void {
  out.fill(0, at, at + SHEAR_NODES * TRS);
  let back = [0, 0, 0, 1];
  for (const [node, [first, second, about]] of PLANES.entries()) {
    const [above, below] = [m[second * 3 + first], m[first * 3 + second]];
    const [twist, stretch] = [(below - above) / 2, (above + below) / 2];
    const [angle, size] = [Math.atan(twist), Math.sqrt(1 + twist * twist)];
    const start = at + node * TRS;
    out.set(quaternionProduct(back, turn(about, angle / 2 + Math.PI / 4)), start + ROTATION);
    out[start + SCALE + first] = size + stretch;
    out[start + SCALE + second] = size - stretch;
    out[start + SCALE + about] = 1;
    back = turn(about, angle / 2 - Math.PI / 4);
  }
  out.set([...back, 1, 1, 1], at + PLANES.length * TRS + ROTATION);
}

function turn(axis: number, radians: number): number[] {
  return [0, 0, 0, Math.cos(radians / 2)].with(axis, Math.sin(radians / 2));
}
