import { readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import { weighBundle } from "../src/gltf/weigh/weigh-bundle.js";
import { readPublished, writeFiles } from "../test/support/cli.js";
import { blenderScript, clipwright, printTable, seconds } from "./measure.js";
import { GLTFPACK } from "./size.js";

const FILE = "hero.blend";
const BUILDS = {
  "Textures as they are": {},
  "`webp`": { textures: "webp" },
  "`ktx2`": { textures: "ktx2" },
  "`webp` at 2048": { textures: "webp", maxTextureSize: 2048 },
  "`ktx2` at 2048": { textures: "ktx2", maxTextureSize: 2048 },
};

/** What the hero weighs to download and in video memory, beside the stock exporter's file and gltfpack's. */
export async function download(folder: string, blender: string): Promise<void> {
  const [blend, stock, packed] = [FILE, "stock.glb", "packed.glb"].map((name) => join(folder, name));
  await blenderScript(blender, "make_hero.py", [blend, "1"]);
  await blenderScript(blender, "stock_export.py", [stock, "defaults"], blend);
  const gltfpack = (flags: string[], reject: boolean) =>
    execa("gltfpack", ["-i", stock, "-o", packed, ...GLTFPACK, ...flags], { preferLocal: true, reject });
  for (const flag of ["-tc", "-tw"])
    console.log(`gltfpack ${flag}: ${(await gltfpack([flag], false)).stderr || "works"}`);
  await gltfpack([], true);

  const rows = Object.entries({ "Stock exporter": stock, gltfpack: packed }).map(([name, path]) => [
    name,
    ...cells(readFileSync(path)),
    "",
  ]);
  for (const [name, settings] of Object.entries(BUILDS)) {
    const config = { profile: "compact", export: settings };
    writeFiles(folder, { "pipeline.config.ts": `export default ${JSON.stringify(config)};` });
    const time = await seconds(() => clipwright(folder, blender, ["build", FILE]));
    rows.push([name, ...cells(readPublished(join(folder, "out"), "hero").glb), `${time.toFixed(1)} s`]);
  }
  printTable("The hero's download and video memory", [
    ["", "File", "Gzipped", "Its texture", "The texture in video memory", "Build, from the row above"],
    ...rows,
  ]);
}

function cells(glb: Uint8Array): string[] {
  const [{ bytes, memoryBytes }] = weighBundle({ glb: glb, packs: [] }).textures;
  return [glb.length, gzipSync(glb).length, bytes, memoryBytes].map((size) => `${(size / 1e6).toFixed(2)} MB`);
}
