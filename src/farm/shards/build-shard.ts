import { resolve } from "node:path";
import { build } from "../../build/build.js";
import type { Roster } from "../../build/discover.js";
import { type BuildOptions, openLocalWorkshop } from "../../build/each-character.js";
import { type BuildResult, Tally } from "../../build/tally.js";
import type { Workshop } from "../../build/workshop.js";
import { codeDigest } from "../../cache/code-digest.js";
import { digestOf } from "../../cache/digest.js";
import type { Project } from "../../config/project.js";
import { Outcomes } from "../outcomes.js";
import { RECORD_VERSION, removeRecord, runId, type ShardRecord, writeRecord } from "./shard-record.js";
import { isInShare, parseShare } from "./share.js";

/** Builds one share of the characters, then records in `out` which shard of which run it holds. */
export async function buildShard(shard: string, options: BuildOptions): Promise<BuildResult> {
  const outcomes = new Outcomes();
  const tally = new Tally(outcomes.before(options.onEvent));
  const blenders = new Map<number, ShardRecord["blenders"][number]>();
  let started: { workshop: Workshop; roster: Roster } | undefined;

  await tally.guard(async () => {
    const share = parseShare(shard);
    // An earlier run's record goes as soon as its folder is known, so that a broken config does not leave it there.
    if (options.out) await removeRecord(resolve(options.cwd ?? ".", options.out));
    await tally.include((onEvent) =>
      build({
        ...options,
        onEvent,
        async openWorkshop(project, emit) {
          await removeRecord(project.outDir);
          // Types name every character, so they are left to the merge.
          return (options.openWorkshop ?? openLocalWorkshop)({ ...project, generated: {} }, emit);
        },
        select(workshop, roster) {
          started = { workshop, roster };
          return { characters: roster.characters.filter(({ id }) => isInShare(id, share)), complete: false };
        },
        async afterBuilt({ blenders: crew }, { sources }) {
          for (const savedBy of new Set(sources.all.map(({ file }) => file.release))) {
            if (blenders.has(savedBy)) continue;
            // Asked afresh, because a file that crashed the first choice went to another.
            const { version, identity } = await crew.choose(savedBy, []);
            blenders.set(savedBy, { savedBy, version, identity });
          }
        },
      }),
    );
    // An error that is no one character's stopped the run.
    if (!started || outcomes.findings.some(({ severity }) => severity === "error")) return;

    const { project, publisher } = started.workshop;
    const roster = started.roster.characters.map(({ id }) => id);
    const ids = roster.filter((id) => isInShare(id, share));
    const characters = await finishedCharacters(ids, outcomes, publisher);
    if (characters.length < ids.length) return;
    await writeRecord(project.outDir, {
      formatVersion: RECORD_VERSION,
      share,
      run: {
        id: runId(),
        roster,
        complete: started.roster.complete,
        settings: settingsDigest(project),
        code: codeDigest(),
      },
      blenders: [...blenders.values()].sort((a, b) => a.savedBy - b.savedBy),
      status: tally.result.status,
      ms: tally.ms,
      blenderJobs: tally.blenderJobs,
      findings: outcomes.findings,
      characters,
    });
  });
  return tally.finish();
}

async function finishedCharacters(
  ids: readonly string[],
  outcomes: Outcomes,
  publisher: Workshop["publisher"],
): Promise<ShardRecord["characters"]> {
  const entries = await publisher.entries();
  return ids.flatMap((id): ShardRecord["characters"] => {
    const { ended, findings = [] } = outcomes.characters.get(id) ?? {};
    const entry = entries.get(id);
    if (ended?.event === "failed") return [{ ended, findings }];
    return ended && entry ? [{ ended, findings, entry }] : [];
  });
}

/** Of all that decides a character's bytes or its verdict, and nothing that may differ between machines. */
function settingsDigest(project: Project): string {
  const { spec, profile, strict, hashedNames, fbx, scripts, addons, defaults, baseline, events } = project;
  const tables = [[...baseline], events && [...events]];
  return digestOf([spec, profile, strict, hashedNames, fbx, scripts, addons, defaults, tables, project.codeDigest]);
}
