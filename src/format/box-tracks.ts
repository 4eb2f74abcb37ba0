/**
 * A track holds a box's whole numbers of steps on each frame, as text. Motion is smooth, so each number is stored as its
 * difference from a straight line through the two before it. That is usually one character in Base64 VLQ, the notation
 * of source maps.
 */

/** The x, y and z of `from`, those of `to` less `from`, and the growth of the radius. */
export const BOX_CHANNELS = 7;

const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
/** A digit holds a number below this. It has this added if another digit follows. */
const BASE = 32;

/** `steps` has `BOX_CHANNELS` numbers for each frame. */
export function encodeTrack(steps: readonly number[]): string {
  const channels = Array.from({ length: BOX_CHANNELS }, (_, channel) => {
    const misses: number[] = [];
    for (let at = channel; at < steps.length; at += BOX_CHANNELS) misses.push(steps[at] - predicted(steps, at));
    return misses
      .slice(0, misses.findLastIndex(Boolean) + 1)
      .map(digitsOf)
      .join("");
  });
  return channels.slice(0, channels.findLastIndex(Boolean) + 1).join(",");
}

export function decodeTrack(track: string, frames: number): Int32Array {
  const steps = new Int32Array(frames * BOX_CHANNELS);
  for (const [channel, text] of track.split(",").entries()) {
    const misses = numbersIn(text);
    for (let frame = 0, at = channel; frame < frames; frame++, at += BOX_CHANNELS)
      steps[at] = predicted(steps, at) + (misses[frame] ?? 0);
  }
  return steps;
}

function predicted(steps: ArrayLike<number>, at: number): number {
  if (at < BOX_CHANNELS) return 0;
  const last = steps[at - BOX_CHANNELS];
  return at < 2 * BOX_CHANNELS ? last : 2 * last - steps[at - 2 * BOX_CHANNELS];
}

function digitsOf(number: number): string {
  let [text, rest] = ["", Math.abs(number) * 2 + Number(number < 0)];
  for (; rest >= BASE; rest = Math.floor(rest / BASE)) text += DIGITS[BASE + (rest % BASE)];
  return text + DIGITS[rest];
}

function numbersIn(text: string): number[] {
  const numbers: number[] = [];
  let [sum, place] = [0, 1];
  for (const character of text) {
    const digit = DIGITS.indexOf(character);
    sum += (digit % BASE) * place;
    place *= BASE;
    if (digit >= BASE) continue;
    numbers.push(sum % 2 === 1 ? (1 - sum) / 2 : sum / 2);
    [sum, place] = [0, 1];
  }
  return numbers;
}
