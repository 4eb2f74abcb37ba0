import { readdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import * as z from "zod";
import { manifestSchema } from "../../config/output-schemas.js";
import { type ClipwrightError, failure } from "../../diagnostics/failure.js";
import { type CharacterEntry, FORMAT_VERSIONS, LATEST_FORMAT } from "../../format/manifest.js";
import { jsonOrNothing, ownerOf } from "./ownership.js";

export type Entries = Map<string, CharacterEntry>;

const OPENINGS = FORMAT_VERSIONS.map((version) => `{"formatVersion":${version},"characters":{"`);
/** Text with this shape can only be Clipwright's manifest, even if it was cut off, merged or edited. */
const SHAPE = /"characters":.*"(bundle|data)":.*"(path|sha256)":/s;
const NAMED_VALUE = /\w["']?[:=]/;
const versioned = z.object({ formatVersion: z.number(), characters: z.unknown() });

/** A damaged manifest of ours reads as empty, so that it is replaced. Another program's manifest is refused. */
export async function parseManifest(file: string, bytes: Uint8Array): Promise<Entries> {
  const text = new TextDecoder().decode(bytes);
  const json = jsonOrNothing(text);
  const manifest = manifestSchema.safeParse(json).data;
  const entries: Entries = new Map(Object.entries(manifest?.characters ?? {}));
  if (manifest && (entries.size > 0 || Object.keys(manifest).length === 2)) return entries;

  const { formatVersion = 0, characters } = versioned.safeParse(json).data ?? {};
  if (formatVersion > LATEST_FORMAT && characters !== undefined) {
    throw failure(
      "usage",
      "foreign-manifest",
      `${file} is in format ${formatVersion}, and this Clipwright reads up to ${LATEST_FORMAT}.`,
      "Update Clipwright, or choose another folder with --out.",
    );
  }
  const packed = text.replace(/[\s\0]/g, "");
  if (json === undefined ? await isOursDamaged(file, packed) : formatVersion > 0 && SHAPE.test(packed))
    return new Map();
  throw foreignManifest(file);
}

export function foreignManifest(file: string): ClipwrightError {
  const fix = "Choose another folder with --out, or delete the file.";
  return failure("usage", "foreign-manifest", `${file} was not written by Clipwright.`, fix);
}

/** `packed` is the text of a file that is not valid JSON, with its white space removed. */
async function isOursDamaged(file: string, packed: string): Promise<boolean> {
  if (
    OPENINGS.some((opening) => opening.startsWith(packed)) ||
    (packed.includes('"formatVersion":') && SHAPE.test(packed))
  )
    return true;
  // Text that does not show who wrote it counts as ours only if its folder holds our bundles.
  const opensAsOurs = OPENINGS.some((opening) => packed.includes(opening.slice(1, -1)));
  return (opensAsOurs || !NAMED_VALUE.test(packed)) && holdsBundle(dirname(file));
}

async function holdsBundle(out: string): Promise<boolean> {
  for (const id of await readdir(out)) {
    const names = await readdir(join(out, id)).catch(() => []);
    for (const name of names.filter((item) => item.startsWith(id) && item.endsWith(".glb")))
      if ((await ownerOf(join(out, id, name))) === "ours") return true;
  }
  return false;
}
