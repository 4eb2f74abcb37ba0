import { readFile } from "node:fs/promises";
import { join, resolve } from "node:path";
import { sha256 } from "../../cache/digest.js";
import { manifestSchema } from "../../config/output-schemas.js";
import { isInside } from "../../config/project.js";
import { failure } from "../../diagnostics/failure.js";
import { compareText } from "../../diagnostics/wording.js";
import { type CharacterEntry, type FileEntry, FORMAT_VERSION, MANIFEST_NAME } from "../../format/manifest.js";
import { type Change, isInterrupted, transact } from "./transaction.js";

export interface Release {
  id: string;
  bundle: Omit<FileEntry, "path">;
  /** Absent if the bundle is known to be published already. */
  glb?: Uint8Array;
  data: string;
}

/** A character as another folder has it. */
export interface Copy {
  from: Publisher;
  id: string;
  entry: CharacterEntry;
}

type Entries = Map<string, CharacterEntry>;

const HASH_IN_NAME = 16;

/** Keeps `out` and its manifest. */
export class Publisher {
  /** One change at a time from this process. The lock keeps other processes out. */
  #queue: Promise<unknown> = Promise.resolve();
  /** The manifest is read several times for each character, and parsing a large roster's each time would be slow. */
  #parsed?: { text: string; entries: Entries };

  constructor(
    private readonly out: string,
    private readonly hashedNames: boolean,
  ) {}

  /** Finishes what a killed build left half done. */
  async recover(): Promise<void> {
    if (isInterrupted(this.out)) await this.#change(async () => ({ write: [], remove: [] }));
  }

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

  async hasBundle(id: string, hash: string): Promise<boolean> {
    return (await this.read({ path: this.#pathOf(id, hash, "glb"), sha256: hash })) !== undefined;
  }

  /** False, with nothing changed, if the bundle was thought to be in place and another build has replaced it. */
  async publish({ id, bundle, glb, data }: Release): Promise<boolean> {
    const dataHash = sha256(data);
    const entry: CharacterEntry = {
      bundle: { path: this.#pathOf(id, bundle.sha256, "glb"), sha256: bundle.sha256, bytes: bundle.bytes },
      data: { path: this.#pathOf(id, dataHash, "json"), sha256: dataHash, bytes: Buffer.byteLength(data) },
    };
    const isListed = (entries: Entries): boolean => JSON.stringify(entries.get(id)) === JSON.stringify(entry);
    if (!glb && isListed(await this.entries()) && (await this.read(entry.data))) return true;

    let published = true;
    await this.#change(async () => {
      const entries = await this.entries();
      const before = entries.get(id);
      const twin = [...entries.keys()].find((other) => other !== id && other.toLowerCase() === id.toLowerCase());
      if (twin)
        throw failure(
          "content",
          "character-id",
          `"${twin}" is already published, and differs from "${id}" only by case.`,
          "Rename one, then build all characters.",
        );
      // Reading a file back to spare a write is only worth it where it is likely to be the same.
      const hasBundle =
        (!glb || before?.bundle.sha256 === bundle.sha256) && (await this.read(entry.bundle)) !== undefined;
      published = hasBundle || glb !== undefined;
      if (!published) return { write: [], remove: [] };
      const files = [
        ...(hasBundle || !glb ? [] : [{ path: entry.bundle.path, bytes: glb }]),
        ...((await this.read(entry.data)) ? [] : [{ path: entry.data.path, bytes: data }]),
      ];
      if (files.length === 0 && isListed(entries)) return { write: [], remove: [] };
      const replaced = pathsOf(before).filter((path) => !pathsOf(entry).includes(path));
      return { write: [...files, this.#manifestFile(entries.set(id, entry))], remove: replaced };
    });
    return published;
  }

  /** Publishes a character as another folder has it, under the same names. */
  copyFrom(from: Publisher, id: string, entry: CharacterEntry): Promise<void> {
    return this.copyAll([{ from, id, entry }]);
  }

  /** The same for many, in one change, which also marks the `failed` stale. */
  copyAll(copies: readonly Copy[], failed: readonly string[] = []): Promise<void> {
    return this.#change(async () => {
      const entries = await this.entries();
      const change: Change = { write: [], remove: [] };
      for (const copy of copies) {
        const { id, entry } = copy;
        for (const file of [entry.bundle, entry.data])
          if (!(await this.read(file))) change.write.push({ path: file.path, bytes: () => this.#fetch(copy, file) });
        change.remove.push(...pathsOf(entries.get(id)).filter((path) => !pathsOf(entry).includes(path)));
        entries.set(id, entry);
      }
      for (const id of failed) {
        const entry = entries.get(id);
        if (entry) entries.set(id, { ...entry, stale: true });
      }
      if (entries.size > 0) change.write.push(this.#manifestFile(entries));
      return change;
    });
  }

  async #fetch({ from, id }: Copy, file: FileEntry): Promise<Uint8Array> {
    const bytes = await from.read(file);
    if (bytes && isInside(this.out, resolve(this.out, file.path))) return bytes;
    throw failure(
      "content",
      "damaged-output",
      `${file.path} in ${from.out} is missing, or is not the file that its manifest lists.`,
      "Build it again.",
      { character: id },
    );
  }

  /** Whether there were files to mark. */
  async markStale(id: string): Promise<boolean> {
    const listed = (await this.entries()).get(id);
    if (!listed || listed.stale) return listed !== undefined;
    await this.#change(async () => {
      const entries = await this.entries();
      const entry = entries.get(id);
      return { write: entry ? [this.#manifestFile(entries.set(id, { ...entry, stale: true }))] : [], remove: [] };
    });
    return true;
  }

  /** Removes every other character, and only the files that the manifest lists for it. Returns their ids. */
  async keepOnly(ids: readonly string[]): Promise<string[]> {
    const kept = new Set(ids);
    const others = (entries: Entries): string[] => [...entries.keys()].filter((id) => !kept.has(id));
    let removed = others(await this.entries());
    if (removed.length === 0) return [];
    await this.#change(async () => {
      const entries = await this.entries();
      removed = others(entries);
      const remove = removed.flatMap((id) => pathsOf(entries.get(id)));
      for (const id of removed) entries.delete(id);
      return { write: [this.#manifestFile(entries)], remove };
    });
    return removed;
  }

  #pathOf(id: string, hash: string, suffix: string): string {
    return `${id}/${id}${this.hashedNames ? `.${hash.slice(0, HASH_IN_NAME)}` : ""}.${suffix}`;
  }

  #manifestFile(entries: Entries): Change["write"][number] {
    const characters = Object.fromEntries([...entries].sort(([a], [b]) => compareText(a, b)));
    const text = `${JSON.stringify({ formatVersion: FORMAT_VERSION, characters }, null, 2)}\n`;
    this.#parsed = { text, entries: new Map(Object.entries(characters)) };
    return { path: MANIFEST_NAME, bytes: text };
  }

  #change(decide: () => Promise<Change>): Promise<void> {
    const change = this.#queue.then(() => transact(this.out, decide));
    this.#queue = change.catch(() => {});
    return change;
  }
}

function pathsOf(entry: CharacterEntry | undefined): string[] {
  return entry ? [entry.bundle.path, entry.data.path] : [];
}

function jsonOrNothing(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}
