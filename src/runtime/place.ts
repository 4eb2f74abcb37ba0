/** Where a character stands, or how far it goes: metres, and a turn about Y in radians. At yaw 0 it faces +Z. */
export interface Place {
  x: number;
  y: number;
  z: number;
  yaw: number;
}

/** `step` is in the space of the character that stands at `place`. */
export function moveBy(place: Place, step: Place): void {
  const sin = Math.sin(place.yaw);
  const cos = Math.cos(place.yaw);
  place.x += step.x * cos + step.z * sin;
  place.y += step.y;
  place.z += step.z * cos - step.x * sin;
  place.yaw += step.yaw;
}
