/** Decoded images, and what the materials do with them. */

export interface Size {
  width: number;
  height: number;
}

export interface Picture extends Size {
  /** Red, green, blue and alpha, row after row from the top. */
  data: Uint8Array;
}

export interface ImageFile {
  mimeType: string;
  bytes: Uint8Array;
}

/** A colour is in sRGB. The others are linear. */
export type Role = "color" | "normal" | "data";

export interface Usage {
  role: Role;
  /** Alpha says how much of each pixel shows. Otherwise it is a channel like the others. */
  isCutOut: boolean;
  /** Its pixels are drawn as squares. */
  isPixelArt: boolean;
}

export const CHANNELS = 4;
export const ALPHA = 3;
export const FULL = 255;

export function hasAlpha({ data }: Picture): boolean {
  for (let at = ALPHA; at < data.length; at += CHANNELS) if (data[at] !== FULL) return true;
  return false;
}

/** Both are shares of the range from black to white. */
export interface Difference {
  /** The root of the mean square, over the pixels. */
  typical: number;
  worst: number;
}

/** A pixel is as far off as its worst channel. A colour counts only as much as it shows. */
export function differenceBetween({ data: a }: Picture, { data: b }: Picture, { isCutOut }: Usage): Difference {
  let [squares, worst] = [0, 0];
  for (let at = 0; at < a.length; at += CHANNELS) {
    const color = Math.max(Math.abs(a[at] - b[at]), Math.abs(a[at + 1] - b[at + 1]), Math.abs(a[at + 2] - b[at + 2]));
    const shown = isCutOut ? a[at + ALPHA] / FULL : 1;
    const difference = Math.max(color * shown, Math.abs(a[at + ALPHA] - b[at + ALPHA]));
    squares += difference * difference;
    worst = Math.max(worst, difference);
  }
  return { typical: Math.sqrt(squares / (a.length / CHANNELS)) / FULL, worst: worst / FULL };
}
