import { existsSync } from "node:fs";
import { copyFile, link, mkdir, rm } from "node:fs/promises";
import { dirname, join, resolve } from "node:path";
import { charactersOf, diffCharacter, openOutput } from "../../commands/diff/diff-outputs.js";
import { isInside } from "../../config/paths.js";
import { ClipwrightError, systemCode } from "../../diagnostics/failure.js";
import { gameFilesOf, MANIFEST_NAME } from "../../format/manifest.js";
import { Publisher } from "../../output/publish/publisher.js";
import type { Report } from "./report.js";

export type Comparison = Pick<Report, "changes" | "notCompared">;

/**
 * Saves the files of `out` in `folder`, to compare with after a run. `only` limits this to some characters.
 * Hard links are enough, since a published file is replaced and never written into.
 */
export async function setAside(out: string, folder: string, only?: readonly string[]): Promise<void> {
  const publisher = new Publisher(out, false);
  await publisher.recover();
  const entries = await publisher.entries();
  const files = (only ?? [...entries.keys()]).flatMap((id) => entries.get(id) ?? []).flatMap(gameFilesOf);
  await discard(folder);
  // Several characters may list one pack.
  for (const path of new Set([MANIFEST_NAME, ...files.map((file) => file.path)])) {
    const [from, to] = [resolve(out, path), resolve(folder, path)];
    if (!isInside(folder, to)) continue;
    await mkdir(dirname(to), { recursive: true });
    await link(from, to)
      .catch(() => copyFile(from, to))
      .catch((thrown) => {
        if (systemCode(thrown) !== "ENOENT") throw thrown;
      });
  }
}

export function discard(folder: string): Promise<void> {
  return rm(folder, { recursive: true, force: true, maxRetries: 5 });
}

/** A first run has no previous output to compare with. The report says so, and it is not a failure. */
export async function compareWithGiven(previous: string, out: string, only?: readonly string[]): Promise<Comparison> {
  if (existsSync(join(previous, MANIFEST_NAME))) return compare(previous, out, only);
  return { changes: [], notCompared: [`${previous} has no ${MANIFEST_NAME}.`] };
}

/** If a character's old files cannot be read, only that character's changes are left out of the report. */
export async function compare(previous: string, out: string, only?: readonly string[]): Promise<Comparison> {
  const comparison: Comparison = { changes: [], notCompared: [] };
  const unless = (reason?: string) => (thrown: unknown) => {
    if (!(thrown instanceof ClipwrightError)) throw thrown;
    comparison.notCompared.push(reason ?? thrown.diagnostics[0].message);
    return undefined;
  };
  const [before, after] = [await openOutput(previous).catch(unless()), await openOutput(out).catch(unless())];
  if (!before || !after) return comparison;
  for (const id of only ?? charactersOf(before, after)) {
    const reason = `A file of "${id}" was missing, or was not the one that its manifest lists.`;
    const change = await diffCharacter(id, before, after).catch(unless(reason));
    if (change) comparison.changes.push(change);
  }
  return comparison;
}
