import { setImmediate } from "node:timers/promises";
import { expect, test } from "vitest";
import type { Step } from "../../src/cache/step.js";
import { Digested } from "../../src/cache/step-inputs.js";
import type { Skeleton } from "../../src/clip/skeleton.js";
import type { Stretch } from "../../src/passes/find-stretch.js";
import { EarlyReductions } from "../../src/pipeline/bundle/early-reductions.js";

const skeletonOf = (stretches: Stretch[]) =>
  new Digested<Skeleton>({ joints: [], carriers: [...new Set(stretches.flatMap(({ stretched }) => stretched))] });

/** Each clip stretches one node. Gives how many reductions ran before and after the last clip, and their results. */
async function reduceAll(nodes: number[]) {
  const early = new EarlyReductions<string>();
  let runs = 0;
  const reduction = (clip: number, skeleton: Digested<Skeleton>): Step<string> => ({
    kind: "reduced keys",
    inputs: { clip, skeleton },
    async make() {
      runs++;
      return { meta: `${clip} on ${skeleton.value.carriers}` };
    },
  });
  const stretches = nodes.map((node): Stretch => ({ stretched: [node], sheared: [], unnestable: [] }));
  for (const [clip, stretch] of stretches.entries()) {
    early.noteStretch(stretch);
    early.offer(skeletonOf, (skeleton) => reduction(clip, skeleton));
    await setImmediate();
  }
  early.stop();
  const before = runs;
  const steps = nodes.map((_, clip) => early.reusing(reduction(clip, skeletonOf(stretches))));
  const results = await Promise.all(steps.map(async (step) => (await step.make("key")).meta));
  return { before, after: runs - before, results };
}

test.each([
  ["a few clips wait for the skeleton", [1, 1, 1], 0, 3, "1"],
  ["once the skeleton settles, each clip is reduced early and only once", [1, 2, 1, 1, 2, 1, 1, 1], 8, 0, "1,2"],
  ["if the last clip changes the skeleton, no early result is used", [1, 1, 1, 1, 1, 1, 1, 2], 7, 8, "1,2"],
])("%s", async (_, nodes, before, after, skeleton) => {
  expect(await reduceAll(nodes)).toEqual({ before, after, results: nodes.map((_, clip) => `${clip} on ${skeleton}`) });
});
