import { resolve } from "node:path";
import { codeDigest } from "../../cache/code-digest.js";
import { digestOf } from "../../cache/digest.js";
import { build } from "../../commands/build.js";
import type { Project } from "../../config/project.js";
import type { CharacterLocation, Roster } from "../../pipeline/sources/discovery/discover.js";
import type { BuildSession } from "../../session/build-session.js";
import { openLocalSession, type RunOptions } from "../../session/each-character.js";
import { type BuildResult, Tally } from "../../session/tally.js";
import { Outcomes } from "../report/outcomes.js";
import { RECORD_VERSION, removeRecord, runId, type ShardRecord, writeRecord } from "./shard-record.js";
import { type Digests, sourcesOf } from "./shard-sources.js";
import { isInShare, parseShare } from "./share.js";

/** Builds one share of the characters, then records in `out` which shard of which run it holds. */
export async function buildShard(shard: string, options: RunOptions): Promise<BuildResult> {
  const outcomes = new Outcomes();
  const tally = new Tally(outcomes.before(options.onEvent));
  const blenders = new Map<number, ShardRecord["blenders"][number]>();
  const filesRead = new Map<string, Digests>();
  let started: { session: BuildSession; roster: Roster } | undefined;

  await tally.guard(async () => {
    const share = parseShare(shard);
    // Remove an earlier run's record as soon as the folder is known, so that a broken config does not leave it there.
    if (options.out) await removeRecord(resolve(options.cwd ?? ".", options.out));
    await tally.include((onEvent) =>
      build({
        ...options,
        onEvent,
        async openSession(project, emit) {
          await removeRecord(project.outDir);
          // Generated code names every character, so only the merge writes it.
          return (options.openSession ?? openLocalSession)({ ...project, generated: {} }, emit);
        },
        select(session, roster) {
          started = { session, roster };
          const isOwn = ({ id }: CharacterLocation): boolean => isInShare(id, share);
          return { characters: roster.characters.filter(isOwn), empty: roster.empty?.filter(isOwn), complete: false };
        },
        async afterBuilt(session, { files }, { id }, inputFiles) {
          filesRead.set(id, await inputFiles.digests());
          for (const savedBy of new Set(files.map(({ release }) => release))) {
            if (blenders.has(savedBy)) continue;
            // The Blender is chosen again here, because a file that crashed the first choice was opened by another
            // Blender.
            const { version, identity } = await session.blenders.choose(savedBy, []);
            blenders.set(savedBy, { savedBy, version, identity });
          }
        },
      }),
    );
    // An error that belongs to no character means that the run was stopped.
    if (!started || outcomes.findings.some(({ severity }) => severity === "error")) return;

    const { project } = started.session;
    const roster = started.roster.characters.map(({ id }) => id);
    const own = started.roster.characters.filter(({ id }) => isInShare(id, share));
    const characters = await finishedCharacters(started.session, own, outcomes, filesRead);
    if (characters.length < own.length) return;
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
      emptyFolders: started.roster.empty?.map(({ id }) => id),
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
  { project, publisher }: BuildSession,
  characters: readonly CharacterLocation[],
  outcomes: Outcomes,
  filesRead: ReadonlyMap<string, Digests>,
): Promise<ShardRecord["characters"]> {
  const entries = await publisher.entries();
  const finished: ShardRecord["characters"] = [];
  for (const character of characters) {
    const { ended, findings = [] } = outcomes.characters.get(character.id) ?? {};
    const entry = entries.get(character.id);
    const sources = await sourcesOf(project, character, filesRead.get(character.id));
    if (ended?.event === "failed") finished.push({ ended, findings, sources });
    else if (ended && entry) finished.push({ ended, findings, sources, entry });
  }
  return finished;
}

/** A digest of the settings that decide a character's bytes or findings. It has nothing that differs by machine. */
function settingsDigest(project: Project): string {
  const { spec, profile, strict, hashedNames, fbx, scripts, addons, defaults, baseline, events } = project;
  const tables = [[...baseline], events && [...events]];
  return digestOf([spec, profile, strict, hashedNames, fbx, scripts, addons, defaults, tables, project.codeDigest]);
}
