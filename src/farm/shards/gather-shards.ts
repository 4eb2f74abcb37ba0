import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { releaseOf } from "../../blender/blend-header.js";
import { diskSpelling } from "../../config/disk-spelling.js";
import { isInside } from "../../config/paths.js";
import type { Project } from "../../config/project.js";
import { type Diagnostic, error } from "../../diagnostics/diagnostic.js";
import { failure, throwIfErrors } from "../../diagnostics/failure.js";
import { list, quoted } from "../../diagnostics/wording.js";
import { filesOf, PACKS_FOLDER } from "../../format/manifest.js";
import { groupBy } from "../../math/group-by.js";
import { OutputFolder } from "../../output/publish/output-folder.js";
import { foldersFor } from "../../pipeline/sources/discovery/wildcards.js";
import { RECORD_NAME, readRecord, runId, type ShardRecord } from "./shard-record.js";
import { shareText } from "./share.js";
import { splitRoster } from "./split.js";

export interface Shard extends ShardRecord {
  /** The shard's folder, as the user gave it. */
  name: string;
  output: OutputFolder;
}

const ONE_RUN = "Build every shard from the same files, with the same flags, costs, Clipwright and Blender.";
const AGAIN = "Build that shard again, and copy its folder whole.";

/** Returns all shards of one run, in order, with their files verified. A missing, odd or damaged shard is refused. */
export async function gatherShards(project: Project, names: readonly string[]): Promise<Shard[]> {
  if (names.length === 0) throw failure("usage", "bad-shards", "No shards were given.", "Name each shard's folder.");
  const folders = names.flatMap((name) => foldersFor(project.cwd, name));
  const opened = await Promise.all(folders.map((name) => openShard(project, name)));
  const shards = opened.filter((item) => "share" in item).sort((a, b) => a.share.index - b.share.index);
  const mismatches = [...ofOtherRuns(shards), ...onOtherBlenders(shards)];
  throwIfErrors("usage", [
    ...opened.filter((item) => "severity" in item),
    // Missing or doubled shards are looked for only if all shards are from the same run.
    ...(mismatches.length > 0 ? mismatches : missingOrDoubled(shards)),
  ]);
  const damage: Diagnostic[] = [];
  for (const shard of shards) damage.push(...(await damageTo(shard)));
  throwIfErrors("usage", damage);
  return shards;
}

async function openShard({ cwd, outDir }: Project, name: string): Promise<Shard | Diagnostic> {
  const folder = diskSpelling(resolve(cwd, name));
  if (folder === outDir)
    return refusal(`${name} is both a shard and the folder to merge into.`, "Give another folder to --out.");
  if (!existsSync(folder)) return refusal(`${name} does not exist.`, "Name the folder that each shard was built into.");
  const record = await readRecord(folder);
  if (record === "absent")
    return refusal(`${name} has no ${RECORD_NAME}: its build did not finish, or had no --shard.`, AGAIN);
  if (record === "unreadable")
    return refusal(`${join(name, RECORD_NAME)} is damaged, or from another version of Clipwright.`, AGAIN);
  const id = runId();
  if (id !== undefined && record.run.id !== id)
    return refusal(`${name} is not of the run "${id}": it has ${idText(record)}.`, AGAIN);
  return { ...record, name, output: new OutputFolder(folder) };
}

/** Each shard is compared with the run that most shards belong to, so that the message names the odd shard. */
function ofOtherRuns(shards: readonly Shard[]): Diagnostic[] {
  const runs = groupBy(shards, ({ share, run }) => JSON.stringify([share.count, run]));
  const [usual, ...others] = [...runs.values()].sort((a, b) => b.length - a.length);
  return others.flat().map((shard) => {
    const how = list(differences(shard, usual[0]));
    return refusal(`${label(shard)} is not of the same run as ${label(usual[0])}: it has ${how}.`, ONE_RUN);
  });
}

function* differences({ share, run }: Shard, usual: Shard): Iterable<string> {
  if (run.id !== usual.run.id) yield idText({ run });
  if (share.count !== usual.share.count) yield "another number of shards";
  const [own, theirs] = [new Set(run.roster), new Set(usual.run.roster)];
  const [extra, lacking] = [run.roster.filter((id) => !theirs.has(id)), usual.run.roster.filter((id) => !own.has(id))];
  if (extra.length > 0) yield `a roster with ${list(quoted(extra))}`;
  if (lacking.length > 0) yield `a roster without ${list(quoted(lacking))}`;
  const isAlike = share.count === usual.share.count && extra.length + lacking.length === 0;
  if (isAlike && String(run.split) !== String(usual.run.split)) yield "a split that was made from other costs";
  if (run.complete !== usual.run.complete) yield "other paths on its command line";
  if (run.settings !== usual.run.settings) yield "other settings";
  if (run.code !== usual.run.code) yield "another version of Clipwright";
}

/**
 * A project may use several Blenders, and each file goes to the first Blender that is new enough. So two shards
 * disagree only if one shard's Blender would have taken a file that the other shard gave to a different Blender.
 */
function onOtherBlenders(shards: readonly Shard[]): Diagnostic[] {
  const uses = shards.flatMap((shard) => shard.blenders.map((blender) => ({ shard, ...blender })));
  type Use = (typeof uses)[number];
  const wouldTake = (a: Use, b: Use): boolean =>
    a.savedBy === b.savedBy || (a.savedBy < b.savedBy && b.savedBy <= releaseOf(a.version));
  const clash = (a: Use, b: Use): boolean =>
    a.shard !== b.shard && a.identity !== b.identity && (wouldTake(a, b) || wouldTake(b, a));
  const users = (use: Use): number => uses.filter(({ identity }) => identity === use.identity).length;

  const refusals = new Map<Shard, Diagnostic>();
  for (const use of uses.toReversed()) {
    const other = uses.find((item) => clash(use, item) && !refusals.has(item.shard) && users(item) >= users(use));
    if (!other) continue;
    const message = `${label(use.shard)} used Blender ${use.identity}, where ${label(other.shard)} used ${other.identity}.`;
    refusals.set(use.shard, refusal(message, ONE_RUN));
  }
  return [...refusals.values()].reverse();
}

function missingOrDoubled(shards: readonly Shard[]): Diagnostic[] {
  const count = shards[0]?.share.count ?? 0;
  const places = Array.from({ length: count }, (_, index) => ({
    text: shareText({ index: index + 1, count }),
    names: shards.filter(({ share }) => share.index === index + 1).map(({ name }) => name),
  }));
  const missing = places.filter(({ names }) => names.length === 0).map(({ text }) => text);
  const subject = missing.length === 1 ? `Shard ${missing[0]} is` : `Shards ${list(missing, 50)} are`;
  return [
    ...(missing.length > 0 ? [refusal(`${subject} missing.`, "Build every shard, and name all their folders.")] : []),
    ...places
      .filter(({ names }) => names.length > 1)
      .map(({ text, names }) => refusal(`Shard ${text} is given more than once: ${list(names)}.`, "Name only one.")),
  ];
}

async function damageTo(shard: Shard): Promise<Diagnostic[]> {
  const { run, share, characters, output } = shard;
  const ids = characters.map(({ ended }) => ended.character);
  const split = run.split ?? splitRoster(run.roster, share.count);
  const isWhole = run.roster.every((_, index) => split[index] <= share.count);
  if (!isWhole || JSON.stringify(ids) !== JSON.stringify(run.roster.filter((_, index) => split[index] === share.index)))
    return [refusal(`${label(shard)} does not hold its share of the characters.`, AGAIN)];
  const damaged: string[] = [];
  for (const character of characters) {
    if (!("entry" in character)) continue;
    for (const file of filesOf(character.entry)) {
      const folder = Object.values(character.entry.packs ?? {}).includes(file)
        ? PACKS_FOLDER
        : character.ended.character;
      const isOwn = isInside(join(output.out, folder), resolve(output.out, file.path));
      if (!isOwn || (await output.read(file))?.length !== file.bytes) damaged.push(file.path);
    }
  }
  if (damaged.length === 0) return [];
  return [refusal(`${label(shard)} has files that are missing, or not as it built them: ${list(damaged)}.`, AGAIN)];
}

function idText({ run }: Pick<ShardRecord, "run">): string {
  return run.id === undefined ? "no run id" : `the run id "${run.id}"`;
}

export function label({ name, share }: Shard): string {
  return `${name} (shard ${shareText(share)})`;
}

function refusal(message: string, fix: string): Diagnostic {
  return error("bad-shards", message, fix);
}
