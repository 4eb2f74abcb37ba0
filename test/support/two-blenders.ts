/** For a file of slow tests whose results could depend on which Blender gets a job, or on which ends first. */
export function useTwoBlenders(): void {
  process.env.CLIPWRIGHT_TEST_CORES = "2";
}
