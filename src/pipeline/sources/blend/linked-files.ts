/** Adds to an opened file the images, fonts and caches that a job will make Blender read. */

import { basename, dirname, extname, join, relative } from "node:path";
import { stampsOf } from "../../../blender/file-stamp.js";
import type { LinkedFile } from "../../../blender/jobs.js";
import { placesOf } from "../../../blender/stored-paths.js";
import { digestOf } from "../../../cache/digest.js";
import { followLinks } from "../../../config/paths.js";
import { compareText } from "../../../diagnostics/wording.js";
import type { SourceReader } from "../common/source-request.js";
import { keyOfLink, type Link, type Located, locate, sourceFiles } from "./links.js";
import type { OpenedFile } from "./opened-file.js";

/** The key in an opened file's `keyInputs` that holds the digest of its linked files. */
export const LINKED_FILES = "a linked file";

// Blender writes a bake as these two folders, and a modifier's folder holds one bake for each of its nodes.
const BAKE_FILES = ["{meta,blobs}/*", "*/{meta,blobs}/*"];

/** The result's `located` lists only the links that `file` did not have before. */
export async function withLinkedFiles(
  reader: SourceReader,
  file: OpenedFile,
  wanted: readonly LinkedFile[],
): Promise<{ file: OpenedFile; located: Located[] }> {
  const byName = new Map(wanted.map((linked) => [linked.name, linked]));
  const added = [...byName.values()].filter(({ name }) => !file.linkedFiles.includes(name));
  if (added.length === 0) return { file, located: [] };

  const groups = await Promise.all(added.map((linked) => locateGroup(reader, file, linked)));
  const located = groups.flatMap(({ stated }) => stated ?? []);
  const all = [...located, ...groups.flatMap(({ others }) => others)];
  const key = digestOf([file.keyInputs[LINKED_FILES], all.map(keyOfLink)]);
  // A bake's folder is not copied, as no artist saves into it.
  const movable = groups.flatMap(({ stated, others }) => (stated ? [stated, ...others] : []));
  const paths = movable.flatMap(({ link, found }) => (found ? [[link.name, found.path]] : []));
  const document = {
    ...file.document,
    // Blender keeps the images that it has loaded, so it must open the document again when an image changes.
    digest: digestOf([file.document.digest, key, stampsOf(all.flatMap(({ found }) => found?.path ?? []))]),
    files: { ...file.document.files, ...Object.fromEntries(paths) },
  };
  return {
    located,
    file: {
      ...file,
      document,
      keyInputs: { ...file.keyInputs, [LINKED_FILES]: key },
      linkedFiles: [...file.linkedFiles, ...added.map(({ name }) => name)],
      reads: [...file.reads, ...sourceFiles(all)],
    },
  };
}

/** Finds the file that a link names, and the other files that Blender reads with it. A bake names only a folder. */
async function locateGroup(
  reader: SourceReader,
  file: OpenedFile,
  { name, stored, library, form }: LinkedFile,
): Promise<{ stated?: Located; others: Located[] }> {
  const link: Link = { kind: "file", name, stored, places: placesOf(stored, foldersOf(reader, file, library)) };
  if (form === "bake") return { others: await filesIn(reader, link, link.places[0], BAKE_FILES) };
  const stated = await locate(reader, link, file.path);
  const path = stated.found?.path ?? link.places[0];
  if (form === "file" || path === undefined) return { stated, others: [] };
  const isSibling = (other: string): boolean => other !== path && withoutNumber(other) === withoutNumber(path);
  return { stated, others: await filesIn(reader, link, dirname(path), ["*"], isSibling) };
}

/** The folders that a relative path may start from: Blender's choice, and then the other end of any symbolic link. */
function foldersOf({ project }: SourceReader, file: OpenedFile, library: string | null): string[] {
  const holder = file.libraries.find(({ link }) => link.name === library)?.found?.path;
  const paths = holder ? [holder, followLinks(project.root, holder)] : [file.document.path, file.path];
  return paths.map((path) => dirname(path));
}

async function filesIn(
  { inputFiles }: SourceReader,
  link: Link,
  folder: string | undefined,
  patterns: string[],
  isWanted: (path: string) => boolean = () => true,
): Promise<Located[]> {
  if (folder === undefined) return [];
  const { globSync } = await import("tinyglobby");
  const matches = (): string[] => globSync(patterns, { cwd: folder }).sort(compareText);
  const paths = inputFiles.list(folder, () =>
    matches()
      .map((match) => join(folder, match))
      .filter(isWanted),
  );
  const found: Located[] = [];
  // The files are read one at a time, because a sequence can have thousands.
  for (const path of paths) {
    const file = await inputFiles.read(path, "other");
    const steps = relative(folder, path).replaceAll("\\", "/");
    const own = { ...link, name: `${link.name}/${steps}`, stored: `${link.stored}/${steps}`, places: [path] };
    if (file) found.push({ link: own, found: { path, file }, moved: false });
  }
  return found;
}

/** Blender takes the last digits before the extension for the frame's number. */
function withoutNumber(path: string): string {
  const extension = extname(path);
  return basename(path, extension).replace(/\d+(\D*)$/, "#$1") + extension;
}
