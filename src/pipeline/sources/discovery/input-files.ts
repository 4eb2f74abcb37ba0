import { dirname } from "node:path";
import type { Header } from "../../../blender/blend-header.js";
import { InputChanged } from "../../../blender/blenders.js";
import { stampOf } from "../../../blender/file-stamp.js";
import { noteRead } from "../../../blender/last-read.js";
import { type OpenedFormat, readSourceHeader } from "../../../blender/source-header.js";
import { failure, systemCode } from "../../../diagnostics/failure.js";
import { waitForSave } from "./discover.js";
import { readDigested } from "./read-digested.js";

export interface InputFile {
  digest: string;
  /** Only for a file that was read for Blender to open. */
  header?: Header;
}

/** Digests by path, each with the stamp that the file had. The memo lasts as long as the build session. */
export type DigestMemo = Map<string, { stamp: string; file: InputFile }>;

// The share of its time that a watch may spend looking for files that are missing.
const SEARCH_SHARE = 0.02;

/** The files that one build of a character has read, or looked for. */
export class InputFiles {
  readonly #stamps = new Map<string, string>();
  readonly #files = new Map<string, Promise<InputFile | undefined>>();
  /** The folder listings that were made, each with a function that lists the folder again. */
  readonly #listings: { folder: string; files: string; list(): string[] }[] = [];
  /** The searches that were made, each with a function that repeats it. A search may go through a whole project. */
  readonly #searches: { files: string; find(): string[] }[] = [];
  #nextSearchAt = 0;

  constructor(private readonly memo: DigestMemo) {}

  /** The folders in which a change could matter. */
  get folders(): string[] {
    return [...[...this.#stamps.keys()].map((path) => dirname(path)), ...this.#listings.map(({ folder }) => folder)];
  }

  list(folder: string, list: () => string[]): string[] {
    const files = list();
    this.#listings.push({ folder, files: files.join("\0"), list });
    return files;
  }

  /** Whether a file has been added to or removed from a folder since the folder was listed. */
  listingChanged(): boolean {
    return this.#listings.some(({ files, list }) => list().join("\0") !== files);
  }

  search(find: () => string[]): string[] {
    const files = find();
    this.#searches.push({ files: files.join("\0"), find });
    return files;
  }

  /**
   * Whether a search would now find different files. Searches are slow, so a call too soon after the last returns
   * false.
   */
  searchChanged(): boolean {
    const start = performance.now();
    if (start < this.#nextSearchAt) return false;
    const changed = this.#searches.some(({ files, find }) => find().join("\0") !== files);
    this.#nextSearchAt = start + (performance.now() - start) / SEARCH_SHARE;
    return changed;
  }

  /** Returns undefined for a missing file. Each file is read once, in one go, so that it is open only briefly. */
  read(path: string, kind: OpenedFormat | "other"): Promise<InputFile | undefined> {
    const file = this.#files.get(path) ?? this.#read(path, kind);
    this.#files.set(path, file);
    return file;
  }

  /** The content of a file that `read` has found. It is not kept, since most builds need only the digest. */
  async bytes(path: string): Promise<Buffer> {
    const [known, now] = await Promise.all([this.read(path, "other"), readDigested(path).catch(() => undefined)]);
    if (!now || now.digest !== known?.digest) throw new InputChanged(path);
    return now.bytes;
  }

  /** The digests of the files that were found, keyed by path. */
  async digests(): Promise<Map<string, string>> {
    const digests = new Map<string, string>();
    for (const [path, reading] of this.#files) {
      const file = await reading;
      if (file) digests.set(path, file.digest);
    }
    return digests;
  }

  /** The first file that has changed since it was read. */
  changedPath(): string | undefined {
    return [...this.#stamps].find(([path, stamp]) => stampOf(path).stamp !== stamp)?.[0];
  }

  assertUnchanged(): void {
    const path = this.changedPath();
    if (path !== undefined) throw new InputChanged(path);
  }

  async #read(path: string, kind: OpenedFormat | "other"): Promise<InputFile | undefined> {
    if (kind === "blend") await waitForSave(path);
    const { stamp, fresh } = stampOf(path);
    this.#stamps.set(path, stamp);
    if (stamp === "") return undefined;
    const remembered = this.memo.get(path);
    if (remembered?.stamp === stamp) return remembered.file;

    let bytes: Buffer;
    let digest: string;
    try {
      ({ bytes, digest } = await readDigested(path));
    } catch (thrown) {
      this.assertUnchanged();
      const cause = `cannot be read (${systemCode(thrown)}).`;
      const fix = "Check its permissions, and that no program has locked it.";
      if (kind !== "other") return { digest: "", header: { problem: `It ${cause}`, fix } };
      // If it were taken for absent, the character would be published without it.
      throw failure("content", "unreadable-file", `The linked file ${path} ${cause}`, fix);
    }
    const file = { digest, header: kind === "other" ? undefined : await readSourceHeader(bytes, kind) };
    if (stampOf(path).stamp !== stamp) throw new InputChanged(path);
    if (kind !== "other") noteRead(path, stamp, bytes);
    if (!fresh) this.memo.set(path, { stamp, file });
    return file;
  }
}
