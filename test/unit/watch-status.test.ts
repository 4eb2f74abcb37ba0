import { expect, test } from "vitest";
import { watchReporter } from "../../src/cli/watch-reporter.js";
import { error, warning } from "../../src/diagnostics/diagnostic.js";
import { StatusTracker } from "../../src/preview/server/status-tracker.js";

test("a watch with no characters says where they go", () => {
  const lines: string[] = [];
  const report = watchReporter({ print: (text) => lines.push(text), progress: () => {} });
  report({ event: "started", characters: ["hero"] });
  expect(lines).toEqual([]);
  report({ event: "started", characters: [] });
  expect(lines).toEqual([expect.stringContaining("Save a .blend file in the characters folder")]);
});

test("a warning about the machine is no problem of the preview's, and hides none", () => {
  const tracker = new StatusTracker();
  tracker.take({ event: "diagnostic", ...error("bad-config", "It is broken.", "Mend it.") });
  tracker.take({ event: "diagnostic", ...warning("shared-cache", "It is out of reach.", "Connect to it.") });
  expect(tracker.status.problems).toMatchObject([{ code: "bad-config" }]);
});
