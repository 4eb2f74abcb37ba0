/** A library is a file that only lends its clips. It is read as a character of its own. */

import { mergeExport } from "../../../config/export-settings.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { readBlendFiles } from "../blend/read-blend-files.js";
import type { CharacterSource } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { formatOf, isBlend } from "../discovery/formats.js";
import { allPaths, type SourceOptions } from "../discovery/source-files.js";
import { readGltfFile } from "../gltf/read-gltf-file.js";
import { declaredIn } from "./cuts.js";

export interface Library {
  path: string;
  options: SourceOptions;
  source: CharacterSource;
  /** They count only if the file turns out not to be the model. */
  findings: Diagnostic[];
}

/** These are about a file's model, which a library does not lend. */
export const OF_THE_MODEL = ["object-left-out", "link-missing", "link-moved", "not-simulated", "texture-unreadable"];

/** Reads files that are all .blend files, or one file of another format. */
export function readFormat(reader: SourceReader): Promise<CharacterSource> {
  return formatOf(allPaths(reader.files)[0]) === "gltf" ? readGltfFile(reader) : readBlendFiles(reader);
}

/** For a file that is read apart from the model: the settings, without those that name the model's parts. */
export function settingsApart({ settings }: SourceReader): SourceReader["settings"] {
  const combat = { hurtboxes: [], states: new Map() };
  return { ...settings, clips: {}, costumes: {}, palettes: {}, namedBones: {}, sockets: {}, combat };
}

export async function readLibrary(reader: SourceReader, path: string): Promise<Library> {
  const options = reader.files.listed.get(path) ?? {};
  const { scale, morphs } = reader.settings.export;
  // A .blend file's other bones are controls. In any other format, they are ends and roots that show the body's shape.
  const bones = { keep: isBlend(path) ? [] : ["*"] };
  const settings = {
    ...settingsApart(reader),
    export: mergeExport({ scale, morphs, bones, materials: false }),
    clips: declaredIn(reader, path),
  };
  const findings: Diagnostic[] = [];
  const files = { own: [path], listed: new Map([[path, options]]) };
  const source = await readFormat({ ...reader, files, settings, findings });
  return { path, options, source, findings: findings.filter(({ code }) => !OF_THE_MODEL.includes(code)) };
}
