import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import type { GLTF } from "@gltf-transform/core";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { distanceBetween, Figure, io, NO_BLENDER, pixel, turn } from "../support/gltf-figure.js";
import { serveOnLoopback } from "../support/serving.js";
import { loadInThree } from "../support/three-player.js";
import { Watching } from "../support/watching.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

async function projectOf(name: string, figure = new Figure()): Promise<string> {
  writeFiles(join(root, name), { "characters/hero/character.yaml": "{}" });
  await io.write(join(root, name, "characters/hero/hero.gltf"), figure.document);
  return join(root, name);
}

function withNod(degrees: number): Figure {
  const figure = new Figure();
  const animation = figure.document.createAnimation("Nod");
  figure.key(figure.head, "rotation", [0, 1], [turn([1, 0, 0], 0), turn([1, 0, 0], degrees)].flat(), { animation });
  return figure;
}

describe("with no Blender", () => {
  test("a watch follows linked files, remakes only what changed, and ends as a clean build does", async () => {
    const cwd = await projectOf("watched", withNod(30));
    const watching = new Watching();
    onTestFinished(() => watching.close());
    await watching.start({ cwd, blender: NO_BLENDER.CLIPWRIGHT_BLENDER });
    expect(await watching.until("built")).toMatchObject({ sampled: 2 });

    const { resources } = await io.writeJSON(withNod(60).document, { basename: "hero" });
    writeFiles(cwd, { "characters/hero/hero.bin": resources["hero.bin"] });
    expect(await watching.until("built")).toMatchObject({ sampled: 1, changed: { clips: ["Nod"], model: false } });
    rmSync(join(cwd, "characters/hero/red skin.png"));
    expect((await watching.until("failed")).codes).toEqual(["unreadable-file"]);
    writeFiles(cwd, { "characters/hero/red skin.png": pixel(10) });
    expect(await watching.until("built")).toMatchObject({ sampled: 0, changed: { model: true } });
    await watching.close();

    await run(cwd, ["build", "--out", "clean", "--cache-dir", "empty"], NO_BLENDER);
    expect(snapshot(join(cwd, "out"))).toEqual(snapshot(join(cwd, "clean")));
  });

  test("a build with nothing to do loads no glTF library, and verify sees a changed texture", async () => {
    const cwd = await projectOf("idle");
    writeFiles(cwd, {
      "ban.mjs": 'import { register } from "node:module"; register("./hooks.mjs", import.meta.url);',
      "hooks.mjs": 'export const resolve = (name, _, next) => next(name.replace("@gltf-transform", "banned"));',
    });
    const banned = { ...NO_BLENDER, NODE_OPTIONS: "--no-deprecation --import ./ban.mjs" };
    const statuses = [];
    for (const env of [banned, NO_BLENDER, banned]) statuses.push((await run(cwd, ["build"], env)).status);
    expect(statuses.map((status) => status === 0)).toEqual([false, true, true]);
    writeFiles(cwd, { "characters/hero/red skin.png": pixel(10) });
    expect((await run(cwd, ["verify"], NO_BLENDER)).findings()).toMatchObject([{ code: "look-differs" }]);
  });

  test("doctor passes, until the project needs a Blender", async () => {
    const cwd = await projectOf("mixed");
    expect((await clipwright(cwd, ["doctor"], NO_BLENDER)).exitCode).toBe(0);
    writeFiles(cwd, { "characters/other.blend": "" });
    expect((await clipwright(cwd, ["doctor"], NO_BLENDER)).exitCode).toBe(3);
    const { status, of, findings } = await run(cwd, ["build"], NO_BLENDER);
    expect([status, of("started"), findings().map(({ code }) => code)]).toEqual([3, [], ["no-blender"]]);
  });
});

test("a Blender writes the FBX files of a glTF character", async () => {
  const cwd = await projectOf("fbx");
  writeFiles(cwd, { "pipeline.config.ts": 'export default { fbx: "unreal" };' });
  expect((await run(cwd, ["build"], NO_BLENDER)).findings()).toMatchObject([{ code: "no-blender" }]);
  expect((await run(cwd)).findings()).toEqual([]);
  expect(Object.keys(readManifest(join(cwd, "out")).characters.hero.fbx?.clips ?? {})).toEqual(["Wave"]);
});

test("a compact bundle with hidden meshes, a curve and an animated material is a source", async () => {
  const cwd = join(root, "bundles");
  writeFiles(cwd, { "characters/hero/character.yaml": "export: { curves: [power] }" });
  await inBlender(
    cwd,
    `
    rig, body = new_character(30)
    prop = add_boxes("Prop", [(0, 0, 0)])
    parent_to_bone(prop, rig, "arm")
    rig["power"] = 0.0
    add_action(rig, "Blink", {"arm:location": {1: (0, 0, 0), 11: (1, 0, 0)}, '["power"]': {1: 0.0, 11: 1.0}})
    add_driver(prop, "hide_render", "x > 0.25", rig)
    add_driver(body, "hide_render", "x > 0.65", rig)
    material = bpy.data.materials.new("Glow")
    material.use_nodes = True
    body.data.materials.append(material)
    add_driver(material.node_tree.nodes["Principled BSDF"].inputs["Roughness"], "default_value", "x", rig)
    save("characters/hero/hero.blend")`,
  );
  expect((await run(cwd, ["build", "--profile", "compact"])).status).toBe(0);
  const first = readPublished(join(cwd, "out"), "hero");
  writeFiles(cwd, { "again/characters/hero.glb": first.glb });
  const { findings } = await run(join(cwd, "again"), ["build"], NO_BLENDER);
  expect(findings()).toMatchObject([{ code: "extension-left-out", clip: "Blink" }]);

  const second = readPublished(join(cwd, "again/out"), "hero");
  const players = [await loadInThree(first.glb), await loadInThree(second.glb)] as const;
  const [before, after] = players.map(({ json }) => json.nodes.map(({ name }: GLTF.INode) => name).sort());
  expect(after).toEqual(before);
  expect(Object.keys(second.data.clips)).toEqual(["Blink"]);
  for (let frame = 0; frame < 10; frame++) {
    for (const player of players) player.pose("Blink", (frame + 0.01) / first.data.fps);
    expect(distanceBetween(...players), `frame ${frame}`).toBeLessThan(0.001);
    expect(players[1].point("curve_power")[0]).toBeCloseTo(frame / 10, 2);
  }
});

test("each bad file is refused with its cause", async () => {
  const onRequest = vi.fn((_, response) => response.end());
  const server = await serveOnLoopback(onRequest);
  onTestFinished(server.close);
  const whole = await new Figure().glb();
  const edited = (edit: (json: Required<GLTF.IGLTF>) => unknown) => new Figure().glb(edit);
  const withKeys = (times: number[], values: number[]) => {
    const figure = new Figure();
    figure.key(figure.head, "translation", times, values);
    return figure.glb();
  };
  const withImage = (image: Uint8Array) => {
    const figure = new Figure();
    figure.material.getBaseColorTexture()?.setImage(image);
    return figure.glb();
  };
  const text = readFileSync(join(await projectOf("text"), "characters/hero/hero.gltf"), "utf8");
  const cases: [file: string, content: string | Uint8Array, message: RegExp][] = [
    ["empty.glb", "", /is empty/],
    ["cut.glb", whole.subarray(0, -40), /cut off/],
    ["cut-text.gltf", text.slice(0, 60), /cut off/],
    ["pointer.glb", "version https://git-lfs.github.com/spec/v1\noid sha256:00", /Git LFS pointer/],
    ["picture.glb", pixel(0), /not a glTF file/],
    ["other-json.gltf", "{}", /not a glTF file/],
    ["old.gltf", '{"asset":{"version":"1.0"}}', /glTF 1\.0/],
    ["nothing.gltf", '{"asset":{"version":"2.0"}}', /no node that could be a bone/],
    ["no-buffer.gltf", text, /links characters.hero\.bin, which is missing/],
    ["address.gltf", text.replace("hero.bin", `${server.origin}/hero.bin`), /an address/],
    ["draco.glb", await edited((json) => (json.extensionsRequired = ["KHR_draco_mesh_compression"])), /Draco/],
    ["unknown.glb", await edited((json) => (json.extensionsRequired = ["ACME_magic"])), /requires ACME_magic/],
    ["cycle.glb", await edited(({ nodes }) => nodes[3].children?.push(0)), /each other's parents/],
    ["dangling.glb", await edited(({ skins }) => skins[0].joints.push(99)), /nodes\.99/],
    ["few-joints.glb", await edited(({ skins }) => skins[0].joints.pop()), /joint that its skin does not have/],
    ["mistyped.glb", await edited(({ nodes }) => (nodes[1].scale = [1])), /nodes\.1\.scale/],
    ["overrun.glb", await edited(({ accessors }) => (accessors[0].count = 2e9)), /runs past the end/],
    [
      "huge.glb",
      await edited(({ accessors }) => accessors.push({ count: 2e9, type: "MAT4", componentType: 5126 })),
      /limit is 2 GB/,
    ],
    ["cut-image.glb", await withImage(pixel(0).subarray(0, -20)), /image "red" cannot be read/],
    ["nan.glb", await withKeys([0, 1], [0, 0, 0, Number.NaN, 0, 0]), /holds NaN/],
    ["backwards.glb", await withKeys([1, 0], [0, 0, 0, 1, 0, 0]), /run backwards/],
    ["endless.glb", await withKeys([0, 1e9], [0, 0, 0, 1, 0, 0]), /frames, and the limit is/],
    [
      "bony.glb",
      await edited(({ skins }) => skins[0].joints.push(6) && delete skins[0].inverseBindMatrices),
      /4 bones, and the limit is 3/,
    ],
  ];
  const cwd = join(root, "bad");
  writeFiles(join(cwd, "characters"), Object.fromEntries(cases));
  writeFiles(cwd, { "pipeline.config.ts": "export default { limits: { bones: 3 } };" });
  const { status, findings } = await run(cwd, ["build"], NO_BLENDER);
  expect(status).toBe(1);
  expect(onRequest).not.toHaveBeenCalled();
  for (const [file, , message] of cases) {
    const errors = findings(file.split(".")[0]).filter(({ severity }) => severity === "error");
    expect.soft(errors).toMatchObject([{ file: `characters/${file}`, message: expect.stringMatching(message) }]);
  }
});
