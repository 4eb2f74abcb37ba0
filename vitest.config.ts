import { defineConfig } from "vitest/config";

const MINUTES = 60_000;
const ONE_BLENDER = { env: { CLIPWRIGHT_TEST_CORES: "1" } };

const project = (name: string, timeout: number, more = {}) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    setupFiles: ["test/support/each-file.ts"],
    isolate: false,
    testTimeout: timeout,
    hookTimeout: timeout,
    ...more,
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project("unit", MINUTES / 2),
      // These replace modules, so each file needs a process of its own.
      project("mocked", MINUTES / 2, { isolate: true }),
      project("blender", 3 * MINUTES),
      project("blender-long", 3 * MINUTES, ONE_BLENDER),
      project("slow", 15 * MINUTES, ONE_BLENDER),
      project("windows", 3 * MINUTES),
    ],
  },
});
