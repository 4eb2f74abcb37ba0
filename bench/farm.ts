import { mkdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { writeRoster } from "../test/support/roster.js";
import { blenderScript, clipwright, memoryOf, printTable, seconds } from "./measure.js";
import { FILE, generate } from "./speed.js";

const ROSTERS = [40, 160, 640];
const SAMPLE_MS = 100;

export function forgetBuilds(project: string): void {
  for (const name of ["out", ".clipwright", "shared"]) rmSync(join(project, name), { recursive: true, force: true });
}

/** Gives a project one Rigify character for each count of clips. No two are alike. */
export async function writeHumans(project: string, blender: string, clipCounts: number[]): Promise<void> {
  mkdirSync(project, { recursive: true });
  await generate(project, blender, FILE, Math.max(...clipCounts));
  const args = [join(project, "characters"), ...clipCounts.map(String)];
  await blenderScript(blender, "vary.py", args, join(project, FILE));
}

/** A first build, with the most memory of Node and of its Blenders. */
async function measureBuild(project: string, blender: string) {
  const most = { own: 0, children: 0 };
  const time = await seconds(async () => {
    const build = clipwright(project, blender, ["build"]);
    const sampler = setInterval(async () => {
      const { own, children } = await memoryOf(build.pid ?? 0);
      most.own = Math.max(most.own, own);
      most.children = Math.max(most.children, children);
    }, SAMPLE_MS);
    await build.finally(() => clearInterval(sampler));
  });
  return { time, ...most };
}

/** How a build grows with the roster. */
export async function farm(folder: string, blender: string): Promise<void> {
  const rows = [["Characters", "Empty cache", "Each", "Node's most memory", "Blenders'"]];
  for (const count of ROSTERS) {
    const project = join(folder, String(count));
    await writeRoster(join(project, "characters"), count, blender);
    const { time, own, children } = await measureBuild(project, blender);
    const each = `${((1000 * time) / count).toFixed(0)} ms`;
    rows.push([String(count), `${time.toFixed(1)} s`, each, `${own.toFixed(0)} MB`, `${children.toFixed(0)} MB`]);
  }
  printTable("Rosters of small characters", rows);
}
