import picocolors from "picocolors";

/**
 * Whether colour codes may be written to a stream. By default, picocolors writes them even to files on Windows and in
 * CI.
 */
export function takesColor(stream: { isTTY?: boolean }, env: NodeJS.ProcessEnv = process.env): boolean {
  if (env.NO_COLOR) return false;
  if (env.FORCE_COLOR) return !["0", "false"].includes(env.FORCE_COLOR);
  return stream.isTTY === true && env.TERM !== "dumb";
}

/** The colours for standard output. */
export const colors = picocolors.createColors(takesColor(process.stdout));
