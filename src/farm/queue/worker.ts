import { randomUUID } from "node:crypto";
import { basename } from "node:path";
import pLimit from "p-limit";
import type { Blenders } from "../../blender/blenders.js";
import type { Installation } from "../../blender/installations.js";
import { Store } from "../../cache/store.js";
import { loadProject, type Project, type ProjectOptions } from "../../config/project.js";
import type { Diagnostic } from "../../diagnostics/diagnostic.js";
import { failure, messageOf } from "../../diagnostics/failure.js";
import { goesWithoutBlender, isBlenderMissing } from "../../session/goes-without-blender.js";
import { projectBlenders } from "../../session/project-blenders.js";
import { BackOff } from "./back-off.js";
import { Connection, isOutage, OFFER_LIFE_SECONDS } from "./connection.js";
import { Executor } from "./executor.js";
import { type Batch, NO_BLENDER, type Outcome, queueName, termsOf } from "./messages.js";

export type WorkerEvent =
  | { event: "ready"; queue: string; blenders: string[]; jobs: number }
  | ({ event: "diagnostic" } & Diagnostic)
  | ({ event: "took" } & JobSummary)
  | ({ event: "done"; ms: number; refused: number } & JobSummary)
  | ({ event: "failed"; reason: string } & JobSummary);

interface JobSummary {
  work: string;
  /** Absent for work that opens no file. */
  file?: string;
  pieces: number;
}

// A killed worker's job goes to another worker when its lock expires. Reducing a long clip must not outlast the lock.
const RECOVERY = { lockDuration: 30_000, lockRenewTime: 5000, stalledInterval: 5000, maxStalledCount: 3 };
const PARTING_SECONDS = 1.5;
const RENEWAL_MS = (OFFER_LIFE_SECONDS * 1000) / 5;

/** Starts a worker, which takes jobs until it is closed. Closing lets the jobs that it has started finish. */
export async function startWorker(
  url: string,
  options: ProjectOptions,
  emit: (event: WorkerEvent) => void,
): Promise<{ close(): Promise<void> }> {
  const project = await loadProject(options);
  if (project.sharedCache?.readOnly) {
    const message = "A worker's results travel through the shared cache, which is set to be read-only here.";
    throw failure("usage", "bad-config", message, "Turn sharedCache.readOnly off, or start it with another config.");
  }
  const store = new Store(project.cacheDir);
  const blenders = projectBlenders(project, store);
  let connection: Connection | undefined;
  try {
    connection = await Connection.open(url, project.limits.workerWaitSeconds);
    const installations = await usableBlenders(blenders, project.jobs).catch(async (thrown) => {
      if (isBlenderMissing(thrown) && (await goesWithoutBlender(project))) return [NO_BLENDER];
      throw thrown;
    });
    const executor = new Executor(project, store, blenders);
    const stop = await serve(project, connection, installations, executor, emit);
    return {
      async close() {
        await stop();
        connection?.close();
        await blenders.close();
        await executor.close();
      },
    };
  } catch (thrown) {
    connection?.close();
    await blenders.close();
    throw thrown;
  }
}

async function serve(
  project: Project,
  connection: Connection,
  installations: readonly Installation[],
  executor: Executor,
  emit: (event: WorkerEvent) => void,
): Promise<() => Promise<void>> {
  const [worker, terms] = [randomUUID(), termsOf(project)];
  const offers = installations.map(({ version, identity }) => ({ worker, version, identity, terms }));
  for (const offer of offers) await assertUsable(connection, queueName(offer));
  await connection.ask(connection.offer(offers));
  emit({
    event: "ready",
    queue: connection.address,
    blenders: installations.filter((each) => each !== NO_BLENDER).map(({ version }) => version),
    jobs: project.jobs,
  });
  connection.onWarning = (warning) => emit({ event: "diagnostic", ...warning });

  const underWay = new Set<Promise<unknown>>();
  // Each Blender's queue may hand over `project.jobs` jobs, so all queues share one limit. Without it, the jobs would
  // stop each other's Blenders at every clip.
  const limit = pLimit(project.jobs);
  const takers = installations.map((blender, index) => {
    const take = ({ data }: { data: Batch }): Promise<Outcome[]> => {
      const running = limit(() => reported(data, emit, () => executor.run(blender, data)));
      underWay.add(running);
      running.then(
        () => backOff.afterSuccess(),
        () => backOff.afterFailure(),
      );
      return running.finally(() => underWay.delete(running));
    };
    const settings = { connection: connection.redis, concurrency: project.jobs, ...RECOVERY };
    return new connection.bullmq.Worker(queueName(offers[index]), take, settings).on("error", (thrown) => {
      connection.report(thrown);
      if (thrown.name === "ReplyError" && !isOutage(thrown)) backOff.afterRefusal();
    });
  });
  const backOff: BackOff = new BackOff(takers);

  const renewal = setInterval(() => {
    // A worker that cannot take jobs must let its offers expire, or a build would wait for it for ever.
    if (connection.redis.status === "ready" && !backOff.isRefused) connection.offer(offers).catch(connection.report);
  }, RENEWAL_MS);

  return async () => {
    clearInterval(renewal);
    backOff.close();
    const paused = Promise.all(takers.map((taker) => taker.pause())).catch(connection.report);
    await connection.attempt(PARTING_SECONDS, connection.withdraw(offers));
    while (underWay.size > 0) await Promise.allSettled(underWay);
    // These waits have a time limit. Without Redis, BullMQ would wait for ever to report the finished jobs.
    await connection.attempt(PARTING_SECONDS, paused);
    await connection.attempt(PARTING_SECONDS, Promise.all(takers.map((taker) => taker.close(true))));
  };
}

/** Runs one of BullMQ's scripts on the queue's keys, so that a worker that Redis refuses never reports "ready". */
async function assertUsable(connection: Connection, name: string): Promise<void> {
  const queue = new connection.bullmq.Queue(name, { connection: connection.redis, skipMetasUpdate: true });
  try {
    await connection.ask(queue.on("error", connection.report).getJobCounts());
  } finally {
    await connection.attempt(PARTING_SECONDS, queue.close());
  }
}

async function reported(
  batch: Batch,
  emit: (event: WorkerEvent) => void,
  run: () => Promise<Outcome[]>,
): Promise<Outcome[]> {
  const pieces = batch.items.length;
  const summary: JobSummary =
    batch.kind !== "blender"
      ? { work: batch.kind === "clips" ? batch.common.kind : batch.kind, pieces }
      : { work: batch.items[0].work.kind, file: basename(batch.common.document.path.replaceAll("\\", "/")), pieces };
  const start = performance.now();
  emit({ event: "took", ...summary });
  try {
    const outcomes = await run();
    const refused = outcomes.filter((outcome) => "refused" in outcome).length;
    emit({ event: "done", ...summary, refused, ms: Math.round(performance.now() - start) });
    return outcomes;
  } catch (thrown) {
    emit({ event: "failed", ...summary, reason: messageOf(thrown) });
    throw thrown;
  }
}

/** One installation for each distinct Blender build. If none is usable, this throws the first executable's error. */
async function usableBlenders(blenders: Blenders, jobs: number): Promise<Installation[]> {
  const { installations } = blenders;
  blenders.warm(jobs);
  const described = await Promise.allSettled(installations.executables().map((path) => installations.describe(path)));
  const usable = described.flatMap((outcome) => (outcome.status === "fulfilled" ? [outcome.value] : []));
  if (described[0].status === "rejected" && usable.length === 0) throw described[0].reason;
  return usable.filter(({ identity }, index) => usable.findIndex((other) => other.identity === identity) === index);
}
