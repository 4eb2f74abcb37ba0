import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { getHeapSpaceStatistics } from "node:v8";
import { withoutTextures } from "../test/support/against-mixer.js";
import { percentile } from "./measure.js";

export const TICK_SECONDS = 1 / 60;
const WARM_TICKS = 300;
const TIMED_TICKS = 600;

/** Seconds that keep a crowd out of step. */
export const headStart = (index: number): number => index * 0.0137;

/** A part of the compiled package, as a game has it. */
export function compiled<Module>(part: string): Promise<Module> {
  return import(new URL(`../dist/${part}/index.js`, import.meta.url).href);
}

export async function openModel(folder: string, id: string) {
  const { openLibrary } = await compiled<typeof import("../src/runtime/index.js")>("runtime");
  const { loadCharacter } = await compiled<typeof import("../src/three/index.js")>("three");
  const open = () => openLibrary((path) => readFile(join(folder, "out", path)));
  return { open, model: await loadCharacter(await open(), id, { configureLoader: withoutTextures }) };
}

/** The median time and allocation of each. They take turns, so that a slow spell of the machine falls on all. */
export function timeTicks(ticks: Record<string, () => void>): { name: string; ms: number; bytes: number }[] {
  const results = Object.entries(ticks).map(([name, tick]) => ({
    name,
    tick,
    ms: [] as number[],
    bytes: [] as number[],
  }));
  for (let round = 0; round < WARM_TICKS + TIMED_TICKS; round++) {
    for (const { tick, ms, bytes } of results) {
      const start = performance.now();
      tick();
      if (round < WARM_TICKS) continue;
      ms.push(performance.now() - start);
      bytes.push(allocatedBy(tick) - allocatedBy(() => {}));
    }
  }
  return results.map(({ name, ms, bytes }) => ({ name, ms: percentile(ms, 0.5), bytes: percentile(bytes, 0.5) }));
}

/** The growth of the space that new objects go to. Asking adds some of its own, so compare with doing nothing. */
function allocatedBy(work: () => void): number {
  const used = (): number =>
    getHeapSpaceStatistics().find(({ space_name }) => space_name === "new_space")?.space_used_size ?? 0;
  // The space shrinks if garbage is collected meanwhile, which the next try is unlikely to meet.
  for (let tries = 0; tries < 5; tries++) {
    const before = used();
    work();
    const growth = used() - before;
    if (growth >= 0) return growth;
  }
  return Number.POSITIVE_INFINITY;
}
