import { copyFileSync, mkdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { askBlender, distanceFromBlender } from "../test/support/against-blender.js";
import { readPublished, writeFiles } from "../test/support/cli.js";
import { blenderScript, clipwright, printTable } from "./measure.js";

const SOURCES = {
  alien: "quaternius-alien/Alien.blend",
  robot: "tps-red-robot/red_robot.blend",
  knight: "kaykit-knight/Knight.glb",
};
// What gltfpack needs to keep names, keys and precision as we do.
const GLTFPACK = ["-cc", "-kn", "-af", "0", "-ar", "16", "-at", "24", "-as", "24"];
const BUILDS = [0.5, 0.1].flatMap((toleranceMm) =>
  ["standard", "compact"].map((profile) => ({ profile, toleranceMm })),
);

/** Three public characters beside the stock exporter at its defaults, and beside gltfpack on that export. */
export async function size(folder: string, blender: string, characters: string): Promise<void> {
  mkdirSync(join(folder, "characters"));
  const ids = Object.keys(SOURCES);
  const blendOf = (id: string): string => join(folder, "characters", `${id}.blend`);
  const peers = { stock: [] as number[], gltfpack: [] as number[] };
  const truths = [];
  for (const [id, source] of Object.entries(SOURCES)) {
    if (source.endsWith(".glb"))
      await blenderScript(blender, "import_gltf.py", [join(characters, source), blendOf(id)]);
    else copyFileSync(join(characters, source), blendOf(id));
    const [stock, packed] = [join(folder, `${id}-stock.glb`), join(folder, `${id}-packed.glb`)];
    await blenderScript(blender, "stock_export.py", [stock, "defaults"], blendOf(id));
    await execa("gltfpack", ["-i", stock, "-o", packed, ...GLTFPACK], { preferLocal: true });
    peers.stock.push(statSync(stock).size);
    peers.gltfpack.push(statSync(packed).size);
    truths.push(await askBlender(blendOf(id), { blender }));
  }

  const total = (sizes: number[]): number => sizes.reduce((sum, bytes) => sum + bytes, 0);
  const cells = (sizes: number[]): string[] =>
    [...sizes, total(sizes)].map((bytes) => `${(bytes / 1e6).toFixed(2)} MB`);
  const rows = [["", ...ids, "Sum", "Against its peer", "Recorded error", "Bones in three.js"]];
  for (const [name, sizes] of Object.entries(peers)) rows.push([name, ...cells(sizes), "", "", ""]);
  for (const { profile, toleranceMm } of BUILDS) {
    writeFiles(folder, {
      "pipeline.config.ts": `export default ${JSON.stringify({ profile, toleranceMm, layout: "actions" })};`,
    });
    await clipwright(folder, blender, ["build"]);
    const published = ids.map((id) => readPublished(join(folder, "out"), id));
    const sizes = published.map(({ glb }) => glb.length);
    const recorded = Math.max(
      ...published.flatMap(({ data }) => Object.values(data.clips).map(({ errorMm }) => errorMm)),
    );
    let played = 0;
    for (const [index, { glb }] of published.entries())
      played = Math.max(played, (await distanceFromBlender(glb, truths[index])).bonesMm);
    const peer = profile === "standard" ? "stock" : "gltfpack";
    const ratio = `${(total(sizes) / total(peers[peer])).toFixed(3)}× ${peer}`;
    rows.push([
      `${profile} at ${toleranceMm} mm`,
      ...cells(sizes),
      ratio,
      `${recorded.toFixed(3)} mm`,
      `${played.toFixed(3)} mm`,
    ]);
  }
  printTable("Size", rows);
}
