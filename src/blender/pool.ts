import type { Oversight } from "../concurrency/slices.js";
import type { FbxJob } from "./fbx-job.js";
import type { Greeting, Job } from "./jobs.js";
import type { Message } from "./message-reader.js";
import { Worker, type WorkerOptions } from "./worker.js";

interface Task extends Oversight {
  executable: string;
  /** Absent if the task only asks for the worker's greeting. */
  job?: Job | FbxJob;
  resolve(reply: Reply): void;
  reject(reason: unknown): void;
}

export interface Reply {
  greeting: Greeting;
  answer?: Message;
  /** How long the worker took to answer. */
  ms: number;
}

interface Slot {
  executable: string;
  worker: Worker;
  state: "starting" | "idle" | "busy";
  /** The digest of the document that the worker has open. */
  digest?: string;
  /** That document's path. The worker may be able to take a later save of it without opening the file. */
  path?: string;
  opens: number;
}

/** The worker could not be started at all. A worker that dies during a job gives `WorkerLost` instead. */
export class StartFailed extends Error {}

// Blender does not free all the memory that a file took, so a long watch replaces its workers from time to time.
const OPENS_PER_WORKER = 150;

/** Keeps workers running between jobs. It starts them as they are needed, up to one limit for all executables. */
export class Pool {
  /** How many jobs have gone to Blender. */
  jobsSent = 0;
  /** The one that was used last comes last. */
  readonly #slots = new Set<Slot>();
  readonly #stopping = new Set<Promise<void>>();
  #queue: Task[] = [];
  #closed = false;

  constructor(
    private readonly size: number,
    private readonly options: WorkerOptions,
  ) {}

  /** The signal rejects the request at once, though its worker may take a moment to become free. */
  request(executable: string, job?: Job | FbxJob, { signal, report }: Oversight = {}): Promise<Reply> {
    let abandon = (): void => {};
    return new Promise<Reply>((resolve, reject) => {
      signal?.throwIfAborted();
      abandon = () => reject(signal?.reason);
      signal?.addEventListener("abort", abandon);
      this.#queue.push({ executable, job, signal, report, resolve, reject });
      this.#dispatch();
    }).finally(() => signal?.removeEventListener("abort", abandon));
  }

  /** Starts workers before they are needed, as far as the pool has room. */
  warm(executable: string, wanted: number): void {
    const have = [...this.#slots].filter((slot) => slot.executable === executable).length;
    for (let count = have; count < wanted && this.#slots.size < this.size && !this.#closed; count++)
      this.#start(executable);
  }

  /** Ends the idle workers of an executable that has been replaced on disk. */
  retire(executable: string): void {
    for (const slot of this.#slots) if (slot.executable === executable && slot.state === "idle") this.#stop(slot);
  }

  async close(): Promise<void> {
    this.#closed = true;
    this.#dispatch();
    for (const slot of this.#slots) this.#stop(slot);
    await Promise.all(this.#stopping);
  }

  #dispatch(): void {
    const waiting = this.#queue.filter(({ signal }) => !signal?.aborted);
    this.#queue = [];
    const slots = [...this.#slots];
    const starting = slots.filter((slot) => slot.state === "starting");
    for (const [index, task] of waiting.entries()) {
      if (this.#closed) {
        task.reject(new Error("The build was stopped."));
        continue;
      }
      const idle = slots.filter((slot) => slot.state === "idle" && this.#slots.has(slot));
      if (idle.length === 0 && this.#slots.size >= this.size) {
        this.#queue.push(...waiting.slice(index));
        return;
      }
      const fitting = idle.filter((slot) => slot.executable === task.executable);
      const slot =
        fitting.findLast(({ digest }) => digest === task.job?.document?.digest) ??
        fitting.findLast(({ path }) => path === task.job?.document?.path) ??
        fitting[0];
      if (slot) {
        void this.#run(slot, task);
        continue;
      }
      // The task goes to whichever worker is free first, which need not be the one started for it.
      this.#queue.push(task);
      const expected = starting.findIndex(({ executable }) => executable === task.executable);
      if (expected >= 0) {
        starting.splice(expected, 1);
      } else {
        if (this.#slots.size >= this.size) this.#stop(idle[0]);
        this.#start(task.executable);
      }
    }
  }

  #start(executable: string): void {
    const slot: Slot = { executable, worker: Worker.start(executable, this.options), state: "starting", opens: 0 };
    this.#slots.add(slot);
    const ready = async (): Promise<void> => {
      const { worker } = slot;
      await worker.greeting;
      slot.state = "idle";
      void worker.ended.then(() => this.#slots.delete(slot) && this.#dispatch());
    };
    const failed = (cause: unknown): void => {
      if (!this.#slots.delete(slot)) return;
      const index = this.#queue.findIndex((task) => task.executable === executable);
      if (index >= 0) this.#queue.splice(index, 1)[0].reject(new StartFailed(executable, { cause }));
    };
    void ready()
      .catch(failed)
      .then(() => this.#dispatch());
  }

  async #run(slot: Slot, task: Task): Promise<void> {
    slot.state = "busy";
    this.#slots.delete(slot);
    this.#slots.add(slot);
    const { worker } = slot;
    try {
      const greeting = await worker.greeting;
      if (task.job) {
        this.jobsSent++;
        if (slot.digest !== task.job.document?.digest) slot.opens++;
        slot.digest = task.job.document?.digest;
        slot.path = task.job.document?.path;
      }
      const start = performance.now();
      const answer = task.job && greeting.hasNumpy ? await worker.run(task.job, task) : undefined;
      task.resolve({ greeting, answer, ms: performance.now() - start });
    } catch (lost) {
      task.reject(lost);
    }
    slot.state = "idle";
    if (!worker.alive) {
      this.#stop(slot);
      // The next save should not wait for a Blender to start in place of one that was killed to cancel its job.
      if (task.signal?.aborted && !this.#closed) this.#start(slot.executable);
    } else if (slot.opens > OPENS_PER_WORKER) {
      this.#stop(slot);
      this.warm(slot.executable, this.size);
    }
    this.#dispatch();
  }

  #stop(slot: Slot): void {
    this.#slots.delete(slot);
    // A worker that is still starting would take another second to see that its input has closed.
    if (slot.state === "starting") slot.worker.kill();
    const stopped = slot.worker.stop();
    this.#stopping.add(stopped);
    void stopped.finally(() => this.#stopping.delete(stopped));
  }
}
