import type { WithFindings } from "../../diagnostics/gather-findings.js";
import { gatherFindings } from "../../diagnostics/gather-findings.js";
import { readBlendFiles } from "./blend/read-blend-files.js";
import type { CharacterSource } from "./common/source.js";
import type { SourceRequest, SourceTools } from "./common/source-request.js";

/** The first step of the pipeline: reads a character's files into our own types. It samples nothing yet. */
export function readSources(request: SourceRequest, tools: SourceTools): Promise<WithFindings<CharacterSource>> {
  return gatherFindings((findings) => readBlendFiles({ ...request, ...tools, findings }));
}
