import { existsSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { systemCode } from "../../../diagnostics/failure.js";
import { compareText } from "../../../diagnostics/wording.js";
import { formatOf, isBlend } from "./formats.js";
import { type Gap, gapAt } from "./gaps.js";

export interface Listing {
  /** The source files, including any that is missing for a moment while Blender saves it. */
  sources: string[];
  gaps: Gap[];
  /** The folders with no visible files. A mount point looks like this while its drive is not connected. */
  emptyFolders: string[];
}

// Blender writes x.blend@, renames x.blend to x.blend1, and only then renames x.blend@ to x.blend.
const SAVING = /(?<=\.blend)@$/i;
const SAVE_SECONDS = 10;
const MOST_DEPTH = 16;
/** The files that operating systems and version control put in a folder. */
const CLUTTER = /^(\..*|thumbs\.db|desktop\.ini|lost\+found|system volume information|\$recycle\.bin)$/i;
/** A broken link may have led to a folder of sources. Only a link with one of these suffixes is safe to ignore. */
const NEVER_A_SOURCE =
  /\.(blend(\d+|@)|png|jpe?g|webp|tga|tiff?|bmp|exr|hdr|psd|kra|xcf|mp4|mov|wav|txt|md|pdf|obj|stl|ztl|spp|zip|7z)$/i;
/** The placeholder that iCloud Drive leaves when it takes a source or a settings file off the disk. */
const ICLOUD_PLACEHOLDER = /^\.([^_].*\.(?:blend|glb|gltf|fbx|bvh)|character\.ya?ml)\.icloud$/i;

/**
 * Lists a folder and all the folders inside it. Beside a .blend file, files of other formats are often its exports or
 * references. So they are `unlisted` there, and count only if settings name them.
 */
export function listFolder(folder: string): Listing & { unlisted: string[] } {
  const all = levelsIn(folder, 0);
  const found = all.flatMap(({ sources }) => sources);
  const hasBlend = found.some(isBlend);
  return {
    sources: hasBlend ? found.filter(isBlend) : found,
    unlisted: hasBlend ? found.filter((path) => !isBlend(path)) : [],
    gaps: all.flatMap(({ gaps }) => gaps).filter(({ path }) => !hasBlend || formatOf(path) !== "fbx"),
    emptyFolders: all.flatMap(({ emptyFolders }) => emptyFolders),
  };
}

function levelsIn(folder: string, depth: number): Listing[] {
  const { folders, ...own } = listLevel(folder);
  return [own, ...(depth < MOST_DEPTH ? folders.flatMap((inner) => levelsIn(inner, depth + 1)) : [])];
}

/** Lists what is directly in a folder. */
export function listLevel(folder: string): Listing & { folders: string[] } {
  let all: string[];
  try {
    all = readdirSync(folder);
  } catch (thrown) {
    const gap: Gap | undefined = isFolder(folder)
      ? { path: folder, cause: "unreadable", code: systemCode(thrown) }
      : gapAt(folder);
    return { sources: [], folders: [], gaps: gap ? [gap] : [], emptyFolders: [] };
  }
  const names = all.filter((name) => !CLUTTER.test(name));
  const paths = names
    .filter((name) => !isSetAside(name))
    .sort(compareText)
    .map((name) => join(folder, name));
  const folders: string[] = [];
  const others: string[] = [];
  for (const path of paths) (isFolder(path) ? folders : others).push(path);
  const gaps = others.filter((path) => !NEVER_A_SOURCE.test(path)).flatMap((path) => gapAt(path) ?? []);
  for (const [, name] of all.flatMap((other) => [ICLOUD_PLACEHOLDER.exec(other) ?? []]))
    if (name && !names.includes(name)) gaps.push({ path: join(folder, name), cause: "in-cloud" });
  const files = others.map((path) => path.replace(SAVING, "")).filter(formatOf);
  // The two tests must run in this order, so that a save that finishes between them passes one or the other.
  const sources = [...new Set(files)].filter((path) => isBeingSaved(path) || existsSync(path));
  return { sources, folders, gaps, emptyFolders: names.length === 0 ? [folder] : [] };
}

/** A file or folder of this name is not built. */
export function isSetAside(name: string): boolean {
  return name.startsWith("_") || name === "node_modules";
}

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** Whether Blender is saving the file now. An old x.blend@ does not count, since a crash left it behind. */
export function isBeingSaved(file: string): boolean {
  try {
    const partial = statSync(`${file}@`, { throwIfNoEntry: false });
    return partial !== undefined && Math.abs(Date.now() - partial.ctimeMs) < SAVE_SECONDS * 1000;
  } catch {
    return false;
  }
}
