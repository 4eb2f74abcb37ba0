/**
 * Compares the characters that were found with the published ones, to tell deleted characters from unreachable ones.
 */

import { displayPath } from "../config/paths.js";
import type { Project } from "../config/project.js";
import { failure } from "../diagnostics/failure.js";
import { compareText, list, quoted } from "../diagnostics/wording.js";
import { MANIFEST_NAME } from "../format/manifest.js";
import type { Entries } from "../output/publish/read-manifest.js";
import type { Roster } from "../pipeline/sources/discovery/discover.js";

/** Adds the published characters whose folders are empty, so that they fail and are not removed. */
export function withPublished(roster: Roster, published: Entries): Roster {
  const emptied = roster.empty?.filter(({ id }) => published.has(id)) ?? [];
  return { ...roster, characters: [...roster.characters, ...emptied].sort((a, b) => compareText(a.id, b.id)) };
}

/** An empty characters folder looks the same whether its characters were deleted or its drive is not connected. */
export function assertNotAllGone({ root, charactersDir, outDir }: Project, roster: Roster, published: Entries): void {
  if (roster.characters.length > 0 || published.size === 0) return;
  const [folder, out] = [charactersDir, outDir].map((path) => displayPath(root, path));
  const ids = list(quoted(published.keys()));
  const [them, folders] = published.size === 1 ? ["it", "its folder"] : ["them", "their folders"];
  throw failure(
    "usage",
    "no-characters",
    `The folder ${folder} holds no characters, but ${out} has ${ids}. Nothing was removed, in case a drive is not connected.`,
    `Connect the drive, or restore the files. If you deleted ${them} on purpose, the first build with another character removes ${them}. Or delete ${MANIFEST_NAME} and ${folders} from ${out} yourself.`,
  );
}

/** The published characters that were deleted. No character counts as deleted while any source is out of reach. */
export function goneFrom({ characters, complete }: Roster, published: Entries): string[] {
  if (!complete || characters.length === 0 || characters.some(({ gaps }) => gaps?.length)) return [];
  const ids = new Set(characters.map(({ id }) => id));
  return [...published.keys()].filter((id) => !ids.has(id));
}
