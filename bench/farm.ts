import { rmSync } from "node:fs";
import { join } from "node:path";
import pidusage from "pidusage";
import { REDIS, startRedis, startWorker } from "../test/support/farm.js";
import { writeRoster } from "../test/support/roster.js";
import { clipwright, memoryOf, printTable, seconds } from "./measure.js";
import { CLIPS, FILE, generate } from "./speed.js";

const ROSTERS = [40, 160, 640];
const SAMPLE_MS = 100;

/** A build from nothing, with the most memory of Node and of its Blenders, and Node's processor time. */
async function measureBuild(project: string, blender: string, args: string[]) {
  for (const name of ["out", ".clipwright", "shared"]) rmSync(join(project, name), { recursive: true, force: true });
  const most = { own: 0, children: 0, cpuSeconds: 0 };
  const time = await seconds(async () => {
    const build = clipwright(project, blender, ["build", ...args]);
    const sampler = setInterval(async () => {
      const [{ own, children }, usage] = await Promise.all([
        memoryOf(build.pid ?? 0),
        pidusage(build.pid ?? 0).catch(() => undefined),
      ]);
      most.own = Math.max(most.own, own);
      most.children = Math.max(most.children, children);
      most.cpuSeconds = Math.max(most.cpuSeconds, (usage?.ctime ?? 0) / 1000);
    }, SAMPLE_MS);
    await build.finally(() => clearInterval(sampler));
  });
  return { time, ...most };
}

/** How a build grows with the roster, and what the queue adds to it. */
export async function farm(folder: string, blender: string): Promise<void> {
  const rows = [["Characters", "Empty cache", "Each", "Node's most memory", "Blenders'"]];
  for (const count of ROSTERS) {
    const project = join(folder, String(count));
    await writeRoster(join(project, "characters"), count, blender);
    const { time, own, children } = await measureBuild(project, blender, []);
    const each = `${((1000 * time) / count).toFixed(0)} ms`;
    rows.push([String(count), `${time.toFixed(1)} s`, each, `${own.toFixed(0)} MB`, `${children.toFixed(0)} MB`]);
  }
  printTable("Rosters of small characters", rows);

  if (!REDIS) return console.log("\nThe queue was skipped: redis-server is not on PATH.");
  await generate(folder, blender, FILE, CLIPS);
  printTable("One Blender, in the build and behind the queue", [
    ["", "Alone", "Queue", "", "Jobs", "Added for each job", "The worker's time", "The build's processor time"],
    [`${ROSTERS[0]} small characters`, ...(await besideQueue(join(folder, String(ROSTERS[0])), blender, []))],
    ["The Rigify character", ...(await besideQueue(folder, blender, [FILE]))],
  ]);
}

/** The worker's start counts, as Blender's does in the build that is alone. */
async function besideQueue(project: string, blender: string, paths: string[]): Promise<string[]> {
  const alone = await measureBuild(project, blender, [...paths, "--jobs", "1"]);
  const redis = await startRedis(project);
  const starting = startWorker(project, redis.url, ["--blender", blender]);
  const queued = await measureBuild(project, blender, [...paths, "--queue", redis.url, "--shared-cache", "shared"]);
  const worker = await starting;
  await worker.stop();
  await redis.stop();
  const jobs = worker.events.flatMap((event) => (event.event === "done" ? [event.ms] : []));
  return [
    `${alone.time.toFixed(1)} s`,
    `${queued.time.toFixed(1)} s`,
    `${(queued.time / alone.time).toFixed(2)}×`,
    String(jobs.length),
    `${((1000 * (queued.time - alone.time)) / jobs.length).toFixed(0)} ms`,
    `${(jobs.reduce((sum, ms) => sum + ms, 0) / 1000).toFixed(1)} s`,
    `${queued.cpuSeconds.toFixed(1)} s`,
  ];
}
