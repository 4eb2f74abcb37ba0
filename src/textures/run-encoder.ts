/**
 * Converts each image in a process of its own. So a watch still hears a save, and the encoder's memory is given back.
 * A cancelled attempt leaves its encoders running for the next one. Otherwise frequent saves would never let one end.
 */

import { fork } from "node:child_process";
import { availableParallelism } from "node:os";
import pLimit from "p-limit";
import { onExit } from "signal-exit";
import type { Report } from "../concurrency/progress.js";
import type { Oversight } from "../concurrency/slices.js";
import { inPackage } from "../package/in-package.js";
import type { EncoderReply, EncoderResult, EncoderTask } from "./encoder-process.js";

const PROCESS_FILE = inPackage("dist/textures/encoder-process.js");
// Each may take most of a gigabyte, and Blender needs cores too.
const AT_ONCE = Math.min(4, Math.ceil(availableParallelism() / 2));

const inTurn = pLimit(AT_ONCE);
const encoders = new Map<string, Encoder>();

/** `key` stands for all of the task. */
export function runEncoder(key: string, task: EncoderTask, oversight: Oversight): Promise<EncoderResult> {
  return inTurn(async () => {
    oversight.signal?.throwIfAborted();
    const encoder = encoders.get(key) ?? start(key, task);
    const result = await encoder.wait(oversight);
    encoders.delete(key);
    return result;
  });
}

function start(key: string, task: EncoderTask): Encoder {
  for (const [oldKey, old] of encoders) {
    if (encoders.size < AT_ONCE || old.isWanted) continue;
    old.end();
    encoders.delete(oldKey);
  }
  const encoder = new Encoder(task);
  encoders.set(key, encoder);
  return encoder;
}

class Encoder {
  readonly #child = fork(PROCESS_FILE, {
    execArgv: [],
    serialization: "advanced",
    stdio: ["ignore", "ignore", "ignore", "ipc"],
  });
  readonly #release = onExit(() => this.end());
  readonly #waiting = new Set<{ report?: Report }>();
  readonly #result: Promise<EncoderResult>;

  constructor(task: EncoderTask) {
    this.#result = new Promise<EncoderResult>((resolve) => {
      this.#child.on("message", (reply: EncoderReply) => {
        if (reply.kind !== "progress") return resolve(reply);
        for (const { report } of this.#waiting) report?.(reply.done, reply.total);
      });
      this.#child.on("error", ({ message }) => resolve({ kind: "broken", reason: message }));
      this.#child.on("exit", (status, signal) =>
        resolve({ kind: "broken", reason: `it ended with ${signal ? `signal ${signal}` : `exit status ${status}`}` }),
      );
      this.#child.send(task);
    }).finally(() => this.end());
  }

  get isWanted(): boolean {
    return this.#waiting.size > 0;
  }

  async wait({ signal, report }: Oversight): Promise<EncoderResult> {
    const waiter = { report };
    let cancel = (): void => {};
    this.#waiting.add(waiter);
    this.#keepNodeAlive();
    report?.(0, 1);
    try {
      return await new Promise((resolve, reject) => {
        cancel = () => reject(signal?.reason);
        signal?.addEventListener("abort", cancel);
        void this.#result.then(resolve);
      });
    } finally {
      signal?.removeEventListener("abort", cancel);
      this.#waiting.delete(waiter);
      this.#keepNodeAlive();
    }
  }

  end(): void {
    this.#child.kill("SIGKILL");
    this.#release();
  }

  /** Only while something waits for the result. */
  #keepNodeAlive(): void {
    for (const handle of [this.#child, this.#child.channel]) handle?.[this.isWanted ? "ref" : "unref"]();
  }
}
