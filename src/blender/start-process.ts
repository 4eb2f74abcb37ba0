/**
 * Starts a child process, with the two packages that execa uses for it. Loading execa itself would delay the first
 * Blender by a tenth of a second, and every other part of a build waits for that Blender.
 */

import type { ChildProcess, spawn as nodeSpawn } from "node:child_process";
import { createRequire } from "node:module";
import { onExit } from "signal-exit";
import { messageOf } from "../diagnostics/failure.js";

export interface Ending {
  signal?: string;
  /** As in "exit status 1". */
  how: string;
}

export interface StartedProcess {
  /** Absent if the system refused the executable outright. */
  child?: ChildProcess;
  /** Resolves when the process is gone and its pipes have closed, or when it has failed to start. */
  ended: Promise<Ending>;
}

/** `variables` are added to this process's environment. The child is ended if this process ends first. */
export function startProcess(executable: string, args: string[], variables: Record<string, string>): StartedProcess {
  // Unlike Node's own function, this also starts a batch file on Windows. A build with nothing to do never loads it.
  const spawn: typeof nodeSpawn = createRequire(import.meta.url)("cross-spawn");
  let child: ChildProcess;
  try {
    child = spawn(executable, args, { env: { ...process.env, ...variables }, windowsHide: true });
  } catch (thrown) {
    return { ended: Promise.resolve({ how: messageOf(thrown) }) };
  }
  const release = onExit(() => void child.kill());
  const ended = new Promise<Ending>((resolve) => {
    child.on("error", ({ message }) => resolve({ how: message }));
    child.on("close", (status, signal) =>
      resolve(signal ? { signal, how: `signal ${signal}` } : { how: `exit status ${status}` }),
    );
  });
  return { child, ended: ended.finally(release) };
}
