import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { KHRMaterialsVariants } from "@gltf-transform/extensions";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { openInThree } from "../support/against-mixer.js";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, seenInChromium } from "../support/browser.js";
import { clipwright, type Run, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { Figure, NO_BLENDER, pixel } from "../support/gltf-figure.js";
import { near, openBundle } from "../support/scenes.js";
import { gltfErrors } from "../support/validate-gltf.js";
import { drawnIn, namesDrawnIn } from "../support/worn.js";

const folder = temporaryFolder();
afterAll(() => removeFolder(folder));

/** The figure with other meshes: a body of the same name in a blue texture, and a crown in place of the hat. */
function royal(): Figure {
  const figure = new Figure();
  figure.material.setName("Silk").getBaseColorTexture()?.setImage(pixel(10));
  figure.hat.setName("Crown").setTranslation([0, 0.5, 0.1]);
  return figure;
}

/** The figure, with a variant of its own and a material that nothing uses. */
function withVariant(): Figure {
  const figure = new Figure();
  const variants = figure.document.createExtension(KHRMaterialsVariants);
  const mapping = variants
    .createMapping()
    .addVariant(variants.createVariant("night"))
    .setMaterial(figure.document.createMaterial("Dark"));
  const [primitive] = figure.hat.getMesh()?.listPrimitives() ?? [];
  primitive.setExtension(KHRMaterialsVariants.EXTENSION_NAME, variants.createMappingList().addMapping(mapping));
  figure.document.createMaterial("Spare");
  return figure;
}

function rebind(figure: Figure, head: [number, number, number]): void {
  figure.body.getSkin()?.dispose();
  figure.body.dispose();
  figure.wave.dispose();
  figure.skinned("Body", [figure.hips, figure.spine, figure.head.setTranslation(head)]);
}

describe("glTF sources", () => {
  const root = join(folder, "gltf");
  const ROYAL = "costumes:\n  royal: { file: royal.glb, replaces: [Body, Hat] }\n";
  const refused: Record<string, [yaml: string, code: string, text: string, costume?: (figure: Figure) => unknown]> = {
    moved: [ROYAL, "bad-costume", "its head is 50 mm", (figure) => rebind(figure, [0, 0.35, 0])],
    renamed: [
      ROYAL,
      "bad-costume",
      'weights for "skull"',
      (figure) => figure.head.setName("skull") && figure.hat.dispose(),
    ],
    holder: [ROYAL, "bad-costume", '"Crown" is on the bone "skull"', (figure) => figure.head.setName("skull")],
    absent: ["costumes: { a: { file: royal.glb }, b: { file: no.glb } }", "unreadable-file", "is missing"],
    object: ["costumes: { a: { file: royal.glb, objects: [Hut] } }", "unknown-name", '"Hut"'],
    replaced: ["costumes: { a: { file: royal.glb, replaces: [Hut] } }", "unknown-name", 'Did you mean "Hat"'],
    from: [`${ROYAL}palettes: { a: { Clothe: "#f00" } }`, "unknown-name", 'Did you mean "Cloth"'],
    to: [`${ROYAL}palettes: { a: { Cloth: Gold } }`, "unknown-name", "has no such material"],
    unquoted: ["palettes:\n  a:\n    Cloth: #f00", "bad-settings", "a colour in quotes"],
  };
  let result: Run;
  beforeAll(async () => {
    writeFiles(root, {
      "pipeline.config.ts": 'export default { types: "names.ts" };',
      "characters/hero/model.glb": await withVariant().glb(),
      "characters/hero/royal.glb": await royal().glb(),
      "characters/hero/character.yaml": `${ROYAL}palettes: { red: { Silk: "#f00", Cloth: Spare } }`,
    });
    for (const [id, [yaml, , , change]] of Object.entries(refused)) {
      const costume = royal();
      change?.(costume);
      writeFiles(join(folder, "refused/characters", id), {
        "model.glb": await new Figure().glb(),
        "royal.glb": await costume.glb(),
        "character.yaml": yaml,
      });
    }
    result = await run(root, ["build"], NO_BLENDER);
  });

  test("a costume's file gives only its meshes, which play the model's clips and morphs", async () => {
    expect(result.findings("hero")).toEqual([]);
    const bundle = await openBundle(join(root, "out"), "hero");
    expect(bundle.data.costumes).toEqual({ default: ["Body", "Hat"], royal: ["Body_royal", "Crown"] });
    expect(bundle.json.animations).toHaveLength(1);
    expect(namesDrawnIn(bundle.gltf.scene)).toEqual(["Body", "Hat"]);

    const { model } = await openInThree(join(root, "out"), "hero");
    const [plain, dressed] = [model.createInstance(), model.createInstance()];
    dressed.setCostume("royal");
    for (const instance of [plain, dressed]) {
      instance.player.play(Object.keys(bundle.data.clips)[0]);
      instance.update(0.8);
    }
    expect(namesDrawnIn(plain.object)).toEqual(["Body", "Hat"]);
    expect(namesDrawnIn(dressed.object)).toEqual(["Body_royal", "Crown"]);
    expect(drawnIn(dressed.object).Body_royal.box).toEqual(near(...drawnIn(plain.object).Body.box));
    expect(() => plain.setCostume("royl")).toThrow('hero has no costume "royl". It has: default, royal.');
    expect((await run(root, ["verify"], NO_BLENDER)).findings()).toEqual([]);
  });

  test("a file's variants are palettes, and each file's materials keep their textures", async () => {
    const { json, data } = await openBundle(join(root, "out"), "hero");
    expect(data.palettes).toEqual(["default", "night", "red"]);
    const imageOf = (name: string): number => {
      const { pbrMetallicRoughness } = json.materials.find((each: { name: string }) => each.name === name);
      return json.textures[pbrMetallicRoughness.baseColorTexture.index].source;
    };
    expect(["Cloth", "Silk", "Silk_red"].map(imageOf)).toEqual([0, 1, 1]);

    const instance = (await openInThree(join(root, "out"), "hero")).model.createInstance();
    const shown = () =>
      Object.entries(drawnIn(instance.object)).map(([mesh, { material }]) => `${mesh} ${material.name}`);
    instance.setPalette("night");
    expect(shown().sort()).toEqual(["Body Cloth", "Hat Dark"]);
    instance.setPalette("red");
    expect(shown().sort()).toEqual(["Body Spare", "Hat Spare"]);
    instance.setCostume("royal");
    expect(shown().sort()).toEqual(["Body_royal Silk_red", "Crown Silk_red"]);
  });

  test("the generated types and inspect list them", async () => {
    const types = readFileSync(join(root, "names.ts"), "utf8");
    expect(types).toContain('costumes: "default" | "royal";\n    palettes: "default" | "night" | "red";');
    const { stdout } = await clipwright(root, ["inspect", "hero"], NO_BLENDER);
    expect(stdout).toMatch(/royal +Body_royal, Crown\n\nPalettes: default, night, red/);
  });

  test("a choice lasts through a rebuild, which equals a clean build, and diff reports what came and went", async () => {
    cpSync(join(root, "out"), join(root, "before"), { recursive: true });
    const { library, model } = await openInThree(join(root, "out"), "hero");
    const instance = model.createInstance();
    instance.setCostume("royal");
    instance.setPalette("night");
    const costume = royal();
    costume.hat.setName("Tiara");
    writeFiles(root, {
      "characters/hero/royal.glb": await costume.glb(),
      "characters/hero/character.yaml": `${ROYAL.replace(", Hat", "")}  bald: { replaces: [Hat] }`,
    });
    await run(root, ["build"], NO_BLENDER);
    await library.refresh();
    instance.update(0);
    expect(namesDrawnIn(instance.object)).toEqual(["Body_royal", "Hat", "Tiara"]);
    expect(drawnIn(instance.object).Hat.material.name).toBe("Dark");

    const { stdout } = await clipwright(root, ["diff", "before", "out"]);
    expect(stdout).toMatch(/added +costume bald/);
    expect(stdout).toMatch(/removed +palette red/);
    await run(root, ["build", "--out", "clean", "--cache-dir", "clean-cache"], NO_BLENDER);
    expect(snapshot(join(root, "clean"))).toEqual(snapshot(join(root, "out")));
  });

  test("mistakes are refused, with their causes", async () => {
    const { findings, built } = await run(join(folder, "refused"), ["build"], NO_BLENDER);
    for (const [id, [, code, text]] of Object.entries(refused)) {
      expect(built(id), id).toBeUndefined();
      const [found] = findings(id).filter(({ severity }) => severity === "error");
      expect(`${found.code}: ${found.message} ${found.fix}`, id).toMatch(new RegExp(`^${code}: .*${text}`));
    }
  });
});

test("a .blend costume in other units gets an exact skin, beside a model of either format", async () => {
  const root = join(folder, "blend");
  await inBlender(
    folder,
    `
    rig, body = new_character()
    add_action(rig, "Bend", {"arm:rotation_quaternion": {1: (1, 0, 0, 0), 5: (0.6, 0.8, 0, 0)}})
    glow = bpy.data.materials.new("Glow")
    glow.use_nodes = True
    body.data.materials.append(glow)
    colour = 'nodes["Principled BSDF"].inputs["Base Color"].default_value'
    add_action(glow.node_tree, "Bend_Glow", {colour: {1: (1, 0, 0, 1), 5: (0, 1, 0, 1)}})
    save("blend/characters/hero/hero.blend")
    os.makedirs("blend/characters/mixed")
    bpy.ops.export_scene.gltf(filepath=os.path.abspath("blend/characters/mixed/mixed.glb"))
    coat = add_boxes("Coat", [(0, 0, 1)], 1)
    for bone in ("root", "arm"):
        coat.vertex_groups.new(name=bone).add(range(8), 0.5, "REPLACE")
    coat.parent = rig
    coat.data.materials.append(glow)
    coat.modifiers.new("Armature", "ARMATURE").object = rig
    coat.modifiers[0].use_deform_preserve_volume = True
    parent_to_bone(add_boxes("Hook", [(0, 0, 0)]), rig, "hand")
    rig.scale, bpy.context.scene.unit_settings.scale_length = (100, 100, 100), 0.01
    save("blend/characters/hero/a.blend")
    save("blend/characters/mixed/a.blend")`,
  );
  const yaml = "export: { skin: exact }\ncostumes: { coat: { file: a.blend } }";
  writeFiles(root, { "characters/hero/character.yaml": yaml, "characters/mixed/character.yaml": yaml });
  const [built, verified] = [await run(root), await run(root, ["verify"])];
  expect(verified.findings()).toEqual([]);
  // Only the .blend model animates the material, so only there can the coat's follow it.
  for (const [id, lost] of Object.entries({ hero: [], mixed: ["channel-lost"] })) {
    expect(
      built
        .findings(id)
        .map(({ code }) => code)
        .sort(),
    ).toEqual([...lost, "object-left-out", "skin-fitted"]);
    const { data } = await openBundle(join(root, "out"), id);
    expect(data.costumes).toEqual({ default: [], coat: ["Coat", "Hook"] });
    expect(data.skin?.morphs).toBeGreaterThan(0);

    const instance = (await openInThree(join(root, "out"), id)).model.createInstance();
    instance.setCostume("coat");
    instance.player.play(Object.keys(data.clips)[0]);
    instance.update(1);
    // Preserve Volume turns the cube by half of the arm's angle, whose cosine is 0.6 and whose sine is 0.8.
    expect(drawnIn(instance.object).Coat.box).toEqual(near(-0.5, 0.3, -0.7, 0.5, 1.7, 0.7));
  }
});

// Seen from the front. A pixel is a centimetre.
const GAME = `
  import { AmbientLight, OrthographicCamera, Scene, WebGLRenderer } from "three";
  import { GLTFLoader } from "three/examples/jsm/loaders/GLTFLoader.js";
  import { MeshoptDecoder } from "three/examples/jsm/libs/meshopt_decoder.module.js";
  import { openLibrary } from "clipwright/runtime";
  import { loadCharacter } from "clipwright/three";

  const library = await openLibrary("out/manifest.json", { meshoptDecoder: MeshoptDecoder });
  const sprout = await loadCharacter(library, "sprout");
  const camera = new OrthographicCamera(-0.7, 0.7, 1.4, 0);
  camera.position.z = 5;
  const renderer = new WebGLRenderer({ alpha: true });
  renderer.setSize(140, 140);

  const look = (object) => {
    renderer.render(new Scene().add(object, new AmbientLight(0xffffff, 3)), camera);
    const [gl, bytes] = [renderer.getContext(), new Uint8Array(140 * 140 * 4)];
    gl.readPixels(0, 0, 140, 140, gl.RGBA, gl.UNSIGNED_BYTE, bytes);
    const pixels = Array.from({ length: 140 * 140 }, (_, at) => bytes.subarray(at * 4, at * 4 + 4));
    const count = (passes) => pixels.filter(passes).length;
    return {
      drawn: count(([, , , a]) => a > 0),
      blue: count(([r, g, b]) => b > r + 80 && b > g + 40),
      purple: count(([r, g, b]) => r > g + 40 && b > g + 20),
    };
  };
  const [one, other] = [sprout.createInstance(), sprout.createInstance()];
  const { scene } = await new GLTFLoader().setMeshoptDecoder(MeshoptDecoder).loadAsync("out/sprout/sprout.glb");
  const seen = { plain: look(scene), usual: look(one.object) };
  for (const costume of ["gardener", "winter"]) {
    one.setCostume(costume);
    seen[costume] = look(one.object);
  }
  one.setPalette("beet");
  window.seen = { ...seen, beet: look(one.object), other: look(other.object) };`;

test.skipIf(!CHROMIUM)(
  "in Chromium, one sprout changes its costume and its palette, and another does not",
  async () => {
    const root = join(folder, "browser");
    cpSync(join(REPO, "characters/sprout"), join(root, "characters/sprout"), { recursive: true });
    expect((await run(root, ["build", "--profile", "compact"])).status).toBe(0);
    expect(await gltfErrors(readPublished(join(root, "out"), "sprout").glb)).toEqual([]);
    const seen = await seenInChromium<Record<string, Record<"drawn" | "blue" | "purple", number>>>(root, GAME);
    const { plain, usual, gardener, winter, beet, other } = seen;
    expect(usual).toMatchObject({ blue: 0, purple: 0 });
    expect([plain, other]).toEqual([usual, usual]);
    expect(gardener.drawn - usual.drawn).toBeGreaterThan(200);
    expect(gardener.blue).toBe(0);
    expect(winter.blue).toBeGreaterThan(200);
    expect(beet).toMatchObject({ drawn: winter.drawn, blue: expect.closeTo(winter.blue, -2) });
    expect(beet.purple).toBeGreaterThan(1000);
  },
);
