import { expect, test, vi } from "vitest";
import { junitReporter } from "../../src/cli/junit-reporter.js";

test.each([
  ["warning", 0],
  ["error", 1],
] as const)("a %s of the run as a whole counts as %i failures", (severity, failures) => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const report = junitReporter();
  report({ event: "diagnostic", severity, code: "shared-cache", message: "It is down.", fix: "Start it." });
  report({ event: "finished", status: failures, ms: 1, blenderJobs: 0 });
  const [[xml]] = write.mock.calls;
  write.mockRestore();
  expect(xml).toContain(`failures="${failures}"`);
});
