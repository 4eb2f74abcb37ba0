import { resolve } from "node:path";
import { codeDigest } from "../../cache/code-digest.js";
import { digestOf } from "../../cache/digest.js";
import { build } from "../../commands/build.js";
import type { Project } from "../../config/project.js";
import { failure } from "../../diagnostics/failure.js";
import type { CharacterLocation, Roster } from "../../pipeline/sources/discovery/discover.js";
import type { BuildSession } from "../../session/build-session.js";
import { openLocalSession, type RunOptions } from "../../session/each-character.js";
import type { BuiltEvent } from "../../session/events.js";
import { type BuildResult, Tally } from "../../session/tally.js";
import { Outcomes } from "../report/outcomes.js";
import { type Costs, readCosts } from "./costs-file.js";
import { RECORD_VERSION, removeRecord, runId, type ShardRecord, writeRecord } from "./shard-record.js";
import { type Digests, sourcesOf } from "./shard-sources.js";
import { hashedShare, parseShare } from "./share.js";
import { splitRoster } from "./split.js";

/** What the build of a character read, and how long Blender worked on it. */
interface Effort {
  filesRead: Digests;
  blenderMs: number;
}

/** Builds one share of the characters, then records in `out` which shard of which run it holds. */
export async function buildShard(
  { shard, costs: costsFile }: { shard?: string; costs?: string },
  options: RunOptions,
): Promise<BuildResult> {
  const outcomes = new Outcomes();
  const tally = new Tally(outcomes.before(options.onEvent));
  const blenders = new Map<number, ShardRecord["blenders"][number]>();
  const efforts = new Map<string, Effort>();
  let costs: Costs | undefined;
  let started: { session: BuildSession; roster: Roster; split: number[]; own: CharacterLocation[] } | undefined;

  await tally.guard(async () => {
    if (shard === undefined)
      throw failure(
        "usage",
        "bad-shards",
        "--costs is for splitting a build, and no shard is given.",
        "Add --shard I/N.",
      );
    const share = parseShare(shard);
    // Remove an earlier run's record as soon as the folder is known, so that a broken config does not leave it there.
    if (options.out) await removeRecord(resolve(options.cwd ?? ".", options.out));
    await tally.include((onEvent) =>
      build({
        ...options,
        onEvent,
        async openSession(project, emit) {
          await removeRecord(project.outDir);
          if (costsFile !== undefined) costs = await readCosts(resolve(project.cwd, costsFile));
          // Generated code names every character, so only the merge writes it.
          return (options.openSession ?? openLocalSession)({ ...project, generated: {} }, emit);
        },
        select(session, roster) {
          const ids = roster.characters.map(({ id }) => id);
          const split = splitRoster(ids, share.count, costs);
          const own = roster.characters.filter((_, index) => split[index] === share.index);
          started = { session, roster, split, own };
          const empty = roster.empty?.filter(({ id }) => hashedShare(id, share.count) === share.index);
          return { characters: own, empty, complete: false };
        },
        async afterBuilt(session, { files }, { id }, { inputFiles, blenderMs }) {
          efforts.set(id, { filesRead: await inputFiles.digests(), blenderMs });
          for (const savedBy of new Set(files.flatMap(({ release }) => release ?? []))) {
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
    const { own, split } = started;
    const characters = await finishedCharacters(started.session, own, outcomes, efforts);
    if (characters.length < own.length) return;
    await writeRecord(project.outDir, {
      formatVersion: RECORD_VERSION,
      share,
      run: {
        id: runId(),
        roster,
        split,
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
  efforts: ReadonlyMap<string, Effort>,
): Promise<ShardRecord["characters"]> {
  const entries = await publisher.entries();
  const finished: ShardRecord["characters"] = [];
  for (const character of characters) {
    const { ended, findings = [] } = outcomes.characters.get(character.id) ?? {};
    const entry = entries.get(character.id);
    const effort = efforts.get(character.id);
    const sources = await sourcesOf(project, character, effort?.filesRead);
    if (ended?.event === "failed") finished.push({ ended, findings, sources });
    else if (ended && entry) finished.push({ ended, findings, sources, entry, blenderMs: fullCost(ended, effort) });
  }
  return finished;
}

/** Only a build that a cache did not help shows what a character costs. */
function fullCost({ changed, clips }: BuiltEvent, effort: Effort | undefined): number | undefined {
  return effort?.blenderMs && changed.model && changed.clips.length === clips ? Math.ceil(effort.blenderMs) : undefined;
}

/** A digest of the settings that decide a character's bytes or findings. It has nothing that differs by machine. */
function settingsDigest(project: Project): string {
  const { profile, skin, strict, hashedNames, fbx, scripts, addons, defaults, baseline, events } = project;
  const tables = [[...baseline], events && [...events]];
  return digestOf([
    project.defaultSpec,
    project.specs,
    profile,
    skin,
    strict,
    hashedNames,
    fbx,
    scripts,
    addons,
    defaults,
    project.controllers,
    project.dataShapes,
    tables,
    project.codeDigest,
  ]);
}
