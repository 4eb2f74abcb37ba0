import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { execa } from "execa";
import pidtree from "pidtree";
import pidusage from "pidusage";

const BLENDER_SCRIPTS = fileURLToPath(new URL("blender", import.meta.url));
const CLI = fileURLToPath(new URL("../dist/cli/main.js", import.meta.url));
const MEMORY_SAMPLE_MS = 200;

export function blenderScript(blender: string, script: string, args: string[], file?: string) {
  const flags = ["--background", "--factory-startup", ...(file ? [file] : []), "--python-exit-code", "1"];
  return execa(blender, [...flags, "--python", resolve(BLENDER_SCRIPTS, script), "--", ...args], {
    stdout: "ignore",
    stderr: "ignore",
  });
}

/** The compiled command in a process of its own, so that its start-up counts. */
export function clipwright(cwd: string, blender: string, args: string[], env?: Record<string, string>) {
  return execa(process.execPath, [CLI, ...args, "--blender", blender, "--reporter", "json"], { cwd, env });
}

export async function seconds(work: () => PromiseLike<unknown>): Promise<number> {
  const start = performance.now();
  await work();
  return (performance.now() - start) / 1000;
}

export function percentile(values: readonly number[], share: number): number {
  return values.toSorted((a, b) => a - b)[Math.min(values.length - 1, Math.floor(values.length * share))];
}

export async function medianOf(runs: number, measure: () => Promise<number>): Promise<number> {
  const values: number[] = [];
  for (let run = 0; run < runs; run++) values.push(await measure());
  return percentile(values, 0.5);
}

/** Resident megabytes of a process, and of all that it started. */
export async function memoryOf(pid: number): Promise<{ own: number; children: number }> {
  const megabytes = async (id: number): Promise<number> =>
    (await pidusage(id).catch(() => ({ memory: 0 }))).memory / 1e6;
  const children = await Promise.all((await pidtree(pid).catch(() => [])).map(megabytes));
  return { own: await megabytes(pid), children: children.reduce((sum, size) => sum + size, 0) };
}

/** The seconds until a process that has just started ends, and the most megabytes of it alone and with its children. */
export async function timeAndMemory(running: Promise<unknown> & { pid?: number }) {
  const most = { own: 0, all: 0 };
  const sampler = setInterval(async () => {
    const { own, children } = await memoryOf(running.pid ?? 0);
    most.own = Math.max(most.own, own);
    most.all = Math.max(most.all, own + children);
  }, MEMORY_SAMPLE_MS);
  const time = await seconds(() => running.finally(() => clearInterval(sampler)));
  return { time, ...most };
}

export function printTable(title: string, rows: readonly (readonly string[])[]): void {
  const lines = [rows[0], rows[0].map(() => "---"), ...rows.slice(1)].map((row) => `| ${row.join(" | ")} |`);
  console.log(`\n### ${title}\n\n${lines.join("\n")}`);
}
