import { join } from "node:path";
import { blenderScript, percentile, printTable, timeAndMemory } from "./measure.js";
import { type Edit, measureSaves } from "./saves.js";
import { buildFromNothing } from "./speed.js";

const FILE = "hero.blend";
const TENTH = "tenth.blend";
const EDITS: [edit: Edit, count: number, name: string][] = [
  ["key", 21, "Save of one key"],
  ["shape key", 3, "Save of one shape key"],
  ["texture", 3, "Save of the texture"],
  ["compressed key", 11, "Save of one key, in a compressed file"],
];

/** A character of production size beside the stock exporter, and beside a tenth of itself. */
export async function hero(folder: string, blender: string): Promise<void> {
  await blenderScript(blender, "make_hero.py", [join(folder, TENTH), "0.1"]);
  await blenderScript(blender, "make_hero.py", [join(folder, FILE), "1"]);
  const stock = await timeAndMemory(
    blenderScript(blender, "stock_export.py", [join(folder, "stock.glb")], join(folder, FILE)),
  );
  const tenth = await medianBuild(folder, blender, TENTH);
  const whole = await medianBuild(folder, blender, FILE);
  const edits = EDITS.flatMap(([edit, count]) => Array<Edit>(count).fill(edit));
  const saves = await measureSaves(folder, blender, FILE, edits);

  const cells = (time: number, megabytes: number): string[] => [
    `${time.toFixed(time < 3 ? 2 : 1)} s`,
    `${(stock.time / time).toFixed(1)}×`,
    `${megabytes.toFixed(0)} MB`,
    `${(megabytes / stock.all).toFixed(2)}×`,
  ];
  const saveRows = EDITS.map(([edit, , name]) => {
    const own = saves.filter((_, index) => edits[index] === edit);
    const time = percentile(
      own.map(({ seconds }) => seconds),
      0.5,
    );
    const megabytes = Math.max(...own.map(({ memory }) => memory.own + memory.children));
    return [name, ...cells(time, megabytes), [...new Set(own.flatMap(({ made }) => made))].join(", ")];
  });
  printTable("The hero", [
    ["", "Time", "Against stock", "Most memory", "Against stock's", "Made again"],
    ["Stock exporter", ...cells(stock.time, stock.all), ""],
    ["Build with an empty cache", ...cells(whole.time, whole.all), ""],
    ...saveRows,
  ]);
  printTable("Ten times the vertices and pixels", [
    ["", "Empty cache", "Against the first", "Node's most memory", "All our processes' most memory"],
    ...Object.entries({ "A tenth of the hero": tenth, "The hero": whole }).map(([name, { time, own, all }]) => [
      name,
      `${time.toFixed(1)} s`,
      `${(time / tenth.time).toFixed(1)}×`,
      ...[own, all].map((most) => `${most.toFixed(0)} MB`),
    ]),
  ]);
}

/** The median time of three builds from nothing, with the most memory that any of them took. */
async function medianBuild(folder: string, blender: string, file: string) {
  const runs = [];
  for (let run = 0; run < 3; run++) runs.push(await timeAndMemory(buildFromNothing(folder, blender, file)));
  const [time, own, all] = [runs.map((run) => run.time), runs.map((run) => run.own), runs.map((run) => run.all)];
  return { time: percentile(time, 0.5), own: Math.max(...own), all: Math.max(...all) };
}
