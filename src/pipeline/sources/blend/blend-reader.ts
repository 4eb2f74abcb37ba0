import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import type { SourceRequest, SourceTools } from "../common/source-request.js";

/** What the functions that open .blend files work with. */
export interface BlendReader extends SourceRequest, SourceTools {
  readonly findings: Diagnostic[];
}

/** For a function that only chooses among a file's contents. With this, it can neither read a file nor run Blender. */
export type Chooser = Pick<BlendReader, keyof SourceRequest | "findings">;
