import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Spec, StateSpec } from "../src/index.js";
import { askBlender, distanceFromBlender } from "../test/support/against-blender.js";
import { readPublished, writeFiles } from "../test/support/cli.js";
import { blenderScript, clipwright, medianOf, percentile, printTable, seconds, timeAndMemory } from "./measure.js";
import { measureSaves } from "./saves.js";

export const CLIPS = 120;
const SAVES = 200;
const TAKE_FRAMES = 1000;
export const FILE = "human.blend";

export function buildFromNothing(folder: string, blender: string, file = FILE) {
  for (const name of ["out", ".clipwright"]) rmSync(join(folder, name), { recursive: true, force: true });
  return clipwright(folder, blender, ["build", file]);
}

export async function generate(folder: string, blender: string, file: string, clips: number): Promise<void> {
  await blenderScript(blender, "make_rigify.py", [join(folder, file), String(clips)]);
}

/** A state for every clip, each held to its neighbours and to rules of space. The motion is random, so most fail. */
function checkingSpec(): Spec {
  const name = (index: number): string => `Move${String(index % CLIPS).padStart(4, "0")}`;
  const states = Array.from({ length: CLIPS }, (_, index): [string, StateSpec] => [
    name(index),
    { play: "free", next: [name(index + 1)], rules: { from: [name(index + 2)], inPlace: true, staysNear: name(0) } },
  ]);
  return { name: "benchmark", states: Object.fromEntries(states) };
}

/** The Rigify character beside the stock exporter: from nothing, with nothing changed, and at each save. */
export async function speed(folder: string, blender: string): Promise<void> {
  await generate(folder, blender, FILE, CLIPS);
  const stock = await seconds(() =>
    blenderScript(blender, "stock_export.py", [join(folder, "stock.glb")], join(folder, FILE)),
  );
  const cold = await medianOf(3, () => seconds(() => buildFromNothing(folder, blender)));
  const idle = await medianOf(9, () => seconds(() => clipwright(folder, blender, ["build", FILE])));
  const { blenderJobs } = JSON.parse(
    (await clipwright(folder, blender, ["build", FILE])).stdout.split("\n").at(-1) ?? "",
  );
  writeFiles(folder, { "pipeline.config.ts": `export default ${JSON.stringify({ spec: checkingSpec() })};` });
  const checked = await medianOf(3, () => seconds(() => buildFromNothing(folder, blender)));
  const saves = await measureSaves(folder, blender, FILE, Array(SAVES).fill("key"));
  const saveTimes = saves.map((save) => save.seconds);

  const row = (name: string, time: number): string[] => [
    name,
    `${time.toFixed(time < 1 ? 3 : 1)} s`,
    `${(stock / time).toFixed(1)}×`,
  ];
  printTable("Time", [
    ["", "Time", "Against stock"],
    row("Stock exporter", stock),
    row("Build with an empty cache", cold),
    row("The same, with checks", checked),
    row(`Build with nothing changed (${blenderJobs} jobs)`, idle),
    row("Save with one clip changed, with checks, median", percentile(saveTimes, 0.5)),
    row("The same, 95th percentile", percentile(saveTimes, 0.95)),
  ]);
  const quarters = [0, 1, 2, 3].map((quarter) => saves.slice((quarter * SAVES) / 4, ((quarter + 1) * SAVES) / 4));
  const peaks = (whose: "own" | "children"): string[] =>
    quarters.map((part) => `${Math.max(...part.map(({ memory }) => memory[whose])).toFixed(0)} MB`);
  printTable("Most memory in one watch", [
    ["Saves", ...quarters.map((_, quarter) => `to ${((quarter + 1) * SAVES) / 4}`)],
    ["Node", ...peaks("own")],
    ["Blenders", ...peaks("children")],
  ]);
}

/** Ten times the clips, and ten times the frames of one take. */
export async function scale(folder: string, blender: string): Promise<void> {
  const table = async (script: string, unit: string, least: number): Promise<void> => {
    const rows = [[unit, "Empty cache", "Against the first", "Node's most memory", "All our processes' most memory"]];
    let first: number | undefined;
    for (const size of [least, least * 10]) {
      const file = `${size}.blend`;
      await blenderScript(blender, script, [join(folder, file), String(size)]);
      const { time, own, all } = await timeAndMemory(buildFromNothing(folder, blender, file));
      first ??= time;
      const megabytes = [own, all].map((most) => `${most.toFixed(0)} MB`);
      rows.push([String(size), `${time.toFixed(1)} s`, `${(time / first).toFixed(1)}×`, ...megabytes]);
    }
    printTable(`Ten times the ${unit.toLowerCase()}`, rows);
  };
  await table("make_rigify.py", "Clips", CLIPS);
  await table("make_take.py", "Frames", TAKE_FRAMES);
}

export async function accuracy(folder: string, blender: string): Promise<void> {
  await generate(folder, blender, FILE, CLIPS);
  const truth = await askBlender(join(folder, FILE), { blender });
  const rows = [["Profile", "Tolerance", "Recorded error", "Bones in three.js"]];
  for (const profile of ["standard", "compact"]) {
    for (const toleranceMm of [0.5, 0.1]) {
      writeFiles(folder, { "character.yaml": `toleranceMm: ${toleranceMm}` });
      await clipwright(folder, blender, ["build", FILE, "--profile", profile]);
      const { glb, data } = readPublished(join(folder, "out"), "human");
      const recorded = Math.max(...Object.values(data.clips).map(({ errorMm }) => errorMm));
      const { bonesMm } = await distanceFromBlender(glb, truth);
      rows.push([profile, ...[toleranceMm, recorded, bonesMm].map((mm) => `${mm.toFixed(3)} mm`)]);
    }
  }
  printTable("Error on the Rigify character", rows);
}
