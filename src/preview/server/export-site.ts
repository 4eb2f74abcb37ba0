import { existsSync, readdirSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { replaceFile } from "../../cache/rename.js";
import { isInsideOnDisk } from "../../config/disk-spelling.js";
import type { Project } from "../../config/project.js";
import { failure, writeFailure } from "../../diagnostics/failure.js";
import { OUT_PATH, type PreviewStatus, STATUS_PATH } from "../../format/preview-status.js";
import { assertOurs } from "../../output/publish/ownership.js";
import { Publisher } from "../../output/publish/publisher.js";
import { publishedEntries, publishedStatus, unpublishedIds } from "./published.js";
import { PAGE_NAME, pageFiles, SCRIPT_NAME } from "./site.js";

/** Files of an export that another site is likely to have too. Each pattern recognises the file as Clipwright's. */
const MARKS = {
  [PAGE_NAME]: /<title>Clipwright<\/title>.*<script src="clipwright-preview\.js"/s,
  [STATUS_PATH]: /^\W*"live":\s*false,\s*"problems":/,
};

export interface ExportedSite {
  status: PreviewStatus;
  /** The characters whose bundles are in the site, and the project's others. */
  bundled: string[];
  unbundled: string[];
}

/** Writes the page and the bundles into a folder that is empty, or holds an earlier export. */
export async function exportSite(project: Project, folder: string): Promise<ExportedSite> {
  const entries = await publishedEntries(project.outDir);
  const status = publishedStatus(project, entries, false);
  const copy = new Publisher(join(folder, OUT_PATH), project.hashedNames);
  try {
    refuseToOverwrite(project, folder);
    for (const [name, mark] of Object.entries(MARKS)) await assertOurs(join(folder, name), mark, "--export");
    await copy.entries();
    for (const [name, path] of pageFiles()) await replaceFile(join(folder, name), await readFile(path));
    await replaceFile(join(folder, STATUS_PATH), JSON.stringify(status));
  } catch (thrown) {
    throw writeFailure(thrown, folder);
  }
  await copy.keepOnly([...entries.keys()]);
  const source = new Publisher(project.outDir, project.hashedNames);
  const copies = [...entries].map(([id, { fbx: _, ...entry }]) => ({ from: source, id, entry }));
  const [blocked] = (await copy.copyAll(copies)).values();
  if (blocked) throw blocked;
  return { status, bundled: [...entries.keys()], unbundled: unpublishedIds(project, entries) };
}

function refuseToOverwrite({ outDir }: Project, folder: string): void {
  const names = existsSync(folder) ? readdirSync(folder) : [];
  const isUsed = names.length > 0 && !names.includes(SCRIPT_NAME);
  if (!isUsed && !isInsideOnDisk(folder, outDir)) return;
  throw failure(
    "usage",
    "export-folder",
    `${folder} holds other files, which an export could overwrite.`,
    "Give a new or empty folder to --export.",
  );
}
