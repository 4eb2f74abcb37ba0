/** An animation's channels, and their values on any frame. */

import { lerp, slerp } from "../../../math/interpolate.js";
import type { DecodedFile } from "./decoded-file.js";
import { damaged } from "./faults.js";
import type { FileAnimation } from "./file-json.js";
import { frameAt } from "./frame-rate.js";

export interface Channel {
  node: number;
  path: "translation" | "rotation" | "scale" | "weights";
  width: number;
  /** The accessors of its times and its values. */
  input: number;
  output: number;
  interpolation: FileAnimation["samplers"][number]["interpolation"];
}

export class Curve {
  readonly times: Float32Array;
  readonly values: Float32Array;

  constructor(
    file: DecodedFile,
    readonly channel: Channel,
  ) {
    const { input, output, width, interpolation } = channel;
    const times = file.floats(input);
    this.times = times;
    this.values = file.floats(output);
    if (times.length === 0 || this.values.length !== times.length * width * (interpolation === "CUBICSPLINE" ? 3 : 1))
      throw damaged(`the keys in accessors.${output} do not match their times`);
    if (times.some((time, at) => time < times[at - 1])) throw damaged(`the times in accessors.${input} run backwards`);
    if (channel.path === "rotation" && times.some((_, key) => this.key(key).every((value) => value === 0)))
      throw damaged(`accessors.${output} holds a rotation that is all zeros`);
  }

  key(index: number): Float32Array {
    const { width, interpolation } = this.channel;
    const start = (interpolation === "CUBICSPLINE" ? index * 3 + 1 : index) * width;
    return this.values.subarray(start, start + width);
  }

  /** The frames on which the value jumps: by a STEP, or between two keys on one frame. */
  jumps(fps: number): number[] {
    const frames = Array.from(this.times, (time) => frameAt(time, fps));
    return frames.filter(
      (frame, at) =>
        at > 0 &&
        (this.channel.interpolation === "STEP" || frame === frames[at - 1]) &&
        this.key(at).some((value, k) => value !== this.key(at - 1)[k]),
    );
  }

  /** Writes the value on a frame. A rotation may need to be normalised. */
  read(out: Float64Array, o: number, frame: number, fps: number): void {
    const { times, values } = this;
    const { width, interpolation, path } = this.channel;
    const next = this.#keysUpTo(frame, fps);
    if (next === 0 || next === times.length || interpolation === "STEP") {
      out.set(this.key(Math.max(0, next - 1)), o);
      return;
    }
    const [from, to] = [frameAt(times[next - 1], fps), frameAt(times[next], fps)];
    const t = (frame - from) / (to - from);
    if (interpolation === "CUBICSPLINE") this.#spline(out, o, next, t);
    else if (path === "rotation") slerp(out, o, values, (next - 1) * width, next * width, t);
    else lerp(out, o, values, (next - 1) * width, next * width, t, width);
  }

  #keysUpTo(frame: number, fps: number): number {
    let [low, high] = [0, this.times.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (frameAt(this.times[middle], fps) <= frame) low = middle + 1;
      else high = middle;
    }
    return low;
  }

  /** Each key is stored as its incoming tangent, its value and its outgoing tangent. */
  #spline(out: Float64Array, o: number, next: number, t: number): void {
    const { times, values } = this;
    const { width } = this.channel;
    const seconds = times[next] - times[next - 1];
    const eased = t * t * (3 - 2 * t);
    for (let k = 0; k < width; k++) {
      const at = next * 3 * width + k;
      const bend = values[at - width] * (1 - t) - values[at] * t;
      out[o + k] = values[at - 2 * width] * (1 - eased) + values[at + width] * eased + bend * t * (1 - t) * seconds;
    }
  }
}
