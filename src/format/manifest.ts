/** The version of the manifest and of the data files. It changes only when an older reader would misread them. */
export const FORMAT_VERSION = 1;

export const MANIFEST_NAME = "manifest.json";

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
  fbx?: FbxEntry;
  /** The last build failed, and these files are from the last good build. */
  stale?: true;
}

export interface Manifest {
  formatVersion: typeof FORMAT_VERSION;
  characters: Record<string, CharacterEntry>;
}

export function filesOf({ bundle, data, fbx }: CharacterEntry): FileEntry[] {
  return [bundle, data, ...(fbx ? [fbx.mesh, ...Object.values(fbx.clips)] : [])];
}
