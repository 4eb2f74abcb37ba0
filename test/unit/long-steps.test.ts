import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { barText } from "../../src/cli/screen.js";
import { trackProgress } from "../../src/concurrency/progress.js";
import { runSliced, type Sliced } from "../../src/concurrency/slices.js";

function* endless(): Sliced<never> {
  for (let done = 0; ; done++) yield [done, Number.MAX_SAFE_INTEGER];
}

function* counting(total: number): Sliced<number> {
  for (let done = 0; done < total; done++) yield [done, total];
  return total;
}

test("a long computation reports, lets a timer cancel it, and makes way for the next", async () => {
  const controller = new AbortController();
  const report = () => void setTimeout(() => controller.abort(new Error("A new save.")));
  const [long, next] = [runSliced(endless(), { signal: controller.signal, report }), runSliced(counting(3))];
  await expect(long).rejects.toThrow("A new save.");
  expect(await next).toBe(3);
});

test("of two long steps the older is shown, and a step that never reports is not", async () => {
  const states: unknown[] = [];
  const { progress, longStep } = trackProgress((state) => states.push(state));
  await longStep("quiet", async () => {});
  await longStep("older", async (report) => {
    report(1, 4);
    await longStep("newer", async (other) => other(5, 9));
    progress(1, 2);
  });
  const step = { name: "older", done: 1, total: 4 };
  expect(states).toEqual([
    ...Array(3).fill({ done: 0, total: 0, step }),
    { done: 1, total: 2, step },
    { done: 1, total: 2 },
  ]);
});

test.each([
  [0, 0, undefined, 0, "reading"],
  [0, 0, { name: "playing a clip: Take", done: 2500, total: 10_000 }, 6, "playing a clip: Take, 25%"],
  [4, 8, { name: "reducing keys: Take", done: 1, total: 3 }, 12, "4 of 8 clips, reducing keys: Take, 33%"],
])("the bar at %i of %i clips", (done, total, step, filled, words) => {
  expect(stripVTControlCharacters(barText("hero", { done, total, step }))).toBe(
    `${"━".repeat(filled).padEnd(24, "─")}  hero  ${words}`,
  );
});
