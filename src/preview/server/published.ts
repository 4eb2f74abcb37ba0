/** The preview of an `out` that is already built. */

import { existsSync, readFileSync, unwatchFile, watchFile } from "node:fs";
import { basename, dirname, join } from "node:path";
import { Store } from "../../cache/store.js";
import type { Project } from "../../config/project.js";
import { ClipwrightError, failure } from "../../diagnostics/failure.js";
import { type CharacterEntry, MANIFEST_NAME } from "../../format/manifest.js";
import { type CharacterStatus, OUT_PATH, type PreviewStatus, STATUS_PATH } from "../../format/preview-status.js";
import { OutputFolder } from "../../output/publish/output-folder.js";
import { findCharacters } from "../../pipeline/sources/discovery/discover.js";
import { lastFindings, unpublishedFindings } from "../../session/last-findings.js";
import { type PreviewServer, servePreview } from "./server.js";
import { SCRIPT_NAME } from "./site.js";

const POLL_MS = 250;

/** Serves the published files, and follows later builds into the same folder. */
export async function servePublished(project: Project, address: Project["preview"]): Promise<PreviewServer> {
  const { outDir } = project;
  await publishedEntries(outDir);
  const server = await servePreview(
    {
      outDir: () => outDir,
      origins: () => project.preview.origins ?? [],
      status: async () =>
        exportedStatus(outDir) ?? publishedStatus(project, await new OutputFolder(outDir).entries(), true),
    },
    address,
  );
  const manifest = join(outDir, MANIFEST_NAME);
  const announce = (): void => server.announce({ event: "status" });
  watchFile(manifest, { interval: POLL_MS }, announce);
  return {
    ...server,
    close() {
      unwatchFile(manifest, announce);
      return server.close();
    },
  };
}

/** An export includes its findings, because the cache that held them may be on another machine. */
function exportedStatus(outDir: string): PreviewStatus | undefined {
  const site = dirname(outDir);
  const isExport = basename(outDir) === basename(OUT_PATH) && existsSync(join(site, SCRIPT_NAME));
  return isExport ? { ...JSON.parse(readFileSync(join(site, STATUS_PATH), "utf8")), live: true } : undefined;
}

export async function publishedEntries(outDir: string): Promise<Map<string, CharacterEntry>> {
  const entries = await new OutputFolder(outDir).entries();
  if (entries.size > 0) return entries;
  const problem = existsSync(join(outDir, MANIFEST_NAME)) ? "lists no characters, or is damaged" : "is not there";
  throw failure(
    "usage",
    "no-characters",
    `${join(outDir, MANIFEST_NAME)} ${problem}.`,
    "Run clipwright build first, or give the folder with --out.",
  );
}

/** Includes the characters that failed and have nothing published. */
export function publishedStatus(
  project: Project,
  entries: ReadonlyMap<string, CharacterEntry>,
  live: boolean,
): PreviewStatus {
  const store = new Store(project.cacheDir);
  const characters = new Map<string, CharacterStatus>();
  for (const [id, entry] of entries)
    characters.set(id, { outcome: entry.stale ? "failed" : "built", findings: lastFindings(store, entry) });
  for (const id of unpublishedIds(project, entries)) {
    const findings = unpublishedFindings(store, id);
    if (findings) characters.set(id, { outcome: "failed", findings });
  }
  return { live, problems: [], characters: Object.fromEntries(characters) };
}

export function unpublishedIds(project: Project, entries: ReadonlyMap<string, CharacterEntry>): string[] {
  try {
    return findCharacters(project, []).characters.flatMap(({ id }) => (entries.has(id) ? [] : id));
  } catch (thrown) {
    // A preview needs only `out`, so the characters folder may be absent.
    if (thrown instanceof ClipwrightError) return [];
    throw thrown;
  }
}
