import { vi } from "vitest";

/** For a file of slow tests whose results could depend on which Blender gets a job, or on which ends first. */
export function useTwoBlenders(): void {
  vi.stubEnv("CLIPWRIGHT_TEST_CORES", "2");
}
