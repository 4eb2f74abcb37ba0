import type { FailedDriver, InvalidDriver } from "../../../blender/jobs.js";

/** Picks the failed drivers that are worth a finding. A driver that only changes the viewport cannot change a clip. */
export function failedDrivers(invalid: readonly InvalidDriver[]): FailedDriver[] {
  return invalid
    .filter(({ isCosmetic }) => !isCosmetic)
    .map(({ ownerName, path, expression, needsPython, onlyShows }) => ({
      label: `${ownerName}: ${path}`,
      expression,
      needsPython,
      onlyShows,
    }));
}
