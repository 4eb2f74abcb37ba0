import { join, resolve } from "node:path";
import { Store } from "../cache/store.js";
import { loadProject, type Project, type ProjectOptions } from "../config/project.js";
import { type Diagnostic, sortDiagnostics } from "../diagnostics/diagnostic.js";
import type { ClipwrightError } from "../diagnostics/failure.js";
import { compareText } from "../diagnostics/wording.js";
import { GeneratedCode } from "../output/generated-code/generated-code.js";
import { Publisher } from "../output/publish/publisher.js";
import { isAboutGap, unreachable } from "../pipeline/sources/discovery/gaps.js";
import { emitFindings, type FailedEvent, type Listener } from "../session/events.js";
import { keepFindings } from "../session/last-findings.js";
import { type BuildResult, Tally } from "../session/tally.js";
import { type ReportHooks, type ReportOptions, withReport } from "./report/with-report.js";
import { checkFreshness } from "./shards/check-freshness.js";
import { costsAfter, readCosts, writeCosts } from "./shards/costs-file.js";
import { gatherShards, type Shard } from "./shards/gather-shards.js";
import { shareText } from "./shards/share.js";

export interface MergeOptions extends Pick<ProjectOptions, "cwd" | "config" | "out" | "cacheDir">, ReportOptions {
  /** The output folder of each shard, in any order. */
  shards: readonly string[];
  /** A file to bring up to date with what each character cost, for the shards of the next run. */
  costs?: string;
  onEvent?: Listener;
}

/** Joins the shards of one run, and leaves `out` as one build of all the characters would. It needs no Blender. */
export function merge(options: MergeOptions): Promise<BuildResult> {
  const run = async ({ onEvent, beforeChanges, onShards }: ReportHooks): Promise<BuildResult> => {
    const tally = new Tally(onEvent);
    await tally.guard(async () => {
      const project = await loadProject(options);
      const shards = await gatherShards(project, options.shards);
      emitFindings(tally.emit, await checkFreshness(project, shards));
      const costsPath = options.costs === undefined ? undefined : resolve(project.cwd, options.costs);
      const earlierCosts = costsPath && (await readCosts(costsPath));
      const { roster, complete } = shards[0].run;
      onShards?.(shards.map(({ share, status, ms }) => ({ shard: shareText(share), status, ms })));
      await beforeChanges?.(project, complete ? undefined : roster);
      await publishShards(project, shards, tally);
      if (earlierCosts) await writeCosts(costsPath, costsAfter(earlierCosts, shards));
    });
    return tally.finish();
  };
  return options.report === undefined && options.previous === undefined ? run(options) : withReport(options, run);
}

/** Publishes the shards' output, and emits their events again as if the characters had been built into `out`. */
async function publishShards(project: Project, shards: readonly Shard[], tally: Tally): Promise<void> {
  const { emit } = tally;
  const { roster, complete } = shards[0].run;
  const characters = shards
    .flatMap(({ characters, output: from }) => characters.map((item) => ({ ...item, from, id: item.ended.character })))
    .sort((a, b) => compareText(a.id, b.id));

  const publisher = new Publisher(project.outDir, project.hashedNames);
  const before = await publisher.entries();
  await publisher.recover();
  const emptied = [...new Set(shards.flatMap(({ emptyFolders = [] }) => emptyFolders))].filter((id) => before.has(id));
  // As in a build, nothing is removed while any source is out of reach.
  const hasGaps = emptied.length > 0 || characters.some(({ findings }) => findings.some(isAboutGap));
  const removed = complete && roster.length > 0 && !hasGaps ? await publisher.keepOnly(roster) : [];
  for (const character of removed) emit({ event: "removed", character });
  emit({ event: "started", characters: [...roster, ...emptied].sort(compareText) });
  const blocked = await publisher.copyAll(
    characters.filter((item) => "entry" in item),
    [...characters.filter(({ ended }) => ended.event === "failed").map(({ id }) => id), ...emptied],
  );

  const [after, store] = [await publisher.entries(), new Store(project.cacheDir)];
  emitFindings(emit, sortDiagnostics(shards.flatMap(({ findings }) => findings)));
  const outcomes = [
    ...characters.map(({ id, ended, findings }) => {
      const cause = blocked.get(id);
      return cause ? failedHere(id, cause, findings) : { id, ended, findings, fault: "content" as const };
    }),
    ...emptied.map((id) =>
      failedHere(id, unreachable(project.root, [{ path: join(project.charactersDir, id), cause: "empty" }])),
    ),
  ];
  for (const { id, ended, findings, fault } of outcomes) {
    await keepFindings(store, id, after.get(id), findings);
    emitFindings(emit, findings);
    const differs = (file: "bundle" | "data"): boolean =>
      before.get(id)?.[file].sha256 !== after.get(id)?.[file].sha256;
    if (ended.event === "failed") emit({ ...ended, stale: after.has(id) });
    else emit({ ...ended, changed: { ...ended.changed, bundle: differs("bundle"), data: differs("data") } });
    tally.count(id, ended.event === "failed" ? fault : undefined);
  }
  tally.blenderJobs = shards.reduce((sum, { blenderJobs }) => sum + blenderJobs, 0);
  await new GeneratedCode(project.generated, publisher).update();
}

/** The outcome of a character that fails during the merge itself. */
function failedHere(id: string, { fault, diagnostics }: ClipwrightError, earlier: readonly Diagnostic[] = []) {
  const ended: FailedEvent = { event: "failed", character: id, stale: false, ms: 0 };
  const findings = sortDiagnostics([...earlier, ...diagnostics.map((item) => ({ ...item, character: id }))]);
  return { id, ended, findings, fault };
}
