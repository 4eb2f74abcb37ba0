import { defineConfig } from "vitest/config";

const MINUTES = 60_000;
const project = (name: string, timeout: number) => ({
  test: { name, include: [`test/${name}/**/*.test.ts`], testTimeout: timeout, hookTimeout: timeout },
});

export default defineConfig({
  test: {
    maxWorkers: 2,
    projects: [
      project("unit", MINUTES / 2),
      project("blender", 3 * MINUTES),
      project("blender-long", 3 * MINUTES),
      project("slow", 15 * MINUTES),
      project("windows", 3 * MINUTES),
    ],
  },
});
