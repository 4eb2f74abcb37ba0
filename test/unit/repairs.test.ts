import { expect, onTestFinished, test, vi } from "vitest";
import { Repairs } from "../../src/commands/watch/repairs.js";

function fought() {
  vi.useFakeTimers({ toFake: ["performance"] });
  onTestFinished(() => void vi.useRealTimers());
  const onPause = vi.fn();
  const repairs = new Repairs(onPause);
  return { repairs, onPause, answers: Array.from({ length: 7 }, () => repairs.isDue("hero", "theirs")) };
}

test("the same change is undone five times, and then left with one warning while others are still undone", () => {
  const { repairs, onPause, answers } = fought();
  expect(answers).toEqual([true, true, true, true, true, false, false]);
  expect(onPause).toHaveBeenCalledOnce();
  expect([repairs.isDue("hero", "another"), repairs.isDue("orc", "theirs")]).toEqual([true, true]);
});

test("the pause ends after 30 s", () => {
  const { repairs } = fought();
  vi.advanceTimersByTime(29_000);
  expect(repairs.isDue("hero", "theirs")).toBe(false);
  vi.advanceTimersByTime(2000);
  expect(repairs.isDue("hero", "theirs")).toBe(true);
});

test("the pause ends at a save", () => {
  const { repairs } = fought();
  repairs.forget("hero");
  expect(repairs.isDue("hero", "theirs")).toBe(true);
});
