import { rename } from "node:fs/promises";
import { setTimeout } from "node:timers/promises";
import { systemCode } from "../diagnostics/failure.js";

const BRIEFLY_LOCKED = ["EPERM", "EBUSY", "EACCES"];
const PAUSES_MS = [10, 20, 40, 80, 160, 320, 640, 1280];

/** On Windows a virus scanner, or a game that is reading, holds a file for a moment. */
export async function renameWithRetries(from: string, to: string, attempt = rename): Promise<void> {
  for (const pause of PAUSES_MS) {
    try {
      return await attempt(from, to);
    } catch (thrown) {
      if (!BRIEFLY_LOCKED.includes(systemCode(thrown) ?? "")) throw thrown;
      await setTimeout(pause);
    }
  }
  await attempt(from, to);
}
