/** Finds the files that a .blend file links: first at the stored path, and then by name among the project's files. */

import { readdirSync } from "node:fs";
import { dirname, join, win32 } from "node:path";
import type { MissingFile, SourceFile } from "../../../blender/job-runner.js";
import { folded } from "../../../config/disk-spelling.js";
import { isInside } from "../../../config/paths.js";
import { warning } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { compareText, list } from "../../../diagnostics/wording.js";
import { nameOf, type SourceReader } from "../common/source-request.js";
import { formatOf, stemOf } from "../discovery/formats.js";
import type { InputFile } from "../discovery/input-files.js";

export interface Link {
  kind: "library" | "file";
  name: string;
  /** The linked file's path, as the .blend file spells it. */
  stored: string;
  /** The paths that `stored` may lead to, best first. Blender looks only at the first path. */
  places: string[];
}

export interface FoundFile {
  path: string;
  file: InputFile;
}

export interface Located {
  link: Link;
  /** Absent if the file was not found anywhere. */
  found?: FoundFile;
  /** The file was found by name, and not at the path that the .blend file stores. */
  moved: boolean;
}

const MOST_DEPTH = 8;
const MOST_FOLDERS = 20_000;

/** Whether Blender has to be told where the file is. */
export function isRedirected(located: Located): located is Located & { found: FoundFile } {
  return located.found !== undefined && located.found.path !== located.link.places[0];
}

/** The part of a cache key that describes a link. It does not depend on where the project is. */
export function keyOfLink(located: Located): unknown[] {
  return [located.link.stored, located.found?.file.digest, isRedirected(located)];
}

export function sourceFiles(links: readonly Located[]): (SourceFile | MissingFile)[] {
  return links.flatMap<SourceFile | MissingFile>((located) => {
    const { link, found } = located;
    const isFixed = !isRedirected(located) && !link.stored.startsWith("//");
    if (found) return [{ path: found.path, digest: found.file.digest, isFixed }];
    return isFixed ? [{ missing: link.stored }] : [];
  });
}

export async function locate(reader: SourceReader, link: Link, blendPath: string): Promise<Located> {
  const kind = link.kind === "library" ? "blend" : "other";
  for (const path of link.places) {
    const file = await reader.inputFiles.read(path, kind);
    if (file) return { link, found: { path, file }, moved: false };
  }
  for (const path of isFbx(blendPath) ? besideFbx(blendPath, link) : []) {
    const file = await reader.inputFiles.read(path, kind);
    if (file) return { link, found: { path, file }, moved: true };
  }

  const wanted = segments(link.stored);
  for (const root of searchRoots(reader)) {
    const candidates = reader.inputFiles
      .search(() => filesNamed(root, wanted[0], reader))
      .filter((path) => path !== blendPath);
    const likeness = (path: string): number => segments(path).findIndex((part, index) => part !== wanted[index]) >>> 0;
    const best = candidates.filter((path) => likeness(path) === Math.max(...candidates.map(likeness)));
    const files = await Promise.all(best.map((path) => reader.inputFiles.read(path, kind)));
    if (new Set(files.map((item) => item?.digest)).size > 1) {
      const message = `Its ${nounOf(link)} ${link.stored} is not there, and could be ${list(
        best.map((path) => nameOf(reader, path)),
        6,
        "or",
      )}.`;
      throw failure("content", "ambiguous-link", message, isFbx(blendPath) ? PUT_BESIDE : REPAIR, {
        file: nameOf(reader, blendPath),
      });
    }
    if (files[0]) return { link, found: { path: best[0], file: files[0] }, moved: true };
  }
  return { link, moved: false };
}

const REPAIR = "In Blender, use File > External Data > Find Missing Files, then Make Paths Relative, and save.";
const PUT_BESIDE = "Put the texture beside the FBX file, or export the file again with its textures embedded.";

function isFbx(path: string): boolean {
  return formatOf(path) === "fbx";
}

/** An FBX file has the paths of the machine that exported it. Its textures usually travel in one of these places. */
function besideFbx(path: string, { stored }: Link): string[] {
  const name = win32.basename(stored.replace(/^\/+/, ""));
  return [`${stemOf(path)}.fbm`, "."].map((folder) => join(dirname(path), folder, name));
}

export function reportLink(
  reader: SourceReader,
  { link, found, moved }: Located,
  file: string,
  lost: readonly string[] = [],
): void {
  const what = `Its ${nounOf(link)} ${isFbx(file) ? link.stored.replace(/^\/\//, "") : link.stored}`;
  if (moved && found && !isFbx(file)) {
    reader.findings.push(
      warning("link-moved", `${what} is not there. ${nameOf(reader, found.path)} was used.`, REPAIR, { file }),
    );
  } else if (!found) {
    const without = lost.length > 0 ? `${list(lost)} could not be loaded` : "The character was built without it";
    const fix = isFbx(file) ? PUT_BESIDE : `Put it among the character's files. ${REPAIR}`;
    reader.findings.push(warning("link-missing", `${what} was not found. ${without}.`, fix, { file }));
  }
}

function nounOf(link: Link): string {
  if (link.kind === "library") return "library";
  return /\.(pc2|mdd|abc|usd[acz]?|vdb)$/i.test(link.stored) ? "cache file" : "texture";
}

/** A path's segments, last first. They are in lower case, since a path made on Windows may differ in case. */
function segments(path: string): string[] {
  return folded(path)
    .split(/[\\/]+/)
    .reverse();
}

/** The folders to search, nearest first, so that a character's own skin.png wins over another character's. */
function searchRoots({ character, project }: SourceReader): string[] {
  const outer = [project.charactersDir, project.root].filter((folder) => isInside(folder, character.folder));
  return [...new Set([character.folder, ...outer])];
}

function filesNamed(root: string, name: string, { project }: SourceReader): string[] {
  const found: string[] = [];
  const folders = [{ path: root, depth: 0 }];
  for (const { path, depth } of folders) {
    for (const entry of entriesOf(path)) {
      const inner = join(path, entry.name);
      const skipped =
        entry.name.startsWith(".") ||
        entry.name === "node_modules" ||
        inner === project.outDir ||
        inner === project.cacheDir;
      if (!entry.isDirectory() && segments(entry.name)[0] === name) found.push(inner);
      else if (entry.isDirectory() && !skipped && depth < MOST_DEPTH && folders.length < MOST_FOLDERS)
        folders.push({ path: inner, depth: depth + 1 });
    }
  }
  return found.sort(compareText);
}

function entriesOf(folder: string) {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
