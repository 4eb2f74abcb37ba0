import { gatherFindings, type WithFindings } from "../../diagnostics/gather-findings.js";
import type { CharacterSource } from "./common/source.js";
import type { SourceRequest, SourceTools } from "./common/source-request.js";
import { findSourceFiles } from "./discovery/source-files.js";
import { splitCuts } from "./library/cuts.js";
import { readFormat } from "./library/read-library.js";
import { sortFiles } from "./library/sort-files.js";
import { withLibraries } from "./library/with-libraries.js";
import { withCostumes } from "./wardrobe/with-costumes.js";
import { withPalettes } from "./wardrobe/with-palettes.js";

/** The first step of the pipeline: reads a character's files into our own types. It samples nothing yet. */
export function readSources(request: SourceRequest, tools: SourceTools): Promise<WithFindings<CharacterSource>> {
  return gatherFindings(async (findings) => {
    const search = { ...request, ...tools, findings };
    const reader = { ...search, files: await findSourceFiles(search) };
    const { modelFiles, libraries } = await sortFiles(reader);
    const { inBlender, cuts } = splitCuts(reader, modelFiles, libraries);
    const model = await readFormat({
      ...reader,
      files: modelFiles,
      settings: { ...reader.settings, clips: inBlender },
    });
    const animated = await withLibraries(reader, model, libraries, cuts);
    return withPalettes(reader, await withCostumes(reader, animated));
  });
}
