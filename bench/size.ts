import { copyFileSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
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
export const GLTFPACK = ["-cc", "-kn", "-af", "0", "-ar", "16", "-at", "24", "-as", "24"];
const BUILDS = [0.5, 0.1].flatMap((toleranceMm) =>
  ["standard", "compact"].map((profile) => ({ profile, toleranceMm })),
);
const MEASURES = {
  Size: (file: Uint8Array) => file.length,
  "Size as sent, with both sides gzipped": (file: Uint8Array) => gzipSync(file).length,
};

/** Three public characters beside the stock exporter at its defaults, and beside gltfpack on that export. */
export async function size(folder: string, blender: string, characters: string): Promise<void> {
  mkdirSync(join(folder, "characters"));
  const ids = Object.keys(SOURCES);
  const blendOf = (id: string): string => join(folder, "characters", `${id}.blend`);
  const peers = { stock: [] as Uint8Array[], gltfpack: [] as Uint8Array[] };
  const truths = [];
  for (const [id, source] of Object.entries(SOURCES)) {
    if (source.endsWith(".glb"))
      await blenderScript(blender, "import_gltf.py", [join(characters, source), blendOf(id)]);
    else copyFileSync(join(characters, source), blendOf(id));
    const [stock, packed] = [join(folder, `${id}-stock.glb`), join(folder, `${id}-packed.glb`)];
    await blenderScript(blender, "stock_export.py", [stock, "defaults"], blendOf(id));
    await execa("gltfpack", ["-i", stock, "-o", packed, ...GLTFPACK], { preferLocal: true });
    peers.stock.push(readFileSync(stock));
    peers.gltfpack.push(readFileSync(packed));
    truths.push(await askBlender(blendOf(id), { blender }));
  }

  const builds = [];
  for (const { profile, toleranceMm } of BUILDS) {
    writeFiles(folder, {
      "pipeline.config.ts": `export default ${JSON.stringify({ profile, toleranceMm, layout: "actions" })};`,
    });
    await clipwright(folder, blender, ["build"]);
    const published = ids.map((id) => readPublished(join(folder, "out"), id));
    const recorded = Math.max(
      ...published.flatMap(({ data }) => Object.values(data.clips).map(({ errorMm }) => errorMm)),
    );
    let played = 0;
    for (const [index, { glb }] of published.entries())
      played = Math.max(played, (await distanceFromBlender(glb, truths[index])).bonesMm);
    builds.push({
      name: `${profile} at ${toleranceMm} mm`,
      files: published.map(({ glb }) => glb),
      peer: profile === "standard" ? ("stock" as const) : ("gltfpack" as const),
      errors: [recorded, played].map((mm) => `${mm.toFixed(3)} mm`),
    });
  }

  for (const [title, sizeOf] of Object.entries(MEASURES)) {
    const total = (files: Uint8Array[]): number => files.reduce((sum, file) => sum + sizeOf(file), 0);
    const cells = (files: Uint8Array[]): string[] =>
      [...files.map(sizeOf), total(files)].map((bytes) => `${(bytes / 1e6).toFixed(3)} MB`);
    printTable(title, [
      ["", ...ids, "Sum", "Against its peer", "Recorded error", "Bones in three.js"],
      ...Object.entries(peers).map(([name, files]) => [name, ...cells(files), "", "", ""]),
      ...builds.map(({ name, files, peer, errors }) => {
        const ratio = `${(total(files) / total(peers[peer])).toFixed(3)}× ${peer}`;
        return [name, ...cells(files), ratio, ...errors];
      }),
    ]);
  }
}
