import { defineConfig } from "vitest/config";

const MINUTES = 60_000;
const ONE_BLENDER = { CLIPWRIGHT_TEST_CORES: "1" };

const project = (name: string, timeout: number, env = {}) => ({
  test: {
    name,
    include: [`test/${name}/**/*.test.ts`],
    setupFiles: ["test/support/cores.mjs"],
    env,
    testTimeout: timeout,
    hookTimeout: timeout,
  },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project("unit", MINUTES / 2),
      project("blender", 3 * MINUTES),
      project("blender-long", 3 * MINUTES, ONE_BLENDER),
      project("slow", 15 * MINUTES, ONE_BLENDER),
      project("windows", 3 * MINUTES),
    ],
  },
});
