import type { WithFindings } from "../../diagnostics/gather-findings.js";
import { gatherFindings } from "../../diagnostics/gather-findings.js";
import { readBlendFiles } from "./blend/read-blend-files.js";
import type { CharacterSource } from "./common/source.js";
import type { SourceRequest, SourceTools } from "./common/source-request.js";
import { findSourceFiles } from "./discovery/source-files.js";

/** The first step of the pipeline: reads a character's files into our own types. It samples nothing yet. */
export function readSources(request: SourceRequest, tools: SourceTools): Promise<WithFindings<CharacterSource>> {
  return gatherFindings(async (findings) => {
    const search = { ...request, ...tools, findings };
    return readBlendFiles({ ...search, files: await findSourceFiles(search) });
  });
}
