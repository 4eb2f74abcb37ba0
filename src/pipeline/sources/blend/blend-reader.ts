import type { SourceReader, SourceRequest } from "../common/source-request.js";

/** What the functions that open files in Blender work with. */
export type BlendReader = SourceReader;

/** For a function that only chooses among a file's contents. With this, it can neither read a file nor run Blender. */
export type Chooser = Pick<BlendReader, keyof SourceRequest | "findings">;
