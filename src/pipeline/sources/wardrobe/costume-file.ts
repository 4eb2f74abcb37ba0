/** A costume's file is read as a character of its own, and only its meshes are used. */

import type { CostumeSettings } from "../../../config/wardrobe-schema.js";
import { type Diagnostic, note } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { CharacterSource, ListedMesh } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { selects } from "../common/wardrobe-rules.js";
import { namedFile } from "../discovery/named-files.js";
import { OF_THE_MODEL, readFormat, settingsApart } from "../library/read-library.js";

export interface CostumeFile {
  costume: string;
  settings: CostumeSettings;
  source: CharacterSource;
  /** Those of the file's meshes that the costume wears. */
  meshes: ListedMesh[];
}

/** Gives undefined for a costume whose meshes are in the model's file. */
export async function readCostumeFile(
  reader: SourceReader,
  model: CharacterSource,
  costume: string,
  settings: CostumeSettings,
): Promise<CostumeFile | undefined> {
  const { file, ...choice } = settings;
  if (file === undefined) return undefined;
  const path = namedFile(reader.inputFiles, reader.character.folder, file);
  const whole = await readMeshes(reader, path, choice, []);

  const isNarrowed = choice.collection !== undefined || choice.objects !== undefined;
  // Such a file is often a copy of the model's, or links it, so that the costume can be fitted to the body.
  const isCopy = ({ name }: ListedMesh): boolean =>
    model.meshes.some((mesh) => mesh.name === name) && !matchesAny(name, choice.replaces ?? []);
  const meshes = whole.source.meshes.filter((mesh) => (isNarrowed ? selects(choice, mesh) : !isCopy(mesh)));
  const others = whole.source.meshes.filter((mesh) => !meshes.includes(mesh)).map(({ name }) => name);
  const place = { file: whole.source.files[0].name };
  const fix = "To wear a mesh in place of the model's mesh of the same name, list it under the costume's replaces.";
  if (meshes.length === 0 && !isNarrowed)
    throw failure("content", "bad-costume", `It has no mesh of its own for the costume "${costume}".`, fix, place);
  if (others.length > 0 && !isNarrowed) {
    const message = `The costume "${costume}" wears the model's ${list(quoted(others))}, and not this file's.`;
    reader.findings.push(note("object-left-out", message, fix, place));
  }
  // The other meshes would bring their materials and textures into the bundle.
  const { source, findings } = others.length > 0 ? await readMeshes(reader, path, choice, others) : whole;
  const isWanted = ({ code }: Diagnostic): boolean =>
    code === "object-left-out" ? !isNarrowed : code === "newer-file" || OF_THE_MODEL.includes(code);
  reader.findings.push(...findings.filter(isWanted));
  return { costume, settings, source, meshes };
}

async function readMeshes(reader: SourceReader, path: string, choice: CostumeSettings, leftOut: readonly string[]) {
  const { export: ofModel, palettes } = reader.settings;
  const settings = {
    ...settingsApart(reader),
    export: {
      ...ofModel,
      armature: undefined,
      joints: undefined,
      curves: [],
      objects: { include: [], exclude: [...ofModel.objects.exclude, ...leftOut] },
      bones: { keep: [], drop: [], parents: {} },
    },
    costumes: { choice },
    palettes,
  };
  const findings: Diagnostic[] = [];
  const source = await readFormat({ ...reader, files: { own: [path], listed: new Map() }, settings, findings });
  return { source, findings };
}
