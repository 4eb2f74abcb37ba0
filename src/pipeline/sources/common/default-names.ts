import { stemOf } from "../discovery/formats.js";

/** Names that a program gave, which say nothing about the motion. */
export const DEFAULT_ACTION_NAME = /(Action|mixamo\.com|Layer0|Take 001)(\.\d+)?$/;

/** Exporters have more such names. In a .blend file, a person may have chosen one of these. */
const DEFAULT_TAKE_NAME = /(^|\|)(anim(ation)?|take|(default|unreal) take|scene|base ?layer|clip|motion)[ ._]?\d*$/i;

/** The name of the clip in an exported file that has only one. */
export function loneTakeName(take: string, path: string): string {
  return DEFAULT_ACTION_NAME.test(take) || DEFAULT_TAKE_NAME.test(take) ? stemOf(path) : take;
}
