import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { replaceFile } from "../../cache/rename.js";
import { isInsideOnDisk } from "../../config/disk-spelling.js";
import { failure, writeFailure } from "../../diagnostics/failure.js";
import { assertOurs } from "../../output/publish/ownership.js";
import type { RunOptions } from "../../session/each-character.js";
import { type BuildResult, Tally } from "../../session/tally.js";
import { type Comparison, compare, compareWithGiven, discard, setAside } from "./comparison.js";
import { Outcomes } from "./outcomes.js";
import { characterReport, REPORT_VERSION, type Report, type ShardReport } from "./report.js";
import { reportMarkdown } from "./report-markdown.js";

export interface ReportOptions {
  /** A folder to write `report.json` and `report.md` to. */
  report?: string;
  /** The output folder that the report compares with. Default: what `out` held before the run. */
  previous?: string;
}

/** The callbacks through which a run gives the report its facts. @internal */
export interface ReportHooks extends Pick<RunOptions, "onEvent" | "beforeChanges"> {
  onShards?(shards: ShardReport[]): void;
}

/** `mark` matches an earlier report, and not someone else's file of the same name. */
const FILES: Record<string, { mark: RegExp; textOf(report: Report): string }> = {
  "report.md": { mark: /^\W*# Clipwright: .*\s+Exit status \d/, textOf: reportMarkdown },
  "report.json": {
    mark: /^\W*"formatVersion":\s*\d+,\s*"status":\s*\d,\s*"startedAt":/,
    textOf: (report) => `${JSON.stringify(report, null, 2)}\n`,
  },
};
const SET_ASIDE = ".clipwright-previous";

/** Does a run, and writes its report however it ends. @internal */
export async function withReport(
  { cwd = ".", report, previous, onEvent }: ReportOptions & Pick<RunOptions, "cwd" | "onEvent">,
  run: (hooks: ReportHooks) => Promise<BuildResult>,
): Promise<BuildResult> {
  const startedAt = new Date().toISOString();
  const outcomes = new Outcomes();
  const tally = new Tally(outcomes.before(onEvent));

  await tally.guard(async () => {
    if (!report)
      throw failure(
        "usage",
        "bad-config",
        "--previous needs a report, and no folder is given for one.",
        "Add --report DIR.",
      );
    const folder = resolve(cwd, report);
    const aside = join(folder, SET_ASIDE);
    const writing = (work: Promise<unknown>) =>
      work.catch((thrown) => {
        throw writeFailure(thrown, folder);
      });
    let shards: ShardReport[] | undefined;
    let misplaced = false;
    let comparing = async (): Promise<Comparison> => ({ changes: [], notCompared: ["The run did not get that far."] });

    const beforeChanges: ReportHooks["beforeChanges"] = async ({ outDir }, only) => {
      misplaced = isInsideOnDisk(outDir, folder);
      if (misplaced) {
        const message = `The report's folder, ${report}, is inside the output, which holds only what a game loads.`;
        throw failure("usage", "bad-config", message, "Give another folder to --report.");
      }
      const given = previous === undefined ? outDir : resolve(cwd, previous);
      const isOut = isInsideOnDisk(given, outDir) && isInsideOnDisk(outDir, given);
      if (isOut) await writing(setAside(outDir, aside, only));
      comparing = () => (isOut ? compare(aside, outDir, only) : compareWithGiven(given, outDir, only));
    };

    for (const [name, { mark }] of Object.entries(FILES)) await assertOurs(join(folder, name), mark, "--report");
    // Remove the last run's report first. If this run is killed, the old report must not be mistaken for a new one.
    await writing(Promise.all(Object.keys(FILES).map((name) => rm(join(folder, name), { force: true }))));
    await tally.include((onEvent) => run({ onEvent, beforeChanges, onShards: (all) => (shards = all) }));
    const content: Report = {
      formatVersion: REPORT_VERSION,
      status: tally.result.status,
      startedAt,
      ms: tally.ms,
      blenderJobs: tally.blenderJobs,
      shards,
      findings: outcomes.findings,
      characters: [...outcomes.characters].map(([id, outcome]) => characterReport(id, outcome)),
      ...(await comparing()),
    };
    await writing(discard(aside));
    if (misplaced) return;
    for (const [name, { textOf }] of Object.entries(FILES)) await replaceFile(join(folder, name), textOf(content));
  });
  return tally.finish();
}
