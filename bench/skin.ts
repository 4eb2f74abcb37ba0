import { copyFileSync, cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { askForSkin, skinErrorInThree } from "../test/support/against-skin.js";
import { readPublished, writeFiles } from "../test/support/cli.js";
import { blenderScript, medianOf, percentile, printTable, seconds } from "./measure.js";
import { measureSaves } from "./saves.js";
import { buildFromNothing } from "./speed.js";

const FILE = "character.blend";
const SAVES = 11;

interface Subject {
  /** The meshes that are measured, and the prefix of the actions' names that the clips lack. */
  meshes: string[];
  prefix?: string;
  write(folder: string): Promise<unknown> | undefined;
}

/** Each skin beside the stock exporter's, on the fighter and on public characters. */
export async function skin(folder: string, blender: string, characters: string): Promise<void> {
  const copy = (source: string) => (project: string) =>
    void copyFileSync(join(characters, source), join(project, FILE));
  const subjects: Record<string, Subject> = {
    fighter: {
      meshes: ["Body", "Cape"],
      async write(project) {
        await blenderScript(blender, join(characters, "../faults/make-fighter.py"), [project]);
        cpSync(join(project, "fighter.blend"), join(project, FILE));
      },
    },
    alien: { meshes: ["BaseAlien"], prefix: "Alien_", write: copy("quaternius-alien/Alien.blend") },
    knight: { meshes: ["Body"], write: copy("cartoon-knight/The Cartoon Knight_anim.blend") },
  };
  for (const [name, subject] of Object.entries(subjects)) {
    const project = join(folder, name);
    mkdirSync(project);
    await subject.write(project);
    printTable(`The skin of the ${name}`, await measure(project, blender, subject));
  }
}

async function measure(project: string, blender: string, { meshes, prefix = "" }: Subject): Promise<string[][]> {
  const [blend, exported] = [FILE, "stock.glb"].map((name) => join(project, name));
  const truth = await askForSkin(blend, meshes, blender);
  const stockTime = await seconds(() => blenderScript(blender, "stock_export.py", [exported, "applied"], blend));
  const cells = async (glb: Uint8Array, time: number, playback: Parameters<typeof skinErrorInThree>[2]) => [
    `${(await skinErrorInThree(glb, truth, playback)).worstMm.toFixed(2)} mm`,
    `${(glb.length / 1e6).toFixed(2)} MB`,
    `${time.toFixed(1)} s`,
  ];
  const rows = [
    ["", "Worst vertex", "Size", "Empty cache", "Save, median", "Until it is no draft", "Added"],
    ["Stock exporter", ...(await cells(readFileSync(exported), stockTime, {})), "", "", ""],
  ];
  const original = readFileSync(blend);
  for (const kind of ["plain", "exact"]) {
    writeFiles(project, { [FILE]: original, "pipeline.config.ts": `export default { export: { skin: "${kind}" } };` });
    const cold = await medianOf(3, () => seconds(() => buildFromNothing(project, blender, FILE)));
    const { glb, data } = readPublished(join(project, "out"), "character");
    const clipOf = (action: string): string => (action in data.clips ? action : action.replace(prefix, ""));
    const figures = await cells(glb, cold, { clipOf });
    const saves = await measureSaves(project, blender, FILE, Array(SAVES).fill("key"));
    // A save that changes nothing in the bundle leaves the manifest older than the file.
    const changing = saves.filter((each) => each.seconds > 0);
    const medians = (["seconds", "finalSeconds"] as const).map((key) =>
      percentile(
        changing.map((each) => each[key]),
        0.5,
      ),
    );
    const added = data.skin ? `${data.skin.joints} joints, ${data.skin.morphs} morphs` : "";
    rows.push([kind, ...figures, ...medians.map((time) => `${time.toFixed(2)} s`), added]);
  }
  return rows;
}
