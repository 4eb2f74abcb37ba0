import { mkdtempSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { REDIS, startRedis, startWorker } from "../test/support/farm.js";
import { writeRoster } from "../test/support/roster.js";
import { forgetBuilds, writeHumans } from "./farm.js";
import { clipwright, printTable, seconds } from "./measure.js";
import { CLIPS } from "./speed.js";

const HUMANS = 6;
const SMALL_CHARACTERS = 40;
const RECORDER = new URL("processor-time.mjs", import.meta.url);

/** Times are in seconds. */
interface QueuedBuild {
  time: number;
  jobs: number;
  /** From when the worker took each job until it was done. */
  worker: number;
  /** The processor time of all the build's threads, and of its process that reads the shared folder. */
  build: number;
}

/** What the queue adds to a build, and how many Blenders one build could keep busy. */
export async function queue(folder: string, blender: string): Promise<void> {
  if (!REDIS) return console.log("\nThe queue was skipped: redis-server is not on PATH.");
  const [humans, small] = [join(folder, "humans"), join(folder, "small")];
  await writeHumans(humans, blender, Array(HUMANS).fill(CLIPS));
  await writeRoster(join(small, "characters"), SMALL_CHARACTERS, blender);

  const firstHuman = ["characters/human0.blend"];
  const oneHuman = await buildQueued(humans, blender, firstHuman);
  const allHumans = await buildQueued(humans, blender, []);
  const oneSmall = await buildQueued(small, blender, ["characters/c000.blend"]);
  const allSmall = await buildQueued(small, blender, []);

  printTable("One Blender, in the build and behind the queue", [
    ["", "Alone", "Queue", "", "Jobs", "Added for each job"],
    [`${SMALL_CHARACTERS} small characters`, ...besideAlone(allSmall, await buildAlone(small, blender, []))],
    ["One Rigify character", ...besideAlone(oneHuman, await buildAlone(humans, blender, firstHuman))],
  ]);
  printTable("Blenders that one build can keep busy, worked out from its processor time with one worker", [
    ["", "Jobs", "The worker's time for each", "The build's processor time for each", "Blenders, worked out"],
    busyRow("One Rigify character, with start-up", oneHuman),
    busyRow(`${HUMANS} Rigify characters, with start-up`, allHumans),
    busyRow(`The ${HUMANS - 1} after the first, so without start-up`, difference(allHumans, oneHuman)),
    busyRow(`${SMALL_CHARACTERS} small characters, with start-up`, allSmall),
    busyRow(`The ${SMALL_CHARACTERS - 1} after the first, so without start-up`, difference(allSmall, oneSmall)),
  ]);
}

function buildAlone(project: string, blender: string, paths: string[]): Promise<number> {
  forgetBuilds(project);
  return seconds(() => clipwright(project, blender, ["build", ...paths, "--jobs", "1"]));
}

/** The worker's start counts in the build's time, as Blender's does in a build that is alone. */
async function buildQueued(project: string, blender: string, paths: string[]): Promise<QueuedBuild> {
  forgetBuilds(project);
  const times = mkdtempSync(join(project, "times-"));
  const env = { NODE_OPTIONS: `--import=${RECORDER}`, BENCH_PROCESSOR_TIMES: times };
  const redis = await startRedis(project);
  const starting = startWorker(project, redis.url, ["--blender", blender]);
  const args = ["build", ...paths, "--queue", redis.url, "--shared-cache", "shared"];
  const time = await seconds(() => clipwright(project, blender, args, env)).finally(async () => {
    await (await starting).stop();
    await redis.stop();
  });
  const jobs = (await starting).events.flatMap((event) => (event.event === "done" ? [event.ms / 1000] : []));
  const processes = readdirSync(times).map((name) => Number(readFileSync(join(times, name), "utf8")) / 1e6);
  const sum = (values: number[]): number => values.reduce((total, value) => total + value, 0);
  return { time, jobs: jobs.length, worker: sum(jobs), build: sum(processes) };
}

function besideAlone({ time, jobs }: QueuedBuild, alone: number): string[] {
  const added = `${((1000 * (time - alone)) / jobs).toFixed(0)} ms`;
  return [`${alone.toFixed(1)} s`, `${time.toFixed(1)} s`, `${(time / alone).toFixed(2)}×`, String(jobs), added];
}

function difference(all: QueuedBuild, first: QueuedBuild): Omit<QueuedBuild, "time"> {
  return { jobs: all.jobs - first.jobs, worker: all.worker - first.worker, build: all.build - first.build };
}

function busyRow(name: string, { jobs, worker, build }: Omit<QueuedBuild, "time">): string[] {
  const each = (total: number): string => `${((1000 * total) / jobs).toFixed(1)} ms (${total.toFixed(1)} s in all)`;
  return [name, String(jobs), each(worker), each(build), (worker / build).toFixed(1)];
}
