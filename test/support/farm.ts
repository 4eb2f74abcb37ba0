import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { kill } from "node:process";
import { execa } from "execa";
import { Redis } from "ioredis";
import type { WorkerEvent } from "../../src/farm/queue/worker.js";
import { clipwright } from "./cli.js";
import { tool } from "./machine.js";
import { freePorts } from "./serving.js";
import { eventually } from "./watching.js";

export const REDIS = tool("redis-server");
export const REDIS_PASSWORD = "swordfish-7f3a";

/** On loopback, with a password, and keeping nothing. */
export async function startRedis(cwd: string, port?: number, more: string[] = []) {
  port ??= (await freePorts(1))[0];
  const flags = ["--bind", "127.0.0.1", "--port", String(port), "--save", "", "--requirepass", REDIS_PASSWORD];
  const server = execa(REDIS ?? "", [...flags, ...more], { cwd, reject: false });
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

/** Runs one command as the default user. */
export async function tellRedis(port: number, command: string): Promise<string> {
  const [name, ...args] = command.split(" ");
  const redis = new Redis({ host: "127.0.0.1", port, password: REDIS_PASSWORD, retryStrategy: null });
  return String(await redis.call(name, ...args).finally(() => redis.disconnect()));
}

/** Three masters on loopback. `flagsOf` gives each more flags. */
export async function startCluster(cwd: string, flagsOf: (node: number) => string[] = () => []) {
  const ports = await freePorts(6);
  const flags = (node: number): string[] => [
    ...["--cluster-enabled", "yes", "--cluster-port", String(ports[3 + node])],
    ...["--cluster-config-file", `nodes-${ports[node]}.conf`, ...flagsOf(node)],
  ];
  const nodes = await Promise.all([0, 1, 2].map((node) => startRedis(cwd, ports[node], flags(node))));
  const stop = () => Promise.all(nodes.map((node) => node.stop()));
  const form = async (): Promise<void> => {
    for (const [node, slots] of ["0 5460", "5461 10922", "10923 16383"].entries()) {
      await tellRedis(ports[node], `CLUSTER ADDSLOTSRANGE ${slots}`);
      await tellRedis(ports[node], `CLUSTER SET-CONFIG-EPOCH ${node + 1}`);
    }
    for (const node of [1, 2]) await tellRedis(ports[0], `CLUSTER MEET 127.0.0.1 ${ports[node]} ${ports[3 + node]}`);
    for (const { port } of nodes) {
      await eventually(async () => {
        if (!(await tellRedis(port, "CLUSTER INFO")).includes("cluster_state:ok")) throw new Error("It is not up.");
      });
    }
  };
  await form().catch(async (thrown) => {
    await stop();
    throw thrown;
  });
  const restart = async (node: number): Promise<void> => {
    await nodes[node].stop();
    nodes[node] = await startRedis(cwd, ports[node], flags(node));
  };
  return { nodes, restart, stop };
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
      const { exitCode, stderr } = await process;
      if (stderr) throw new Error(`The worker wrote to stderr:\n${stderr}`);
      return exitCode;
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
