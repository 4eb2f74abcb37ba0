import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { isMap } from "../../config/merging.js";
import { failure } from "../../diagnostics/failure.js";
import { compareText } from "../../diagnostics/wording.js";
import type { CharacterData, ClipData } from "../../format/character-data.js";
import { type CharacterEntry, type FileEntry, gameFilesOf, MANIFEST_NAME } from "../../format/manifest.js";
import { DEFAULT_LOOK } from "../../format/wardrobe.js";
import { openPublished } from "../../output/publish/open-published.js";
import { OutputFolder } from "../../output/publish/output-folder.js";
import { type BalanceChange, balanceChanges } from "./balance-changes.js";
import { type ChangedTrack, changedTracks } from "./changed-tracks.js";
import { type MovedClip, movedClips, type Side } from "./moved-clips.js";

export interface CharacterDiff {
  character: string;
  change: "added" | "removed" | "changed";
  /** The size of the bundle, its packs and the data file together. */
  bytes: { old: number; new: number };
  clipsAdded: string[];
  clipsRemoved: string[];
  clipsMoved: MovedClip[];
  /** Present if any clip's visibility, material values or curves have changed. */
  tracksChanged?: ChangedTrack[];
  /** Present if any state's attack or boxes have changed. */
  balance?: BalanceChange[];
  frameData: DataChange[];
}

/** One changed field of the data file. `old` or `new` is null if that version lacks the field. */
export interface DataChange {
  path: string[];
  old: unknown;
  new: unknown;
}

/** An output folder, with the entries that its manifest had when the folder was opened. @internal */
export interface Output {
  entries: ReadonlyMap<string, CharacterEntry>;
  load(entry: CharacterEntry): Promise<Side>;
}

/** What differs between two output folders. Characters whose files are the same are left out. */
export async function diffOutputs(oldFolder: string, newFolder: string): Promise<CharacterDiff[]> {
  const [before, after] = await Promise.all([oldFolder, newFolder].map((folder) => openOutput(published(folder))));
  const diffs: CharacterDiff[] = [];
  for (const character of charactersOf(before, after)) {
    const diff = await diffCharacter(character, before, after);
    if (diff) diffs.push(diff);
  }
  return diffs;
}

/** @internal */
export function charactersOf(...outputs: Output[]): string[] {
  return [...new Set(outputs.flatMap(({ entries }) => [...entries.keys()]))].sort(compareText);
}

/** Returns undefined if the character's files are the same in both folders. @internal */
export async function diffCharacter(
  character: string,
  before: Output,
  after: Output,
): Promise<CharacterDiff | undefined> {
  const [a, b] = [before.entries.get(character), after.entries.get(character)];
  if (a?.bundle.sha256 === b?.bundle.sha256 && a?.data.sha256 === b?.data.sha256) return undefined;
  const [old, now] = [a && (await before.load(a)), b && (await after.load(b))];
  const [oldClips, newClips] = [old, now].map((side) => Object.keys(side?.data.clips ?? {}));
  const tracksChanged = old && now ? changedTracks(old, now) : [];
  const balance = old && now ? balanceChanges(old.data, now.data) : [];
  return {
    character,
    change: old && now ? "changed" : now ? "added" : "removed",
    bytes: { old: sizeOf(a), new: sizeOf(b) },
    clipsAdded: newClips.filter((clip) => !oldClips.includes(clip)),
    clipsRemoved: oldClips.filter((clip) => !newClips.includes(clip)),
    clipsMoved: old && now ? movedClips(old, now) : [],
    ...(tracksChanged.length > 0 && { tracksChanged }),
    ...(balance.length > 0 && { balance }),
    frameData: old && now ? [...changes(frameData(old.data, newClips), frameData(now.data, oldClips), [])] : [],
  };
}

function published(folder: string): string {
  if (existsSync(join(folder, MANIFEST_NAME))) return folder;
  throw failure(
    "usage",
    "foreign-manifest",
    `${folder} has no ${MANIFEST_NAME}.`,
    "Name two folders that builds have published to.",
  );
}

/** A folder with no manifest counts as empty. @internal */
export async function openOutput(folder: string): Promise<Output> {
  const output = new OutputFolder(resolve(folder));
  const refuse = ({ path }: FileEntry): Error => {
    const message = `${join(folder, path)} is not the file that its manifest lists.`;
    return failure("usage", "out-of-date", message, "Build again, or copy the folder whole.");
  };
  const load = (entry: CharacterEntry): Promise<Side> => openPublished(output, entry, refuse);
  return { entries: await output.entries(), load };
}

function sizeOf(entry: CharacterEntry | undefined): number {
  return entry ? gameFilesOf(entry).reduce((sum, { bytes }) => sum + bytes, 0) : 0;
}

/** The data that a designer set. Boxes, added and removed clips and rounding errors are left out. */
function frameData(
  {
    formatVersion: _,
    id: __,
    boxes: ___,
    packs: ____,
    joints,
    lods,
    clips,
    costumes = {},
    palettes = [],
    ...rest
  }: CharacterData,
  otherClips: readonly string[],
): object {
  const shared = Object.entries(clips).filter(([name]) => otherClips.includes(name));
  // Root motion is summed up by where it ends, since it has too many keys to read.
  const brief = ({ errorMm: _, rootMotion, ...clip }: ClipData) => ({
    ...clip,
    rootMotion: rootMotion && { speed: rootMotion.speed, end: rootMotion.keys.at(-1) },
  });
  return {
    ...rest,
    joints: joints.map(({ name }) => name),
    // Every character has a default of each, even if its data does not say so.
    costumes: { [DEFAULT_LOOK]: [], ...costumes },
    palettes: Object.fromEntries(palettes.slice(1).map((name) => [name, true])),
    lods: lods && { triangles: lods.map(({ triangles }) => triangles) },
    clips: Object.fromEntries(shared.map(([name, clip]) => [name, brief(clip)])),
  };
}

function* changes(old: unknown, now: unknown, path: string[]): Iterable<DataChange> {
  if (JSON.stringify(old) === JSON.stringify(now)) return;
  if (!isMap(old) || !isMap(now)) {
    yield { path, old: old ?? null, new: now ?? null };
    return;
  }
  const [before, after] = [new Map(Object.entries(old)), new Map(Object.entries(now))];
  for (const key of new Set([...before.keys(), ...after.keys()]))
    yield* changes(before.get(key), after.get(key), [...path, key]);
}
