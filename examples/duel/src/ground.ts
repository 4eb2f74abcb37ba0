import type { Point } from "clipwright/controller";

export const ARENA_METRES = 9;

export function heightAt(x: number, z: number): number {
  return 0.22 * Math.sin(0.8 * x) * Math.cos(0.6 * z) + 0.05 * Math.sin(1.7 * z + 0.9 * x);
}

/** What a controller asks for each foot. A game with physics would cast a ray here. */
export function findGround(point: Point, normal: Point): void {
  const { x, z } = point;
  point.y = heightAt(x, z);
  const slopeX = (heightAt(x + 0.01, z) - point.y) / 0.01;
  const slopeZ = (heightAt(x, z + 0.01) - point.y) / 0.01;
  normal.y = 1 / Math.sqrt(1 + slopeX * slopeX + slopeZ * slopeZ);
  normal.x = -slopeX * normal.y;
  normal.z = -slopeZ * normal.y;
}
