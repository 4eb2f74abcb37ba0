import { resolve } from "node:path";
import { sha256 } from "../../cache/digest.js";
import { isInside } from "../../config/paths.js";
import { failure } from "../../diagnostics/failure.js";
import { type CharacterEntry, type FbxEngine, type FbxEntry, type FileEntry, filesOf } from "../../format/manifest.js";
import { type Entries, OutputFolder } from "./output-folder.js";
import { type Change, isInterrupted, transact } from "./transaction.js";

export interface Release {
  id: string;
  bundle: Omit<FileEntry, "path">;
  /** Absent if the bundle is known to be published already. */
  glb?: Uint8Array;
  data: string;
  fbx?: FbxRelease;
}

export interface Made extends Omit<FileEntry, "path"> {
  /** Absent if the file is known to be published already. */
  content?: Uint8Array;
}

/** `name` has no folder and no suffix. */
export type NamedFile = Made & { name: string };

export interface FbxRelease {
  engine: FbxEngine;
  mesh: NamedFile;
  clips: [clip: string, file: NamedFile][];
}

type PlacedFile = FileEntry & { content?: Uint8Array | string };

/** A character as another folder has it. */
export interface Copy {
  from: OutputFolder;
  id: string;
  entry: CharacterEntry;
}

const HASH_IN_NAME = 16;

/** Changes an output folder and its manifest. */
export class Publisher extends OutputFolder {
  /** One change at a time from this process. The lock keeps other processes out. */
  #queue: Promise<unknown> = Promise.resolve();

  constructor(
    out: string,
    private readonly hashedNames: boolean,
  ) {
    super(out);
  }

  /** Finishes what a killed build left half done. */
  async recover(): Promise<void> {
    if (isInterrupted(this.out)) await this.#change(async () => ({ write: [], remove: [] }));
  }

  async hasBundle(id: string, hash: string): Promise<boolean> {
    return (await this.read({ path: this.#pathOf(id, hash, "glb"), sha256: hash })) !== undefined;
  }

  async hasFbx(id: string, release: FbxRelease): Promise<boolean> {
    const { entry, files } = this.#placeFbx(id, release);
    const listed = (await this.entries()).get(id)?.fbx;
    return JSON.stringify(listed) === JSON.stringify(entry) && (await this.#lacking(files)).length === 0;
  }

  /** False, with nothing changed, if a file was thought to be in place and another build has replaced it. */
  async publish({ id, bundle, glb, data, fbx: release }: Release): Promise<boolean> {
    const dataHash = sha256(data);
    const fbx = release && this.#placeFbx(id, release);
    const entry: CharacterEntry = {
      bundle: { path: this.#pathOf(id, bundle.sha256, "glb"), sha256: bundle.sha256, bytes: bundle.bytes },
      data: { path: this.#pathOf(id, dataHash, "json"), sha256: dataHash, bytes: Buffer.byteLength(data) },
      ...(fbx && { fbx: fbx.entry }),
    };
    const isListed = (entries: Entries): boolean => JSON.stringify(entries.get(id)) === JSON.stringify(entry);
    if (!glb && !release?.mesh.content && isListed(await this.entries()) && (await this.read(entry.data))) return true;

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
      const all = [{ ...entry.bundle, content: glb }, { ...entry.data, content: data }, ...(fbx?.files ?? [])];
      const lacking = await this.#lacking(all, before ? filesOf(before) : []);
      const files = lacking.flatMap(({ path, content }) => (content === undefined ? [] : [{ path, bytes: content }]));
      published = files.length === lacking.length;
      if (!published) return { write: [], remove: [] };
      if (files.length === 0 && isListed(entries)) return { write: [], remove: [] };
      return { write: [...files, this.manifestFile(entries.set(id, entry))], remove: replacedPaths(before, entry) };
    });
    return published;
  }

  #placeFbx(id: string, { engine, mesh, clips }: FbxRelease): { entry: FbxEntry; files: PlacedFile[] } {
    const files: PlacedFile[] = [];
    const place = ({ name, sha256, bytes, content }: NamedFile): FileEntry => {
      const entry = { path: this.#pathOf(id, sha256, "fbx", name), sha256, bytes };
      files.push({ ...entry, content });
      return entry;
    };
    const entry = {
      engine,
      mesh: place(mesh),
      clips: Object.fromEntries(clips.map(([clip, file]) => [clip, place(file)])),
    };
    return { entry, files };
  }

  /** Those that are not in place. Reading a file back to spare a write is only worth it if it is `listed` as the same. */
  async #lacking(files: readonly PlacedFile[], listed: readonly FileEntry[] = []): Promise<PlacedFile[]> {
    const hashes = new Map(listed.map(({ path, sha256 }) => [path, sha256]));
    const lacking: PlacedFile[] = [];
    for (const file of files) {
      const mayBeThere = file.content === undefined || hashes.get(file.path) === file.sha256;
      if (!mayBeThere || !(await this.read(file))) lacking.push(file);
    }
    return lacking;
  }

  /** Publishes characters as other folders have them, in one change, which also marks the `failed` stale. */
  copyAll(copies: readonly Copy[], failed: readonly string[] = []): Promise<void> {
    return this.#change(async () => {
      const entries = await this.entries();
      const change: Change = { write: [], remove: [] };
      for (const copy of copies) {
        const { id, entry } = copy;
        const listed = pathsOf(entries.get(id));
        // A file that is not listed may be found under a name that differs by case, and is about to be removed.
        for (const file of filesOf(entry))
          if (!listed.includes(file.path) || !(await this.read(file)))
            change.write.push({ path: file.path, bytes: () => this.#fetch(copy, file) });
        change.remove.push(...replacedPaths(entries.get(id), entry));
        entries.set(id, entry);
      }
      for (const id of failed) {
        const entry = entries.get(id);
        if (entry) entries.set(id, { ...entry, stale: true });
      }
      if (entries.size > 0) change.write.push(this.manifestFile(entries));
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
      return { write: entry ? [this.manifestFile(entries.set(id, { ...entry, stale: true }))] : [], remove: [] };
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
      return { write: [this.manifestFile(entries)], remove };
    });
    return removed;
  }

  #pathOf(id: string, hash: string, suffix: string, name = id): string {
    return `${id}/${name}${this.hashedNames ? `.${hash.slice(0, HASH_IN_NAME)}` : ""}.${suffix}`;
  }

  #change(decide: () => Promise<Change>): Promise<void> {
    const change = this.#queue.then(() => transact(this.out, decide));
    this.#queue = change.catch(() => {});
    return change;
  }
}

function pathsOf(entry: CharacterEntry | undefined): string[] {
  return entry ? filesOf(entry).map(({ path }) => path) : [];
}

function replacedPaths(before: CharacterEntry | undefined, after: CharacterEntry): string[] {
  const kept = new Set(pathsOf(after));
  return pathsOf(before).filter((path) => !kept.has(path));
}
