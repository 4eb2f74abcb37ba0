/** Where a character stands, or how far it goes: metres, and a turn about Y in radians. At yaw 0 it faces +Z. */
export interface Place {
  x: number;
  y: number;
  z: number;
  yaw: number;
}

/** Moves `place` by `step`, which is in the space of the character that stands at `place`. */
export function moveBy(place: Place, step: Place): void {
  checkPlace("A step", step);
  const sin = Math.sin(place.yaw);
  const cos = Math.cos(place.yaw);
  place.x += step.x * cos + step.z * sin;
  place.y += step.y;
  place.z += step.z * cos - step.x * sin;
  place.yaw += step.yaw;
}

/** A game writes a place's fields directly, so they are checked where they are read. */
export function checkPlace(what: string, place: Place): void {
  if (!Number.isFinite(place.x + place.y + place.z + place.yaw)) throw notFinite(what, place);
}

function notFinite(what: string, { x, y, z, yaw }: Place): RangeError {
  return new RangeError(`${what} must be four finite numbers, not x ${x}, y ${y}, z ${z} and yaw ${yaw}.`);
}
