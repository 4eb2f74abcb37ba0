import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { sha256 } from "../../cache/digest.js";
import { isInside } from "../../config/paths.js";
import { failure, systemCode } from "../../diagnostics/failure.js";
import { compareText } from "../../diagnostics/wording.js";
import { type FileEntry, formatFor, MANIFEST_NAME } from "../../format/manifest.js";
import { type Entries, foreignManifest, parseManifest } from "./read-manifest.js";

/** Reads an output folder: its manifest, and the files that it lists. */
export class OutputFolder {
  /**
   * The last manifest that was parsed. It is read several times for each character, and a large one is slow to parse.
   */
  #parsed?: { bytes: Buffer; entries: Entries };

  constructor(readonly out: string) {}

  /** A damaged manifest reads as empty, and is later replaced. Another program's manifest is refused. */
  async entries(): Promise<Entries> {
    const bytes = await this.manifestBytes();
    const parsed = this.#parsed?.bytes.equals(bytes)
      ? this.#parsed
      : { bytes, entries: await parseManifest(join(this.out, MANIFEST_NAME), bytes) };
    this.#parsed = parsed;
    return new Map(parsed.entries);
  }

  /** The file's bytes, or undefined if the file is missing or does not match the entry's hash. */
  async read(entry: Pick<FileEntry, "path" | "sha256"> | undefined): Promise<Buffer | undefined> {
    if (!entry || !isInside(this.out, resolve(this.out, entry.path))) return undefined;
    const bytes = await readFile(resolve(this.out, entry.path)).catch(() => undefined);
    return bytes && sha256(bytes) === entry.sha256 ? bytes : undefined;
  }

  /** Empty if there is no manifest. If there is a manifest that cannot be read, this throws. */
  protected async manifestBytes(): Promise<Buffer> {
    const file = join(this.out, MANIFEST_NAME);
    return readFile(file).catch((thrown) => {
      const code = systemCode(thrown);
      if (code === "ENOENT" || code === "ENOTDIR") return Buffer.alloc(0);
      if (code === "EISDIR") throw foreignManifest(file);
      const fix = "Check its permissions, and that no program has locked it.";
      throw failure("machine", "unreadable-file", `${file} cannot be read (${code}).`, fix);
    });
  }

  protected manifestFile(entries: Entries): { path: string; bytes: Buffer } {
    const characters = Object.fromEntries([...entries].sort(([a], [b]) => compareText(a, b)));
    const bytes = Buffer.from(
      `${JSON.stringify({ formatVersion: formatFor([...entries.values()]), characters }, null, 2)}\n`,
    );
    this.#parsed = { bytes, entries: new Map(Object.entries(characters)) };
    return { path: MANIFEST_NAME, bytes };
  }
}
