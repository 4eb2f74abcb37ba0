import { readdirSync } from "node:fs";
import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";
import type { MissingFile, SourceFile } from "../../blender/crew.js";
import type { Link } from "../../blender/jobs.js";
import { isInside } from "../../config/paths.js";
import { warning } from "../../diagnostics/diagnostic.js";
import { failure } from "../../diagnostics/failure.js";
import { compareText, list } from "../../diagnostics/wording.js";
import { type Context, nameOf } from "../context.js";
import type { InputFile } from "./inputs.js";
import type { OpenedFile } from "./open-file.js";

export interface Located {
  link: Link;
  /** Absent if it is nowhere to be found. */
  found?: { path: string; file: InputFile };
  /** It was found by name, away from where the file says. */
  moved: boolean;
}

const MOST_DEPTH = 8;
const MOST_FOLDERS = 20_000;
const WINDOWS_PATH = /^([A-Za-z]:|\\\\)/;

/** A relative link is cached relative to its file, so that the cache survives a checkout at another path. */
export function portableLink(link: Link, blendPath: string): Link {
  const path = link.stored.startsWith("//")
    ? relative(dirname(blendPath), resolve(dirname(blendPath), link.path))
        .split(sep)
        .join("/")
    : link.stored;
  return { ...link, path };
}

export function sourceFiles(links: readonly Located[]): (SourceFile | MissingFile)[] {
  return links.flatMap<SourceFile | MissingFile>(({ link, found, moved }) => {
    const isFixed = !moved && !link.stored.startsWith("//");
    if (found) return [{ path: found.path, digest: found.file.digest, isFixed }];
    return isFixed ? [{ missing: link.path }] : [];
  });
}

/** Looks where the file says, and then by name among the project's files. */
export async function locate(context: Context, link: Link, blendPath: string): Promise<Located> {
  const kind = link.kind === "library" ? "blend" : "other";
  const foreign = WINDOWS_PATH.test(link.path) && !isAbsolute(link.path);
  const stated = resolve(dirname(blendPath), link.path);
  const file = foreign ? undefined : await context.inputs.read(stated, kind);
  if (file) return { link, found: { path: stated, file }, moved: false };

  const wanted = segments(link.stored);
  for (const root of searchRoots(context)) {
    const candidates = context.inputs
      .search(() => filesNamed(root, wanted[0], context))
      .filter((path) => path !== blendPath);
    const likeness = (path: string): number => segments(path).findIndex((part, index) => part !== wanted[index]) >>> 0;
    const best = candidates.filter((path) => likeness(path) === Math.max(...candidates.map(likeness)));
    const files = await Promise.all(best.map((path) => context.inputs.read(path, kind)));
    if (new Set(files.map((item) => item?.digest)).size > 1) {
      const message = `Its ${nounOf(link)} ${link.stored} is not there, and could be ${list(
        best.map((path) => nameOf(context, path)),
        6,
        "or",
      )}.`;
      throw failure("content", "ambiguous-link", message, REPAIR, { file: nameOf(context, blendPath) });
    }
    if (files[0]) return { link, found: { path: best[0], file: files[0] }, moved: true };
  }
  return { link, moved: false };
}

export function locateImages(context: Context, file: OpenedFile, names: readonly string[] = []): Promise<Located[]> {
  const links = file.survey.links.filter(({ kind, name }) => kind === "image" && names.includes(name));
  return Promise.all(links.map((link) => locate(context, link, file.path)));
}

const REPAIR = "In Blender, use File > External Data > Find Missing Files, then Make Paths Relative, and save.";

export function reportLink(
  context: Context,
  { link, found, moved }: Located,
  file: string,
  lost: readonly string[] = [],
): void {
  const what = `Its ${nounOf(link)} ${link.stored}`;
  if (moved && found) {
    context.diagnostics.push(
      warning("link-moved", `${what} is not there. ${nameOf(context, found.path)} was used.`, REPAIR, { file }),
    );
  } else if (!found) {
    const without = lost.length > 0 ? `${list(lost)} could not be loaded` : "The character was built without it";
    context.diagnostics.push(
      warning("link-missing", `${what} was not found. ${without}.`, `Put it among the character's files. ${REPAIR}`, {
        file,
      }),
    );
  }
}

function nounOf(link: Link): string {
  if (link.kind === "library") return "library";
  return /\.(pc2|mdd|abc|usd[acz]?)$/i.test(link.stored) ? "cache file" : "texture";
}

/** Last first. Paths made on Windows may differ from the files in case. */
function segments(path: string): string[] {
  return path
    .normalize("NFC")
    .toLowerCase()
    .split(/[\\/]+/)
    .reverse();
}

/** Nearest first, so that a character's own skin.png wins over another's. */
function searchRoots({ character, project }: Context): string[] {
  const outer = [project.charactersDir, project.root].filter((folder) => isInside(folder, character.folder));
  return [...new Set([character.folder, ...outer])];
}

function filesNamed(root: string, name: string, { project }: Context): string[] {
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
