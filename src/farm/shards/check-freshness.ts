import { existsSync } from "node:fs";
import { judge } from "../../checks/levels.js";
import type { Project } from "../../config/project.js";
import { type Diagnostic, error, warning } from "../../diagnostics/diagnostic.js";
import { throwIfErrors } from "../../diagnostics/failure.js";
import { list, quoted } from "../../diagnostics/wording.js";
import { findCharacters } from "../../pipeline/sources/discovery/discover.js";
import { label, type Shard } from "./gather-shards.js";
import { runId } from "./shard-record.js";
import { changedSince } from "./shard-sources.js";

const GIVE_AN_ID = "set CLIPWRIGHT_RUN_ID for the shards and the merge alike";
const AGAIN = `Build again. If this checkout is the one that is out of step, ${GIVE_AN_ID}.`;

/**
 * Refuses shards from an earlier run, which agree with each other just as well as fresh shards do. A run id tells runs
 * apart. With no run id, the shards are compared with the sources in this checkout, and refused if they differ.
 * Returns a warning for the characters that can be checked in neither way.
 */
export async function checkFreshness(project: Project, shards: readonly Shard[]): Promise<Diagnostic[]> {
  if (runId() !== undefined) return [];
  const { roster, complete } = shards[0].run;
  const refusals: string[] = [];
  const unchecked: string[] = [];
  for (const shard of shards) {
    const changed = new Set<string>();
    for (const { ended, sources } of shard.characters) {
      const files = await changedSince(project, sources);
      if (!files) unchecked.push(ended.character);
      for (const file of files ?? []) changed.add(file);
    }
    if (changed.size > 0) refusals.push(`${label(shard)} was built from other sources than these: ${list(changed)}.`);
  }
  const isCheckout = unchecked.length < roster.length && existsSync(project.charactersDir);
  const wanted = complete && isCheckout ? findCharacters(project, []).characters.map(({ id }) => id) : [];
  const lacking = wanted.filter((id) => !roster.includes(id));
  if (lacking.length > 0) refusals.push(`The shards were built from a roster without ${list(quoted(lacking))}.`);
  throwIfErrors(
    "usage",
    refusals.map((message) => error("bad-shards", message, AGAIN)),
  );
  const doubts = unchecked.length > 0 ? [uncheckedWarning(unchecked)] : [];
  const judged = judge(doubts, ({ code }) => project.defaults.checks?.[code], []);
  throwIfErrors("usage", judged);
  return judged;
}

function uncheckedWarning(ids: readonly string[]): Diagnostic {
  const message = `The shards may be an earlier run's: the merge has no run id, and no sources of ${list(quoted(ids))}.`;
  return warning("shards-unchecked", message, `Merge in the checkout that they were built from, or ${GIVE_AN_ID}.`);
}
