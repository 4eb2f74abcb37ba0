import { randomUUID } from "node:crypto";
import { setTimeout } from "node:timers/promises";
import type { JobsOptions, Queue, QueueEvents } from "bullmq";
import type { Installation } from "../../blender/installations.js";
import { failure } from "../../diagnostics/failure.js";
import type { Connection } from "./connection.js";
import { type Batch, blenderText, type Outcome } from "./messages.js";
import type { WorkerMonitor } from "./worker-monitor.js";

const TRIES = 4;
const KEPT = { age: 3600, count: 10_000 };
const JOB_OPTIONS: JobsOptions = {
  attempts: TRIES,
  backoff: { type: "exponential", delay: 500 },
  removeOnComplete: KEPT,
  removeOnFail: KEPT,
};
const CHECK_MS = 2000;
const CLOSING_SECONDS = 3;

interface Waiting {
  batch: Batch;
  isAdded: boolean;
  resolve(outcomes: Outcome[]): void;
  reject(reason: unknown): void;
}

/** The build's side of the queue for one Blender. */
export class Channel {
  readonly #queue: Queue<Batch, Outcome[]>;
  readonly #events: QueueEvents;
  readonly #waiting = new Map<string, Waiting>();
  readonly #closing = new AbortController();
  #failure?: unknown;

  constructor(
    private readonly connection: Connection,
    private readonly monitor: WorkerMonitor,
    name: string,
    blender: Installation,
  ) {
    const { bullmq, redis, report } = connection;
    this.#queue = new bullmq.Queue<Batch, Outcome[]>(name, { connection: redis, defaultJobOptions: JOB_OPTIONS });
    this.#events = new bullmq.QueueEvents(name, { connection: redis });
    this.#queue.on("error", report);
    this.#events.on("error", report);
    this.#events.on("completed", ({ jobId, returnvalue }) => this.#finish(jobId, returnvalue as unknown as Outcome[]));
    this.#events.on("failed", ({ jobId, failedReason }) => this.#fail(jobId, failedReason));
    this.#keepWatch(blender).catch((thrown) => {
      this.#failure = thrown;
      for (const { reject } of this.#waiting.values()) reject(thrown);
    });
  }

  send(batch: Batch): Promise<Outcome[]> {
    return new Promise((resolve, reject) => {
      if (this.#failure) return reject(this.#failure);
      const id = randomUUID();
      const waiting = { batch, isAdded: false, resolve, reject };
      this.#waiting.set(id, waiting);
      this.#add(id, waiting).catch(reject);
    });
  }

  /** Removes the jobs that no worker has started from the queue. */
  async close(): Promise<void> {
    this.#closing.abort();
    await this.connection.attempt(
      CLOSING_SECONDS,
      Promise.all([...this.#waiting.keys()].map((id) => this.#queue.remove(id))),
    );
    await this.connection.attempt(CLOSING_SECONDS, Promise.all([this.#events.close(), this.#queue.close()]));
  }

  async #add(jobId: string, waiting: Waiting): Promise<void> {
    await this.connection.ask(this.#queue.add(waiting.batch.kind, waiting.batch, { jobId }));
    waiting.isAdded = true;
  }

  /** Polls the state of each job, since events can be missed during an outage, and a restart of Redis can lose jobs. */
  async #keepWatch({ identity }: Installation): Promise<void> {
    const { signal } = this.#closing;
    for (;;) {
      const slow = [...this.#waiting].filter(([, { isAdded }]) => isAdded);
      await setTimeout(CHECK_MS, undefined, { signal });
      if (this.#waiting.size === 0) continue;
      await this.connection.ask(this.#askAfterAll(slow));
      if (this.#waiting.size > 0)
        await this.monitor.find(blenderText(identity), (offer) => offer.identity === identity, signal);
    }
  }

  /** One question covers the jobs that are still in the queue, since a busy farm has hundreds of them. */
  async #askAfterAll(jobs: readonly [id: string, Waiting][]): Promise<void> {
    const queued = new Set(await this.#queue.getRanges(["waiting", "active"], 0, -1));
    await Promise.all(jobs.filter(([id]) => !queued.has(id)).map(([id, waiting]) => this.#askAfter(id, waiting)));
  }

  async #askAfter(id: string, waiting: Waiting): Promise<void> {
    const state = this.#waiting.has(id) ? await this.#queue.getJobState(id) : "settled";
    if (state === "unknown" && this.#waiting.has(id)) await this.#add(id, waiting);
    const job = state === "completed" || state === "failed" ? await this.#queue.getJob(id) : undefined;
    if (job && state === "completed") this.#finish(id, job.returnvalue);
    else if (job) this.#fail(id, job.failedReason);
  }

  #finish(id: string, outcomes: Outcome[]): void {
    const waiting = this.#waiting.get(id);
    if (!waiting) return;
    this.#waiting.delete(id);
    waiting.resolve(outcomes);
    this.#queue.remove(id).catch(this.connection.report);
  }

  #fail(id: string, reason: string): void {
    const message = `Workers failed a job at every try. The last said: ${reason}`;
    this.#waiting.get(id)?.reject(failure("machine", "worker-failed", message, "Look at the workers' output."));
    this.#waiting.delete(id);
  }
}
