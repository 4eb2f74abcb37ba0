/**
 * Vectors and rotations that are changed in place, so that a tick makes no objects. They write their own fields and
 * do not call `set`, because a number that is passed to a call may be allocated.
 */

import type { Place } from "../../runtime/place.js";

/** A point in space. A three.js `Vector3` fits this type. */
export interface Point {
  x: number;
  y: number;
  z: number;
}

/** A vector that is shorter than this has no direction. */
export const TINY = 1e-9;
export const RADIANS_PER_DEGREE = Math.PI / 180;

export class Vector implements Point {
  // A field that has only ever held numbers is updated without allocation. Parameter properties would start as
  // undefined.
  x = 0;
  y = 0;
  z = 0;

  set(x: number, y: number, z: number): this {
    this.x = x;
    this.y = y;
    this.z = z;
    return this;
  }

  copy(other: Point): this {
    this.x = other.x;
    this.y = other.y;
    this.z = other.z;
    return this;
  }

  read(numbers: ArrayLike<number>, at: number): this {
    this.x = numbers[at];
    this.y = numbers[at + 1];
    this.z = numbers[at + 2];
    return this;
  }

  write(numbers: Float32Array | Float64Array, at: number): void {
    numbers[at] = this.x;
    numbers[at + 1] = this.y;
    numbers[at + 2] = this.z;
  }

  add(other: Point, times = 1): this {
    this.x += other.x * times;
    this.y += other.y * times;
    this.z += other.z * times;
    return this;
  }

  subtract(other: Point): this {
    this.x -= other.x;
    this.y -= other.y;
    this.z -= other.z;
    return this;
  }

  scale(factor: number): this {
    this.x *= factor;
    this.y *= factor;
    this.z *= factor;
    return this;
  }

  dot(other: Point): number {
    return this.x * other.x + this.y * other.y + this.z * other.z;
  }

  cross({ x, y, z }: Point): this {
    const newX = this.y * z - this.z * y;
    const newY = this.z * x - this.x * z;
    this.z = this.x * y - this.y * x;
    this.x = newX;
    this.y = newY;
    return this;
  }

  get length(): number {
    return Math.sqrt(this.x ** 2 + this.y ** 2 + this.z ** 2);
  }

  isShorterThan(length: number): boolean {
    const { x, y, z } = this;
    return x * x + y * y + z * z < length * length;
  }

  distanceTo({ x, y, z }: Point): number {
    return Math.sqrt((this.x - x) ** 2 + (this.y - y) ** 2 + (this.z - z) ** 2);
  }

  /** A vector that has no direction becomes 0. */
  normalise(): this {
    const { x, y, z } = this;
    const squared = x * x + y * y + z * z;
    const unit = squared > TINY * TINY ? 1 / Math.sqrt(squared) : 0;
    this.x = x * unit;
    this.y = y * unit;
    this.z = z * unit;
    return this;
  }

  /** Keeps only the part that is perpendicular to the unit vector `axis`. */
  flatten(axis: Vector): this {
    const { x, y, z } = axis;
    const along = this.x * x + this.y * y + this.z * z;
    this.x -= x * along;
    this.y -= y * along;
    this.z -= z * along;
    return this;
  }

  /** Becomes some unit vector that is perpendicular to `other`. */
  squareTo({ x, y, z }: Point): this {
    return (Math.abs(x) > Math.abs(z) ? this.set(-y, x, 0) : this.set(0, -z, y)).normalise();
  }

  turn({ x, y, z, w }: Rotation): this {
    const { x: vx, y: vy, z: vz } = this;
    const tx = 2 * (y * vz - z * vy);
    const ty = 2 * (z * vx - x * vz);
    const tz = 2 * (x * vy - y * vx);
    this.x = vx + w * tx + y * tz - z * ty;
    this.y = vy + w * ty + z * tx - x * tz;
    this.z = vz + w * tz + x * ty - y * tx;
    return this;
  }

  turnAboutY(radians: number): this {
    const sin = Math.sin(radians);
    const cos = Math.cos(radians);
    const newX = this.x * cos + this.z * sin;
    this.z = this.z * cos - this.x * sin;
    this.x = newX;
    return this;
  }

  /** Converts to world space from the space of the character that stands at `place`. */
  toWorld(place: Place): this {
    return this.turnAboutY(place.yaw).add(place);
  }

  fromWorld(place: Place): this {
    return this.subtract(place).turnAboutY(-place.yaw);
  }
}

// In radians. Below this, the series in `fromVector` are off by less than 1e-10.
const SMALL_HALF_TURN = 0.2;
const axis = new Vector();

/** A quaternion. */
export class Rotation {
  x = 0;
  y = 0;
  z = 0;
  w = 1;

  set(x: number, y: number, z: number, w: number): this {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
    return this;
  }

  copy({ x, y, z, w }: Rotation): this {
    this.x = x;
    this.y = y;
    this.z = z;
    this.w = w;
    return this;
  }

  read(numbers: ArrayLike<number>, at: number): this {
    this.x = numbers[at];
    this.y = numbers[at + 1];
    this.z = numbers[at + 2];
    this.w = numbers[at + 3];
    return this;
  }

  write(numbers: Float32Array | Float64Array, at: number): void {
    numbers[at] = this.x;
    numbers[at + 1] = this.y;
    numbers[at + 2] = this.z;
    numbers[at + 3] = this.w;
  }

  invert(): this {
    this.x = -this.x;
    this.y = -this.y;
    this.z = -this.z;
    return this;
  }

  normalise(): this {
    const unit = 1 / Math.sqrt(this.x ** 2 + this.y ** 2 + this.z ** 2 + this.w ** 2);
    this.x *= unit;
    this.y *= unit;
    this.z *= unit;
    this.w *= unit;
    return this;
  }

  /** Becomes the turn by `b` and then by `a`. Either argument may be this rotation itself. */
  product(a: Rotation, b: Rotation): this {
    const { x: ax, y: ay, z: az, w: aw } = a;
    const { x: bx, y: by, z: bz, w: bw } = b;
    this.x = aw * bx + ax * bw + ay * bz - az * by;
    this.y = aw * by + ay * bw + az * bx - ax * bz;
    this.z = aw * bz + az * bw + ax * by - ay * bx;
    this.w = aw * bw - ax * bx - ay * by - az * bz;
    return this;
  }

  /** Becomes the shortest turn from one direction to another, or no turn if either vector is 0. */
  between(from: Vector, to: Vector): this {
    const { x: ax, y: ay, z: az } = from;
    const { x: bx, y: by, z: bz } = to;
    const lengths = Math.sqrt((ax * ax + ay * ay + az * az) * (bx * bx + by * by + bz * bz));
    if (lengths < TINY * TINY) return this.set(0, 0, 0, 1);
    this.x = ay * bz - az * by;
    this.y = az * bx - ax * bz;
    this.z = ax * by - ay * bx;
    this.w = lengths + ax * bx + ay * by + az * bz;
    if (this.w < lengths * TINY) this.set(axis.squareTo(from).x, axis.y, axis.z, 0);
    return this.normalise();
  }

  /** Becomes a turn about the vector, by the vector's length in radians. */
  fromVector(vector: Vector): this {
    const { x, y, z } = vector;
    const squared = (x * x + y * y + z * z) / 4;
    // Most turns are small. These series for sin(h) / 2h and cos h, where h is half the turn, are then exact enough.
    let factor = 0.5 - squared * (1 / 12 - squared * (1 / 240 - squared * (1 / 10080)));
    let cos = 1 - squared * (1 / 2 - squared * (1 / 24 - squared * (1 / 720)));
    if (squared > SMALL_HALF_TURN * SMALL_HALF_TURN) {
      const half = Math.sqrt(squared);
      factor = Math.sin(half) / (2 * half);
      cos = Math.cos(half);
    }
    this.x = x * factor;
    this.y = y * factor;
    this.z = z * factor;
    this.w = cos;
    return this;
  }

  /** The reverse of `fromVector`, the short way round. */
  toVector(out: Vector): Vector {
    const { x, y, z, w } = this;
    const sin = Math.sqrt(x * x + y * y + z * z);
    const factor = (sin > TINY ? (2 * Math.atan2(sin, Math.abs(w))) / sin : 2) * (w < 0 ? -1 : 1);
    out.x = x * factor;
    out.y = y * factor;
    out.z = z * factor;
    return out;
  }

  /** Keeps only this share of the turn. */
  scale(share: number): this {
    return share === 1 ? this : this.fromVector(this.toVector(axis).scale(share));
  }
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(most, Math.max(least, value));
}

/** Eases from 0 to 1, starting and ending at a standstill. */
export function ease(share: number): number {
  const t = clamp(share, 0, 1);
  return t * t * (3 - 2 * t);
}

/** Without this check, one bad number would stay in a part's memory for ever. */
export function assertFinite({ x, y, z }: Point, what: string): void {
  if (!Number.isFinite(x + y + z)) throw new RangeError(`${what} cannot be at ${x}, ${y}, ${z}.`);
}
