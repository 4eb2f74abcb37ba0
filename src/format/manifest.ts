/**
 * The versions of the manifest and of the data files. Each file has the first version whose readers understand it, so a
 * project that uses nothing new still loads in an older game.
 */
export const FORMAT_VERSIONS = [1, 2] as const;
export type FormatVersion = (typeof FORMAT_VERSIONS)[number];
export const LATEST_FORMAT = 2;

/** A reader of format 1 would find the clips of packs missing. */
export function formatFor(holders: readonly { packs?: object }[]): FormatVersion {
  return holders.some(({ packs }) => packs) ? 2 : 1;
}

export const MANIFEST_NAME = "manifest.json";
export const PACKS_FOLDER = "packs";

export interface FileEntry {
  /** Relative to the manifest, with forward slashes. Not URL-encoded. */
  path: string;
  sha256: string;
  bytes: number;
}

export const FBX_ENGINES = ["unreal", "unity"] as const;

export type FbxEngine = (typeof FBX_ENGINES)[number];

export interface FbxEntry {
  /** The engine whose axes and units the files use. */
  engine: FbxEngine;
  mesh: FileEntry;
  /** By the clip's name. */
  clips: Record<string, FileEntry>;
}

export interface CharacterEntry {
  bundle: FileEntry;
  data: FileEntry;
  /** By name. Several characters may list the same file. */
  packs?: Record<string, FileEntry>;
  fbx?: FbxEntry;
  /** The last build failed, and these files are from the last good build. */
  stale?: true;
}

export interface Manifest {
  formatVersion: FormatVersion;
  characters: Record<string, CharacterEntry>;
}

/** The files that a game loads. */
export function gameFilesOf({ bundle, data, packs = {} }: CharacterEntry): FileEntry[] {
  return [bundle, data, ...Object.values(packs)];
}

export function filesOf(entry: CharacterEntry): FileEntry[] {
  const { fbx } = entry;
  return [...gameFilesOf(entry), ...(fbx ? [fbx.mesh, ...Object.values(fbx.clips)] : [])];
}
