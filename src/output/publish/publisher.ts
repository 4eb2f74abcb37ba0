import { resolve } from "node:path";
import pLimit from "p-limit";
import { sha256 } from "../../cache/digest.js";
import { isInside } from "../../config/paths.js";
import { type ClipwrightError, failure } from "../../diagnostics/failure.js";
import {
  type CharacterEntry,
  type FbxEngine,
  type FbxEntry,
  type FileEntry,
  filesOf,
  MANIFEST_NAME,
  PACKS_FOLDER,
} from "../../format/manifest.js";
import { BlockedFile, type Change } from "./journal.js";
import { OutputFolder } from "./output-folder.js";
import type { Entries } from "./read-manifest.js";
import { assertReplaceable, removablePaths } from "./replaceable.js";
import { isInterrupted, transact } from "./transaction.js";

export interface Release {
  id: string;
  bundle: BundleFigures;
  /** These are absent if the bundle and its packs are known to be published already. */
  glb?: Uint8Array;
  packs?: Uint8Array[];
  data: string;
  fbx?: FbxRelease;
}

interface BundleFigures extends Omit<FileEntry, "path"> {
  packs?: readonly NamedFile[];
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

/** A character that is published in another folder, and is to be copied from there. */
export interface Copy {
  from: OutputFolder;
  id: string;
  entry: CharacterEntry;
}

const HASH_IN_NAME = 16;
const BYTE_ORDER_MARK = "\ufeff";

/** Changes an output folder and its manifest. */
export class Publisher extends OutputFolder {
  /** One change at a time from this process. The lock keeps other processes out. */
  readonly #inTurn = pLimit(1);
  /** What this process last published for each character, even if the manifest has changed since. */
  readonly published: Entries = new Map();
  /** The file that stopped each character's last attempt to publish, if one did. */
  readonly blockedBy = new Map<string, string>();

  constructor(
    out: string,
    private readonly hashedNames: boolean,
  ) {
    super(out);
  }

  /** Finishes what a killed build left half done, and removes any byte order mark that an editor gave the manifest. */
  async recover(): Promise<void> {
    const isMarked = async () => (await this.manifestBytes()).toString("utf8", 0, 3) === BYTE_ORDER_MARK;
    if (!isInterrupted(this.out) && !(await isMarked())) return;
    await this.#change(async () => ({
      write: (await isMarked()) ? [this.manifestFile(await this.entries())] : [],
      remove: [],
    }));
  }

  async hasBundle(id: string, { sha256, bytes, packs = [] }: BundleFigures): Promise<boolean> {
    const files = [{ path: this.#pathOf(id, sha256, "glb"), sha256, bytes }, ...packs.map(packEntry)];
    return (await this.#lacking(files)).length === 0;
  }

  async hasFbx(id: string, release: FbxRelease): Promise<boolean> {
    const { entry, files } = this.#placeFbx(id, release);
    const listed = (await this.entries()).get(id)?.fbx;
    return JSON.stringify(listed) === JSON.stringify(entry) && (await this.#lacking(files)).length === 0;
  }

  /** Returns false, and changes nothing, if another build has replaced a file that was thought to be in place. */
  async publish(release: Release): Promise<boolean> {
    this.blockedBy.delete(release.id);
    try {
      const entry = await this.#publish(release);
      if (entry) this.published.set(release.id, entry);
      return entry !== undefined;
    } catch (thrown) {
      if (thrown instanceof BlockedFile) this.blockedBy.set(release.id, resolve(this.out, thrown.path));
      throw thrown;
    }
  }

  async #publish({
    id,
    bundle,
    glb,
    packs: packFiles,
    data,
    fbx: release,
  }: Release): Promise<CharacterEntry | undefined> {
    const dataHash = sha256(data);
    const fbx = release && this.#placeFbx(id, release);
    const { packs = [] } = bundle;
    const entry: CharacterEntry = {
      bundle: { path: this.#pathOf(id, bundle.sha256, "glb"), sha256: bundle.sha256, bytes: bundle.bytes },
      data: { path: this.#pathOf(id, dataHash, "json"), sha256: dataHash, bytes: Buffer.byteLength(data) },
      ...(packs.length > 0 && { packs: Object.fromEntries(packs.map((pack) => [pack.name, packEntry(pack)])) }),
      ...(fbx && { fbx: fbx.entry }),
    };
    const isListedIn = (entries: Entries): boolean => JSON.stringify(entries.get(id)) === JSON.stringify(entry);
    // An older manifest may have been put back, which does not list the files that this process wrote.
    const forgotten = replacedFiles(this.published.get(id), entry);
    const isUnchanged = !glb && !release?.mesh.content && forgotten.length === 0;
    if (isUnchanged && isListedIn(await this.entries()) && (await this.read(entry.data))) return entry;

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
      const all = [
        ...packs.map((pack, at) => ({ ...packEntry(pack), content: packFiles?.[at] })),
        { ...entry.bundle, content: glb },
        { ...entry.data, content: data },
        ...(fbx?.files ?? []),
      ];
      const lacking = await this.#lacking(all, [...(before ? filesOf(before) : []), ...packsOf(entries)]);
      const files = lacking.flatMap(({ path, content }) => (content === undefined ? [] : [{ path, bytes: content }]));
      published = files.length === lacking.length;
      if (!published) return { write: [], remove: [] };
      for (const file of lacking) await assertReplaceable(this, file, before);
      const after = new Map(entries).set(id, entry);
      const remove = await removablePaths(this, unshared([...replacedFiles(before, entry), ...forgotten], after));
      if (files.length === 0 && isListedIn(entries)) return { write: [], remove };
      return { write: [...files, this.manifestFile(after)], remove };
    });
    return published ? entry : undefined;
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

  /** The files that are not in place. A file with content is read back only if `listed` gives it the same hash. */
  async #lacking(files: readonly PlacedFile[], listed: readonly FileEntry[] = []): Promise<PlacedFile[]> {
    const hashes = new Map(listed.map(({ path, sha256 }) => [path, sha256]));
    const lacking: PlacedFile[] = [];
    for (const file of files) {
      const mayBeThere = file.content === undefined || hashes.get(file.path) === file.sha256;
      if (!mayBeThere || !(await this.read(file))) lacking.push(file);
    }
    return lacking;
  }

  /**
   * Publishes characters by copying them from other folders, and marks the `failed` characters stale. This is one
   * change, unless a file cannot be replaced. That file's character is then marked stale too, and returned with the
   * reason.
   */
  async copyAll(copies: readonly Copy[], failed: readonly string[] = []): Promise<Map<string, ClipwrightError>> {
    const blocked = new Map<string, ClipwrightError>();
    const asBlocked = (thrown: unknown): BlockedFile => {
      if (thrown instanceof BlockedFile && thrown.path !== MANIFEST_NAME) return thrown;
      throw thrown;
    };
    const obstacle = await this.#copy(copies, failed).catch(asBlocked);
    if (!obstacle) return blocked;
    for (const copy of copies) await this.#copy([copy], []).catch((thrown) => blocked.set(copy.id, asBlocked(thrown)));
    await this.#copy([], [...failed, ...blocked.keys()]);
    return blocked;
  }

  #copy(copies: readonly Copy[], failed: readonly string[]): Promise<void> {
    return this.#change(async () => {
      const entries = await this.entries();
      const change: Change = { write: [], remove: [] };
      const replaced: FileEntry[] = [];
      for (const copy of copies) {
        const { id, entry } = copy;
        const listed = pathsOf(entries.get(id));
        // An unlisted file is always written. What is found at its path may differ in case, and be about to be removed.
        for (const file of filesOf(entry)) {
          if (listed.includes(file.path) && (await this.read(file))) continue;
          if (change.write.some(({ path }) => path === file.path)) continue;
          await assertReplaceable(this, file, entries.get(id));
          change.write.push({ path: file.path, bytes: () => this.#fetch(copy, file) });
        }
        replaced.push(...replacedFiles(entries.get(id), entry));
        entries.set(id, entry);
      }
      change.remove.push(...(await removablePaths(this, unshared(replaced, entries))));
      markAll(entries, failed);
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

  /** Returns whether the character has published files to mark. */
  async markStale(id: string): Promise<boolean> {
    const listed = (await this.entries()).get(id);
    if (!listed || listed.stale) return listed !== undefined;
    await this.#change(() => this.#markingStale([id]));
    return true;
  }

  async #markingStale(ids: readonly string[]): Promise<Change> {
    const entries = await this.entries();
    return { write: markAll(entries, ids) ? [this.manifestFile(entries)] : [], remove: [] };
  }

  /** Removes each character that is not in `ids`, and returns the removed ids. Only listed files are removed. */
  async keepOnly(ids: readonly string[]): Promise<string[]> {
    const kept = new Set(ids);
    const others = (entries: Entries): string[] => [...entries.keys()].filter((id) => !kept.has(id));
    let removed = others(await this.entries());
    if (removed.length === 0) return [];
    await this.#change(async () => {
      const entries = await this.entries();
      removed = others(entries);
      const gone = removed.flatMap((id) => entries.get(id) ?? []);
      for (const id of removed) entries.delete(id);
      const remove = await removablePaths(this, unshared(gone.flatMap(filesOf), entries));
      return { write: [this.manifestFile(entries)], remove };
    });
    return removed;
  }

  #pathOf(id: string, hash: string, suffix: string, name = id): string {
    return `${id}/${name}${this.hashedNames ? `.${hash.slice(0, HASH_IN_NAME)}` : ""}.${suffix}`;
  }

  #change(decide: () => Promise<Change>): Promise<void> {
    // Each character's files are in a folder of its name, apart from its packs, which come along with its data file.
    const afterUndo = (paths: string[]) => this.#markingStale(paths.map((path) => path.split("/")[0]));
    return this.#inTurn(() => transact(this.out, decide, afterUndo));
  }
}

/** A pack is named by its content, so that characters with the same pack list one file, and none is ever overwritten. */
function packEntry({ name, sha256, bytes }: NamedFile): FileEntry {
  return { path: `${PACKS_FOLDER}/${name}.${sha256.slice(0, HASH_IN_NAME)}.glb`, sha256, bytes };
}

function packsOf(entries: Entries): FileEntry[] {
  return [...entries.values()].flatMap(({ packs = {} }) => Object.values(packs));
}

/** The files, without any pack that a character still lists. */
function unshared(files: readonly FileEntry[], entries: Entries): FileEntry[] {
  const listed = new Set(packsOf(entries).map(({ path }) => path));
  return files.filter(({ path }) => !listed.has(path));
}

function pathsOf(entry: CharacterEntry | undefined): string[] {
  return entry ? filesOf(entry).map(({ path }) => path) : [];
}

function replacedFiles(before: CharacterEntry | undefined, after: CharacterEntry): FileEntry[] {
  const kept = new Set(pathsOf(after));
  return before ? filesOf(before).filter(({ path }) => !kept.has(path)) : [];
}

/** Marks these characters stale, and returns whether any of them is in the manifest. */
function markAll(entries: Entries, ids: readonly string[]): boolean {
  for (const id of ids) {
    const entry = entries.get(id);
    if (entry) entries.set(id, { ...entry, stale: true });
  }
  return ids.some((id) => entries.has(id));
}
