import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { kill } from "node:process";
import { execa } from "execa";
import type { WorkerEvent } from "../../src/farm/queue/worker.js";
import { clipwright } from "./cli.js";
import { tool } from "./machine.js";
import { freePorts } from "./serving.js";

export const REDIS = tool("redis-server");
export const REDIS_PASSWORD = "swordfish-7f3a";

/** On loopback, with a password, and keeping nothing. */
export async function startRedis(cwd: string, port?: number) {
  port ??= (await freePorts(1))[0];
  const flags = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--requirepass", REDIS_PASSWORD];
  const server = execa(REDIS ?? "", flags, { cwd, reject: false });
  await new Promise<void>((ready, failed) => {
    server.stdout.on("data", (chunk) => /Ready to accept/.test(chunk) && ready());
    server.then(({ stdout }) => failed(new Error(stdout)));
  });
  const stop = async (): Promise<void> => {
    server.kill("SIGKILL");
    await server;
  };
  return { port, url: `redis://:${REDIS_PASSWORD}@127.0.0.1:${port}`, stop };
}

let workers = 0;

/** In an empty folder of its own under `parent`, so with no checkout and no cache. */
export async function startWorker(parent: string, url: string, flags: string[] = [], env = {}) {
  const cwd = join(parent, `worker-${++workers}`);
  mkdirSync(cwd);
  const process = clipwright(cwd, ["worker", "--queue", url, "--jobs", "1", "--reporter", "json", ...flags], env);
  const events: WorkerEvent[] = [];
  const worker = {
    events,
    onEvent: (_: WorkerEvent): void => {},
    /** Its exit status. */
    async stop(signal: "SIGTERM" | "SIGKILL" = "SIGTERM") {
      // By its id, since execa would not leave it the time to finish its jobs.
      if (process.pid && process.exitCode === null && process.signalCode === null) kill(process.pid, signal);
      return (await process).exitCode;
    },
  };
  await new Promise<void>((ready, failed) => {
    const read = async (): Promise<void> => {
      for await (const line of process) {
        events.push(JSON.parse(line));
        worker.onEvent(events[events.length - 1]);
        if (events[0].event === "ready") ready();
      }
      throw new Error((await process).all);
    };
    read().catch(failed);
  });
  return worker;
}

export type FarmWorker = Awaited<ReturnType<typeof startWorker>>;
