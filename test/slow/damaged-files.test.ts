import { cpSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { execa } from "execa";
import jpeg from "jpeg-js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { unpackBlend } from "../../src/blender/blend-file/unpack-blend.js";
import { readGlb, writeGlb } from "../../src/format/glb.js";
import { encodeKtx2 } from "../../src/textures/ktx2.js";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { readManifest, run, writeFiles } from "../support/cli.js";
import { type Damage, damaged, NESTED, toBytes, toMembers, toNumbers } from "../support/damage.js";
import { Figure, NO_BLENDER, pixel } from "../support/gltf-figure.js";
import { GODOT } from "../support/godot.js";
import { askGodot, makeGodotProject } from "../support/godot-project.js";
import { bvhText, fbxText } from "../support/motion-files.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const STORED = join(REPO, "test/fixtures/format-1");
const SMALL_HEAP = { NODE_OPTIONS: "--max-old-space-size=512" };
const OUT = join(root, "packed/out");
const BLEND = readFileSync(join(STORED, "project/characters/hero/hero.blend"));
const BINARY_FBX = readFileSync(join(STORED, "compact/post/AN_post_Slide.04899fb51a126345.fbx"));
const BVH = Buffer.from(bvhText());
const TEXT_FBX = Buffer.from(
  fbxText(
    [
      { name: "Hips", type: "LimbNode" },
      { name: "Hat", type: "Mesh", parent: "Hips" },
    ],
    [
      {
        name: "Turn",
        span: [0, 9],
        curves: [{ node: "Hips", property: "Lcl Rotation", axis: "Y", keys: { 0: 0, 9: 90 } }],
      },
    ],
  ),
);

function replacing(whole: Buffer, old: string, text: string): Damage {
  const start = whole.indexOf(old);
  expect(start).toBeGreaterThan(0);
  return { name: text, start, end: start + old.length, text };
}

async function faultsOf(reader: string, folder: string, file: string, damages: Damage[]): Promise<string[]> {
  writeFiles(root, { "job.json": JSON.stringify({ reader, folder, file, damages }) });
  const args = [join(REPO, "test/support/read-damaged.mjs"), join(root, "job.json")];
  const { failed, stdout, stderr } = await execa(process.execPath, args, {
    env: SMALL_HEAP,
    timeout: 90_000,
    reject: false,
  });
  return failed ? [`It ended on: ${stderr.slice(-1500)}`] : JSON.parse(stdout);
}

/** Builds a character from each file. A refusal must name the file or its image, and give a way out. */
async function faultsInBuilding(folder: string, files: [name: string, glb: Uint8Array][], settings = "{}") {
  const cwd = join(root, folder);
  writeFiles(cwd, { "pipeline.config.ts": `export default { export: ${settings} };` });
  for (const [index, [, glb]] of files.entries()) writeFiles(cwd, { [`characters/c${index}.glb`]: glb });
  const { findings, built } = await run(cwd, ["build"], { ...NO_BLENDER, ...SMALL_HEAP });
  return files.flatMap(([name], index) => {
    const errors = findings(`c${index}`).filter(({ severity }) => severity === "error");
    if (errors.length === 0 && !built(`c${index}`)) return `${name}: no outcome`;
    return errors
      .filter(
        ({ code, file, message, fix }) =>
          code === "internal-error" || !(file || message.startsWith("The image")) || !fix,
      )
      .map(({ code, message }) => `${name}: ${code}: ${message}`);
  });
}

beforeAll(async () => {
  writeFiles(root, {
    "packed/characters/hero/hero.glb": await new Figure().glb(),
    "packed/characters/hero/character.yaml": "packs: { extra: [Wave] }",
  });
  expect((await run(join(root, "packed"), ["build"], NO_BLENDER)).status).toBe(0);
});

describe("a damaged source", () => {
  test("in glTF is built or refused", async () => {
    const whole = await new Figure().glb();
    const damages = [...toBytes(whole, 30), ...toMembers(whole, 90)];
    const files = damages.map((damage): [string, Buffer] => [damage.name, damaged(whole, damage)]);
    expect(await faultsInBuilding("gltf", files)).toEqual([]);
  });

  test("in glTF is refused for what would be passed on unread", async () => {
    const cwd = join(root, "passed-on");
    const { json, binary } = readGlb(
      await new Figure().glb((own) => Object.assign(own.nodes[0], { extras: { a: "@" } })),
    );
    writeFiles(cwd, {
      "characters/deep.glb": writeGlb(JSON.stringify(json).replace('"@"', NESTED), [binary]),
      "characters/pale.glb": await new Figure().glb((own) => Object.assign(own.materials[0], { emissiveFactor: "x" })),
    });
    const { findings } = await run(cwd, ["build"], NO_BLENDER);
    expect([findings("deep"), findings("pale")]).toMatchObject([
      [{ message: expect.stringContaining("more than 100 levels deep") }],
      [{ message: expect.stringContaining("materials.0.emissiveFactor is not as glTF asks") }],
    ]);
  });

  test("with an image that is to be converted is built or refused", async () => {
    const picture = { width: 16, height: 16, data: Buffer.alloc(1024, "abcde") };
    const ktx2 = encodeKtx2(picture, { role: "color", isCutOut: false, isPixelArt: false }, "etc1s", () => {});
    const files: [string, Uint8Array][] = [];
    for (const whole of [pixel(200), jpeg.encode(picture).data, ktx2]) {
      for (const damage of toBytes(whole, 4)) {
        const uri = `data:image/png;base64,${damaged(whole, damage).toString("base64")}`;
        files.push([damage.name, await new Figure().glb((json) => json.images.splice(0, 1, { uri }))]);
      }
    }
    expect(await faultsInBuilding("images", files, '{ textures: "webp", maxTextureSize: 8 }')).toEqual([]);
  });

  test("from Blender, packed or not, is read within the limits", async () => {
    const plain = await unpackBlend(BLEND);
    for (const [file, whole] of Object.entries({
      "zstd.blend": BLEND,
      "plain.blend": plain,
      "gzip.blend": gzipSync(plain),
    })) {
      writeFiles(root, { [file]: whole });
      expect.soft(await faultsOf("blend", root, file, toBytes(whole, 100)), file).toEqual([]);
    }
  });

  test("in FBX has its header read", async () => {
    writeFiles(root, { "binary.fbx": BINARY_FBX });
    expect(await faultsOf("header", root, "binary.fbx", toBytes(BINARY_FBX, 1000))).toEqual([]);
  });

  // Only Linux can limit a process's memory in this way.
  test.runIf(process.platform === "linux")("in FBX or BVH is imported or refused", async () => {
    const sources: [string, Buffer, Damage[]][] = [
      ["binary.fbx", BINARY_FBX, toBytes(BINARY_FBX, 30)],
      [
        "text.fbx",
        TEXT_FBX,
        [
          ...toBytes(TEXT_FBX, 10),
          ...toNumbers(TEXT_FBX, 20),
          replacing(TEXT_FBX, '"TimeMode", "enum", "", "",6', '"CustomFrameRate", "double", "", "",9e9'),
        ],
      ],
      ["motion.bvh", BVH, [...toBytes(BVH, 10), ...toNumbers(BVH, 20)]],
    ];
    for (const [file, whole, damages] of sources) {
      for (const damage of damages)
        writeFiles(root, { [`imports/${damage.name.replace(/\W+/g, " ")} ${file}`]: damaged(whole, damage) });
    }
    expect(await inBlender(root, 'import read_damaged\nanswer(read_damaged.faults_in("imports"))')).toEqual([]);
  });
});

describe("a damaged build", () => {
  const damagesTo = (folder: string, file: string, count: number): Damage[] => {
    const whole = readFileSync(join(folder, file));
    return [...toBytes(whole, count / 2), ...toMembers(whole, count)];
  };

  test.each(["runtime", "publisher"])("has its manifest read or refused by the %s", async (reader) => {
    expect(await faultsOf(reader, OUT, "manifest.json", damagesTo(OUT, "manifest.json", 300))).toEqual([]);
  });

  test("has its journal finished or dropped", async () => {
    const folder = join(root, "journal");
    writeFiles(folder, { "journal.json": JSON.stringify({ write: ["hero/hero.glb"], remove: ["hero/old.glb"] }) });
    expect(await faultsOf("journal", folder, "journal.json", damagesTo(folder, "journal.json", 64))).toEqual([]);
  });

  test("is loaded or refused by the runtime, even if the manifest vouches for it", async () => {
    const [{ data }, { bundle }, { packs }] = [join(STORED, "standard"), join(STORED, "compact"), OUT].map(
      (folder) => readManifest(folder).characters.hero,
    );
    for (const [folder, file] of [
      [join(STORED, "standard"), data.path],
      [join(STORED, "compact"), bundle.path],
      [OUT, packs?.extra.path ?? ""],
    ])
      expect.soft(await faultsOf("runtime", folder, file, damagesTo(folder, file, 100)), file).toEqual([]);
  });

  test.skipIf(!GODOT)("has its manifest read or refused by the Godot add-on", async () => {
    const game = join(root, "game");
    await makeGodotProject(game);
    cpSync(OUT, join(game, "out"), { recursive: true });
    const whole = readFileSync(join(OUT, "manifest.json"));
    const manifests = damagesTo(OUT, "manifest.json", 300).map((damage, index) => {
      writeFileSync(join(game, `out/${index}.json`), damaged(whole, damage));
      return `res://out/${index}.json`;
    });
    const { answer } = await askGodot<string[]>(game, "damaged.gd", { manifests });
    expect(answer.filter((error) => error && !error.includes("res://out"))).toEqual([]);
    expect(answer.filter(Boolean).length).toBeGreaterThan(manifests.length / 2);
  });
});
