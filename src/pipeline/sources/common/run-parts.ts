import type { Step } from "../../../cache/step.js";
import type { SourceTools } from "./source-request.js";

/** Runs one part's step. It drops the payload, so that the arrays of all the parts are not in memory at once. */
export type RunPart = <Meta>(step: Step<Meta>) => Promise<{ meta: Meta; digest: string }>;

/** Shows work that runs `total` steps as one long step, whose progress is the number of them that are done. */
export function inParts<Result>(
  { cache, longStep }: SourceTools,
  name: string,
  total: number,
  work: (run: RunPart) => Promise<Result>,
): Promise<Result> {
  let done = 0;
  return longStep(name, (report) =>
    work(async (step) => {
      const { meta, digest } = await cache.run(step);
      if (++done < total && cache.wasMade(step)) report(done, total);
      return { meta, digest };
    }),
  );
}
