import { build as plainBuild } from "../commands/build.js";
import type { RunOptions } from "../session/each-character.js";
import type { BuildResult } from "../session/tally.js";
import type { ReportOptions } from "./report/with-report.js";

export interface BuildOptions extends RunOptions, ReportOptions {
  /** As in `"2/5"`: build only that share of the characters, for `merge` to join with the others. */
  shard?: string;
  /** With `shard`: the file of costs that the last `merge` wrote, by which the shares are made even. */
  costs?: string;
  /** The URL of the Redis server through which the work is handed to workers. */
  queue?: string;
}

/** Builds characters and publishes them. Failures come back in the result, and are not thrown. */
export async function build({
  shard,
  costs,
  queue,
  report,
  previous,
  ...options
}: BuildOptions = {}): Promise<BuildResult> {
  // The farm's code is loaded only when it is needed, so that it does not slow the start of a plain build.
  if (queue !== undefined) {
    options.openSession = async (project, emit) =>
      (await import("./queue/open-queue.js")).openQueue(queue, project, emit, options.jobs);
  }
  const run = async (own: RunOptions): Promise<BuildResult> =>
    shard === undefined && costs === undefined
      ? plainBuild(own)
      : (await import("./shards/build-shard.js")).buildShard({ shard, costs }, own);
  if (report === undefined && previous === undefined) return run(options);
  const { withReport } = await import("./report/with-report.js");
  return withReport({ ...options, report, previous }, ({ onEvent, beforeChanges }) =>
    run({ ...options, onEvent, beforeChanges }),
  );
}
