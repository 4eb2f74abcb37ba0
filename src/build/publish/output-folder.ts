import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { sha256 } from "../../cache/digest.js";
import { manifestSchema } from "../../config/output-schemas.js";
import { isInside } from "../../config/paths.js";
import { failure } from "../../diagnostics/failure.js";
import { compareText } from "../../diagnostics/wording.js";
import { type CharacterEntry, type FileEntry, FORMAT_VERSION, MANIFEST_NAME } from "../../format/manifest.js";

export type Entries = Map<string, CharacterEntry>;

/** Reads an output folder: its manifest, and the files that it lists. */
export class OutputFolder {
  /** The manifest is read several times for each character, and parsing a large roster's each time would be slow. */
  #parsed?: { text: string; entries: Entries };

  constructor(readonly out: string) {}

  /** A damaged manifest reads as empty, and is replaced. Someone else's is refused. */
  async entries(): Promise<Entries> {
    const text = await readFile(join(this.out, MANIFEST_NAME), "utf8").catch(() => "");
    if (this.#parsed?.text !== text) this.#parsed = { text, entries: this.#parse(text) };
    return new Map(this.#parsed.entries);
  }

  #parse(text: string): Entries {
    const file = join(this.out, MANIFEST_NAME);
    const json = jsonOrNothing(text);
    const version =
      typeof json === "object" && json !== null && "formatVersion" in json ? json.formatVersion : undefined;
    if (json !== undefined && version === undefined) {
      throw failure(
        "usage",
        "foreign-manifest",
        `${file} was not written by Clipwright.`,
        "Choose another folder with --out, or delete the file.",
      );
    }
    if (typeof version === "number" && version > FORMAT_VERSION) {
      throw failure(
        "usage",
        "foreign-manifest",
        `${file} is in format ${version}, and this Clipwright writes ${FORMAT_VERSION}.`,
        "Update Clipwright, or choose another folder with --out.",
      );
    }
    return new Map(Object.entries(manifestSchema.safeParse(json).data?.characters ?? {}));
  }

  /** The file's bytes, if it is there and is what the entry says. */
  async read(entry: Pick<FileEntry, "path" | "sha256"> | undefined): Promise<Buffer | undefined> {
    if (!entry || !isInside(this.out, resolve(this.out, entry.path))) return undefined;
    const bytes = await readFile(resolve(this.out, entry.path)).catch(() => undefined);
    return bytes && sha256(bytes) === entry.sha256 ? bytes : undefined;
  }

  protected manifestFile(entries: Entries): { path: string; bytes: string } {
    const characters = Object.fromEntries([...entries].sort(([a], [b]) => compareText(a, b)));
    const text = `${JSON.stringify({ formatVersion: FORMAT_VERSION, characters }, null, 2)}\n`;
    this.#parsed = { text, entries: new Map(Object.entries(characters)) };
    return { path: MANIFEST_NAME, bytes: text };
  }
}

function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
