import { cpus } from "node:os";
import { resolve } from "node:path";
import { parseArgs } from "node:util";
import { execa } from "execa";
import { BLENDER, removeFolder, temporaryFolder } from "../test/support/blender.js";
import { boxes } from "./boxes.js";
import { controller } from "./controller.js";
import { download } from "./download.js";
import { farm } from "./farm.js";
import { hero } from "./hero.js";
import { preview } from "./preview.js";
import { queue } from "./queue.js";
import { retarget } from "./retarget.js";
import { runtime } from "./runtime.js";
import { shards } from "./shards.js";
import { size } from "./size.js";
import { skin } from "./skin.js";
import { accuracy, scale, speed } from "./speed.js";

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { blender: { type: "string", multiple: true, default: [BLENDER] }, characters: { type: "string" } },
});

function withCharacters(part: (folder: string, blender: string, characters: string) => Promise<void>) {
  return async (folder: string, blender: string): Promise<void> => {
    if (values.characters) await part(folder, blender, resolve(values.characters));
    else console.log(`\nThe ${part.name} part was skipped: give --characters, the folder of the public characters.`);
  };
}

const parts: Record<string, (folder: string, blender: string) => Promise<void>> = {
  speed,
  hero,
  download,
  scale,
  accuracy,
  runtime,
  boxes,
  controller,
  preview,
  farm,
  queue,
  shards,
  size: withCharacters(size),
  skin: withCharacters(skin),
  retarget: withCharacters(retarget),
};

const wanted = positionals.length > 0 ? positionals : Object.keys(parts);
if (wanted.some((name) => !(name in parts))) throw new Error(`The parts are ${Object.keys(parts).join(", ")}.`);

console.log(`${cpus().length} cores of ${cpus()[0].model}, Node ${process.versions.node}`);
for (const blender of values.blender) {
  console.log(`\n## ${/Blender \d[\d.]*/.exec((await execa(blender, ["--version"])).stdout)?.[0]}`);
  for (const name of wanted) {
    const folder = temporaryFolder();
    await parts[name](folder, blender).finally(() => removeFolder(folder));
  }
}
