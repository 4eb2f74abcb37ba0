/**
 * Copies of the sources, for one worker to open. On Windows, a file that Blender has open cannot be renamed or
 * replaced, so an artist's save would fail. Node opens a file in a way that allows both.
 */

import { existsSync } from "node:fs";
import { mkdir, readFile, rm, writeFile } from "node:fs/promises";
import { dirname, isAbsolute, join, relative, win32 } from "node:path";
import { crc32 } from "node:zlib";
import { writeFailure } from "../diagnostics/failure.js";
import { unpackBlend } from "./blend-file/unpack-blend.js";
import { stampOf } from "./file-stamp.js";
import type { Document, SourceCopy } from "./jobs.js";
import { readAgain } from "./last-read.js";
import { placesOf, readStoredPaths, type StoredPath, type StoredPaths } from "./stored-paths.js";

/** Describes the source file that a copy was made from. */
interface Original {
  /** Absent if the file was too fresh for its stamp to be trusted. */
  stamp?: string;
  checksum: number;
  /** Set only for a .blend file that could be parsed. */
  paths?: StoredPaths;
}

export class SourceCopies {
  /** How often a file other than a document's own has been found to differ from its copy. */
  linkedChanges = 0;
  /** Keyed by the path of the copy. */
  readonly #originals = new Map<string, Original>();
  /** A short name for each folder of sources, since Windows limits the length of a path. */
  readonly #folderNames = new Map<string, string>();
  #last?: { digest: string; copies: SourceCopy[] };

  constructor(private readonly folder: string) {}

  /**
   * Copies the document's files, and lists the document's own file first. If that file is damaged, the list is empty,
   * so Blender opens the original and reports the fault itself.
   */
  async of(document: Document): Promise<SourceCopy[]> {
    if (this.#last?.digest !== document.digest || !this.#allExist()) {
      this.#last = undefined;
      const copies = await (document.importing ? this.#copyOthers([document.path]) : this.#copyBlends(document));
      if (copies.length > 0) copies.push(...(await this.#copyOthers(Object.values(document.files))));
      await this.#keepOnly(copies);
      this.#last = { digest: document.digest, copies };
    }
    return this.#last.copies;
  }

  /** Brings the copies of the last document's libraries up to date. Returns whether they are all that it can read. */
  async refreshLibraries(): Promise<boolean> {
    const [own, ...libraries] = this.#last?.copies ?? [];
    for (const library of libraries) {
      const original = await this.#refresh(library, "library");
      if (original && !original.paths) return false;
    }
    return own !== undefined;
  }

  /** The last document's own file, unpacked, as it was when it was copied. */
  async readOwnFile(): Promise<Buffer | undefined> {
    const [own] = this.#last?.copies ?? [];
    const paths = own && this.#originals.get(own.copy)?.paths;
    const bytes = paths && (await readFile(own.copy).catch(() => undefined));
    if (bytes) for (const { at, room } of [paths.own, ...paths.libraries]) room.copy(bytes, at);
    return bytes;
  }

  /** The operating system may clear old temporary files, even while a watch is running. */
  #allExist(): boolean {
    return [...this.#originals.keys()].every((copy) => existsSync(copy));
  }

  /** Copies the document and every library that it links. Each link is patched to point at the library's copy. */
  async #copyBlends(document: Document): Promise<SourceCopy[]> {
    const copies = new Map<string, SourceCopy>();
    const add = (path: string, stored = path): SourceCopy => {
      const copy = this.#copyPathOf(path);
      const known = copies.get(comparable(copy)) ?? { path, copy, stored, patches: [] };
      copies.set(comparable(copy), known);
      return known;
    };
    const main = add(document.path);
    const unlinked = [...Object.values(document.libraries), ...(document.borrowFrom ? [document.borrowFrom] : [])];

    for (const blend of copies.values()) {
      const paths = (await this.#refresh(blend, blend === main ? "own" : "library"))?.paths;
      if (blend === main && !paths) return [];
      const patches: [StoredPath, string][] = paths && blend === main ? [[paths.own, main.path]] : [];
      for (const link of paths?.libraries ?? []) {
        const [target] = placesOf(link.text, [dirname(blend.path)]);
        if (target === undefined) continue;
        const library = add(target, blend === main ? link.text : spelledFrom(main.path, link.text, target));
        // Blender recognises a link back to the open file by its path, so such a link gets the original's path.
        patches.push([link, library === main ? main.path : library.copy]);
      }
      if (patches.some(([{ room }, path]) => Buffer.byteLength(path) >= room.length)) return [];
      blend.patches = patches.map(([{ at }, path]) => ({ at, path }));
      for (const path of unlinked.splice(0)) add(path);
    }
    // A missing library gets no copy, so Blender finds it missing too.
    return [...copies.values()].map((blend) => (this.#originals.has(blend.copy) ? blend : { ...blend, patches: [] }));
  }

  async #copyOthers(paths: readonly string[]): Promise<SourceCopy[]> {
    const copies: SourceCopy[] = [];
    for (const path of new Set(paths)) {
      const file = { path, copy: this.#copyPathOf(path), stored: path, patches: [] };
      if (await this.#refresh(file, "other")) copies.push(file);
    }
    return copies;
  }

  /** Brings one copy up to date. If the source cannot be read, it removes the copy and returns undefined. */
  async #refresh({ path, copy }: SourceCopy, role: "own" | "library" | "other"): Promise<Original | undefined> {
    const known = existsSync(copy) ? this.#originals.get(copy) : undefined;
    const { stamp, fresh } = stampOf(path);
    if (known?.stamp === stamp) return known;

    const before = this.#originals.get(copy)?.checksum;
    this.#originals.delete(copy);
    const bytes = await readAgain(path);
    const checksum = bytes && crc32(bytes);
    if (role !== "own" && checksum !== before) this.linkedChanges++;
    if (!bytes || checksum === undefined) return void (await rm(copy, { force: true }));
    const paths = known?.checksum === checksum ? known.paths : await write(copy, bytes, role !== "other");
    const original = { stamp: fresh ? undefined : stamp, checksum, paths };
    this.#originals.set(copy, original);
    return original;
  }

  async #keepOnly(copies: readonly SourceCopy[]): Promise<void> {
    const wanted = new Set(copies.map(({ copy }) => copy));
    for (const copy of [...this.#originals.keys()].filter((other) => !wanted.has(other))) {
      this.#originals.delete(copy);
      // Blender may hold a cache or a movie open until the next file loads. Such a copy is removed with the folder.
      await rm(copy, { force: true }).catch(() => {});
    }
  }

  /** A copy keeps its name and its neighbours, because Blender finds tiles and the frames of a sequence by them. */
  #copyPathOf(path: string): string {
    const folder = comparable(dirname(path));
    const name = this.#folderNames.get(folder) ?? String(this.#folderNames.size);
    this.#folderNames.set(folder, name);
    return join(this.folder, name, win32.basename(path));
  }
}

/** Writes a copy. A .blend file is unpacked so that its paths can be patched, unless it cannot be parsed. */
async function write(copy: string, bytes: Buffer, isBlend: boolean): Promise<StoredPaths | undefined> {
  const understand = async () => {
    const unpacked = await unpackBlend(bytes);
    return { unpacked, paths: readStoredPaths(unpacked) };
  };
  const blend = isBlend ? await understand().catch(() => undefined) : undefined;
  try {
    await mkdir(dirname(copy), { recursive: true });
    await writeFile(copy, blend?.unpacked ?? bytes);
  } catch (thrown) {
    throw writeFailure(thrown, "Blender's temporary folder");
  }
  return blend?.paths;
}

/** Blender spells a library's relative link as seen from the open file, and not from the library. */
function spelledFrom(mainPath: string, stored: string, target: string): string {
  const steps = relative(dirname(mainPath), target);
  if (!stored.startsWith("//")) return stored;
  return isAbsolute(steps) ? steps : `//${steps}`;
}

/** On Windows, Blender treats paths that differ only in case as the same library. */
function comparable(path: string): string {
  return process.platform === "win32" ? path.toLowerCase() : path;
}
