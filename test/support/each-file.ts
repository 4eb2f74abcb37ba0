// A process runs one test file after another, so that it loads and warms up the product only once.
import { afterAll, vi } from "vitest";
import "./cores.mjs";

afterAll(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
  vi.useRealTimers();
});
