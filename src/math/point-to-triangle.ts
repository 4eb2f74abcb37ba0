/** The squared distance from a point to a triangle. `a`, `b` and `c` are where its corners start in `p`. */
export function squaredToTriangle(
  x: number,
  y: number,
  z: number,
  p: Float32Array,
  a: number,
  b: number,
  c: number,
): number {
  const ux = p[b] - p[a];
  const uy = p[b + 1] - p[a + 1];
  const uz = p[b + 2] - p[a + 2];
  const vx = p[c] - p[a];
  const vy = p[c + 1] - p[a + 1];
  const vz = p[c + 2] - p[a + 2];
  const wx = x - p[a];
  const wy = y - p[a + 1];
  const wz = z - p[a + 2];
  const uu = ux * ux + uy * uy + uz * uz;
  const uv = ux * vx + uy * vy + uz * vz;
  const vv = vx * vx + vy * vy + vz * vz;
  const wu = wx * ux + wy * uy + wz * uz;
  const wv = wx * vx + wy * vy + wz * vz;
  const area = uu * vv - uv * uv;
  const s = (wu * vv - wv * uv) / area;
  const t = (wv * uu - wu * uv) / area;
  // With no area these are not finite, and the edges give the answer.
  if (s >= 0 && t >= 0 && s + t <= 1)
    return (wx - s * ux - t * vx) ** 2 + (wy - s * uy - t * vy) ** 2 + (wz - s * uz - t * vz) ** 2;
  return Math.min(
    squaredToEdge(wx, wy, wz, ux, uy, uz),
    squaredToEdge(wx, wy, wz, vx, vy, vz),
    squaredToEdge(wx - ux, wy - uy, wz - uz, vx - ux, vy - uy, vz - uz),
  );
}

/** The edge runs from the origin to `e`. */
function squaredToEdge(x: number, y: number, z: number, ex: number, ey: number, ez: number): number {
  const along = Math.min(1, Math.max(0, (x * ex + y * ey + z * ez) / (ex * ex + ey * ey + ez * ez) || 0));
  return (x - along * ex) ** 2 + (y - along * ey) ** 2 + (z - along * ez) ** 2;
}
