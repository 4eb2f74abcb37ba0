import type { SourceReader } from "../common/source-request.js";

/** What the functions that open files in Blender work with. */
export type BlendReader = SourceReader;

export type { Chooser } from "../common/source-request.js";
