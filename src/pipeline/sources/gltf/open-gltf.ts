/** Finds a glTF file and the files that it links. It is parsed only when something that it holds is not cached. */

import { defineStep } from "../../../cache/step.js";
import { Lazy } from "../../../cache/step-inputs.js";
import { failure, placed } from "../../../diagnostics/failure.js";
import { nameOf, type SourceReader } from "../common/source-request.js";
import type { DecodedFile } from "./decoded-file.js";
import type { Outline } from "./outline.js";
import type { Unpacked } from "./unpack-file.js";
import { isEmbedded, linkedPath } from "./uris.js";

export interface GltfFile {
  path: string;
  /** Its name in messages. */
  name: string;
  outline: Outline;
  /** The digest of each linked image, by its URI. It is empty if textures are not exported. */
  imageDigests: Record<string, string>;
  /** Runs work on the file's content. A step that calls this has digests from the outline in its key. */
  read<Result>(work: (file: DecodedFile) => Result | Promise<Result>): Promise<Result>;
}

const linksStep = defineStep<{ file: Lazy<Unpacked> }, Record<"buffers" | "images", string[]>>({
  kind: "list of linked files",
  labels: { file: "the file" },
  async make({ file }) {
    const { buffers, images } = (await file.load()).json;
    const linked = (items: { uri?: string }[]) =>
      items.flatMap(({ uri }) => (uri === undefined || isEmbedded(uri) ? [] : uri));
    const stored = buffers.filter(({ extensions = {} }) => !Object.values(extensions).some(({ fallback }) => fallback));
    return { meta: { buffers: linked(stored), images: linked(images) } };
  },
});

const outlineStep = defineStep<{ file: Lazy<DecodedFile> }, Outline>({
  kind: "outline",
  labels: { file: "the file" },
  make: async ({ file }) => ({ meta: (await import("./outline.js")).outlineOf(await file.load()) }),
});

export function openGltf(reader: SourceReader, path: string): Promise<GltfFile> {
  const name = nameOf(reader, path);
  return placed({ file: name }, open(reader, path, name));
}

async function open(reader: SourceReader, path: string, name: string): Promise<GltfFile> {
  const { cache, inputFiles, settings } = reader;
  const found = await inputFiles.read(path, "other");
  if (!found)
    throw failure("content", "unreadable-file", "The file is missing.", "Restore it, or correct character.yaml.");
  const unpacked = once(found.digest, async () =>
    (await import("./unpack-file.js")).unpackFile(await inputFiles.bytes(path)),
  );

  const { meta: links } = await cache.run(linksStep(name, { file: unpacked }));
  const withImages = settings.export.materials && settings.export.textures !== "none";
  const bufferDigests = await digestsOf(reader, path, links.buffers);
  const imageDigests = await digestsOf(reader, path, withImages ? links.images : []);
  const decoded = once([found.digest, bufferDigests], async () => {
    const { DecodedFile } = await import("./decoded-file.js");
    return DecodedFile.decode(await unpacked.load(), (uri) => inputFiles.bytes(linkedPath(path, uri)));
  });
  const { meta: outline } = await cache.run(outlineStep(name, { file: decoded }));
  return { path, name, outline, imageDigests, read: (work) => placed({ file: name }, decoded.load().then(work)) };
}

/** A value that is loaded at most once, and that `key` stands for. */
function once<Value>(key: unknown, load: () => Promise<Value>): Lazy<Value> {
  return Lazy.from(key, load).map(null, (value) => value);
}

async function digestsOf(reader: SourceReader, from: string, uris: readonly string[]): Promise<Record<string, string>> {
  const digests = new Map<string, string>();
  for (const uri of uris) {
    const path = linkedPath(from, uri);
    const found = await reader.inputFiles.read(path, "other");
    if (!found) {
      const fix = "Put it there, or export one .glb, which holds everything.";
      throw failure("content", "unreadable-file", `It links ${nameOf(reader, path)}, which is missing.`, fix);
    }
    digests.set(uri, found.digest);
  }
  return Object.fromEntries(digests);
}
