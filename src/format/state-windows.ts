import type { StateData } from "./character-data.js";

export const ACTIVE = "active";

export interface FrameRange {
  first: number;
  last: number;
}

export function windowsNamed({ windows = [] }: StateData, name: string): FrameRange[] {
  return windows.filter((window) => window.name === name).map(({ first, last }) => ({ first, last }));
}

export function covers({ first, last }: FrameRange, frame: number): boolean {
  return frame >= first && frame <= last;
}
