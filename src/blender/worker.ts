import type { ChildProcess } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, mkdirSync, realpathSync } from "node:fs";
import { rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { delimiter, dirname, join } from "node:path";
import type { Oversight } from "../concurrency/slices.js";
import { ClipwrightError } from "../diagnostics/failure.js";
import { inPackage } from "../package/in-package.js";
import type { FbxJob } from "./fbx-job.js";
import type { Delivery, Greeting, Job } from "./jobs.js";
import { type Message, MessageReader } from "./message-reader.js";
import { type StartedProcess, startProcess } from "./start-process.js";
import { WorkerFiles } from "./worker-files.js";

export const SCRIPTS_DIR = inPackage("blender-scripts");

export interface WorkerOptions {
  scripts: boolean;
  addons: readonly string[];
  timeoutSeconds: number;
}

/** A worker that ended, or was ended, before it answered. */
export class WorkerLost extends Error {
  constructor(
    readonly reason: "timeout" | "killed" | "crashed",
    /** How the process ended, as in "signal SIGSEGV". */
    readonly how: string,
    readonly lastLines: string,
  ) {
    super(`Blender ended: ${how}`);
  }
}

const LOG_BYTES = 4096;
const START_SECONDS = 120;
const QUIT_MS = 2000;
// A cancelled job gets about as long to stop as it takes to replace its worker.
const CANCEL_MS = 2000;
const OUTSIDE_SIGNALS = ["SIGKILL", "SIGTERM", "SIGINT", "SIGHUP"];
// Lines that every run prints, which say nothing about a failure.
const ROUTINE_LINE = /^\s*$|^Blender (quit|\d)|Read blend|scripts disabled for/;

/** One headless Blender, which takes one job at a time. */
export class Worker {
  readonly greeting: Promise<Greeting>;
  /** Settles when the process is gone. */
  readonly ended: Promise<void>;
  alive = true;
  readonly #process?: ChildProcess;
  readonly #timeoutSeconds: number;
  /** These folders are removed when the process ends, however it ends. */
  readonly #scratchFolders: string[];
  #files?: WorkerFiles;
  #log = Buffer.alloc(0);
  #waiting?: { hear(message: Message): void; reject(lost: WorkerLost): void };

  static start(executable: string, options: WorkerOptions): Worker {
    const flags = ["--background", "--factory-startup", "--disable-crash-handler", "-noaudio", "--threads", "1"];
    const script = ["--python-exit-code", "1", "--python", join(SCRIPTS_DIR, "worker.py"), "--", ...options.addons];
    const autoexec = options.scripts ? "--enable-autoexec" : "--disable-autoexec";
    const userFolder = join(tmpdir(), `clipwright-blender-${randomUUID()}`);
    try {
      mkdirSync(userFolder, { mode: 0o700 });
    } catch {
      // Only extensions write there, so a temporary folder that is missing or full need not stop Blender from starting.
    }
    const env = { ...environmentOf(executable), ...userFoldersIn(userFolder) };
    return new Worker(
      startProcess(executable, [...flags, autoexec, ...script], env),
      options.timeoutSeconds,
      userFolder,
    );
  }

  private constructor({ child, ended }: StartedProcess, timeoutSeconds: number, userFolder: string) {
    this.#process = child;
    this.#scratchFolders = [userFolder];
    this.#timeoutSeconds = timeoutSeconds;
    const keepLog = (bytes: Buffer): void => {
      this.#log = Buffer.concat([this.#log, bytes]).subarray(-LOG_BYTES);
    };
    const reader = new MessageReader(keepLog);
    child?.stderr?.on("data", keepLog);
    child?.stdout?.on("data", (chunk: Buffer) => {
      try {
        for (const message of reader.push(chunk)) this.#waiting?.hear(message);
      } catch {
        this.#lose("crashed", "its answer was garbled");
        this.kill();
      }
    });
    // A write fails if the worker has just died. The worker's exit reports that, so the error is ignored here.
    child?.stdin?.on("error", () => {});
    this.ended = ended.then(async ({ signal, how }) => {
      this.#lose(signal && OUTSIDE_SIGNALS.includes(signal) ? "killed" : "crashed", how);
      await Promise.allSettled(this.#scratchFolders.map((folder) => rm(folder, { recursive: true, force: true })));
    });
    this.greeting = this.#receiveGreeting();
  }

  /**
   * The JSON of the answer is not checked here. `Blenders` checks it. After the signal, the job stops at its next
   * frame or item, and a worker that does not answer soon is killed.
   */
  run(job: Job | FbxJob, oversight: Oversight): Promise<Message> {
    const send = (delivery: Delivery): Promise<Message> => this.#send({ ...job, ...delivery }, oversight);
    if (!job.document || !this.#files) return send({ copies: [], revision: null });
    return this.#files.deliver(job.document, send).catch((thrown) => {
      // A worker's folder is removed when it ends, which fails a copy that is being written. Another worker can do the job.
      const isLostCopy = !this.alive && thrown instanceof ClipwrightError;
      throw isLostCopy ? new WorkerLost("killed", "it ended while its sources were copied", "") : thrown;
    });
  }

  async #send(job: object, { signal, report }: Oversight): Promise<Message> {
    const { progressIn } = await import("./answers.js");
    signal?.throwIfAborted();
    this.#log = Buffer.alloc(0);
    const answer = this.#answer(this.#timeoutSeconds, ({ json }) => {
      const progress = progressIn(json);
      if (progress && !signal?.aborted) report?.(progress.done, progress.total);
      return !progress;
    });
    this.#process?.stdin?.write(`${JSON.stringify(job)}\n`);
    let deadline: NodeJS.Timeout | undefined;
    const cancel = (): void => {
      this.#process?.stdin?.write("cancel\n");
      deadline = setTimeout(() => this.kill(), CANCEL_MS);
    };
    signal?.addEventListener("abort", cancel);
    try {
      return await answer;
    } finally {
      signal?.removeEventListener("abort", cancel);
      clearTimeout(deadline);
    }
  }

  /** A worker ends itself when its input closes, which also lets it clear its temporary folder. */
  async stop(): Promise<void> {
    this.#process?.stdin?.end();
    const timer = setTimeout(() => this.kill(), QUIT_MS);
    await this.ended;
    clearTimeout(timer);
  }

  kill(): void {
    this.alive = false;
    this.#process?.kill("SIGKILL");
    // If the executable is a wrapper, Blender itself is still holding the pipes.
    for (const stream of this.#process?.stdio ?? []) stream?.destroy();
  }

  async #receiveGreeting(): Promise<Greeting> {
    // The schemas load while Blender starts.
    const [{ json }, { checkGreeting }] = await Promise.all([this.#answer(START_SECONDS), import("./answers.js")]);
    const checked = checkGreeting(json);
    if ("malformed" in checked) {
      this.kill();
      throw new WorkerLost("crashed", `its greeting was wrong: ${checked.malformed}`, "");
    }
    const greeting = checked.result;
    // A Blender in a Linux sandbox has a temporary folder that only it can see, so it opens the original sources.
    if (!existsSync(greeting.tempFolder)) return greeting;
    const folder = join(greeting.tempFolder, `sources-${this.#process?.pid}`);
    this.#scratchFolders.push(folder);
    this.#files = new WorkerFiles(folder);
    return greeting;
  }

  async #answer(seconds: number, isAnswer = (_: Message) => true): Promise<Message> {
    if (!this.alive) throw new WorkerLost("killed", "it had already ended", "");
    const timer = setTimeout(() => {
      this.#lose("timeout", `no answer in ${seconds} s`);
      this.kill();
    }, seconds * 1000);
    try {
      return await new Promise<Message>((resolve, reject) => {
        this.#waiting = { hear: (message) => isAnswer(message) && resolve(message), reject };
      });
    } finally {
      clearTimeout(timer);
    }
  }

  #lose(reason: WorkerLost["reason"], how: string): void {
    this.alive = false;
    const lines = this.#log
      .toString()
      .split(/\r?\n/)
      .filter((line) => !ROUTINE_LINE.test(line));
    const last = lines.slice(-2).map((line) => line.trim().slice(0, 200));
    this.#waiting?.reject(new WorkerLost(reason, how, last.join(" / ")));
  }
}

/**
 * Blender tidies its user folders when it starts and when it turns on extensions, so each worker gets empty folders.
 */
function userFoldersIn(folder: string): Record<string, string> {
  return {
    BLENDER_USER_CONFIG: folder,
    BLENDER_USER_EXTENSIONS: join(folder, "extensions"),
    CLIPWRIGHT_USER_FOLDER: folder,
    CLIPWRIGHT_USER_EXTENSIONS: process.env.BLENDER_USER_EXTENSIONS ?? "",
  };
}

/**
 * A Linux distribution's Blender uses the first Python on PATH, which must be the system's, not a venv's or conda's.
 */
function environmentOf(executable: string): Record<string, string> {
  const threads = { OPENBLAS_NUM_THREADS: "1" };
  if (process.platform !== "linux" || !existsSync(executable)) return threads;
  return { ...threads, PATH: [dirname(realpathSync(executable)), process.env.PATH ?? []].flat().join(delimiter) };
}
