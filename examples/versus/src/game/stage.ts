/** The stage, in metres. The fight runs along Z, because that is the way a character faces. */

export interface Floor {
  y: number;
  z: number;
  halfWidth: number;
}

/** The top of a pillar, whose sides are walls. */
export const GROUND: Floor = { y: 0, z: 0, halfWidth: 4.5 };
/** A fighter jumps through these from below. */
export const PLATFORMS: readonly Floor[] = [-2.6, 2.6].map((z) => ({ y: 2, z, halfWidth: 1 }));
export const FLOORS = [GROUND, ...PLATFORMS];

export const RESPAWN_HEIGHT = 3;

export function isOver(floor: Floor, z: number): boolean {
  return Math.abs(z - floor.z) <= floor.halfWidth;
}

export function isInBlastZone(y: number, z: number): boolean {
  return y < -5 || y > 10 || Math.abs(z) > 11;
}
