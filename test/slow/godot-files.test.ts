import { mkdirSync } from "node:fs";
import { join } from "node:path";
import { PNG } from "pngjs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readManifest, run, writeFiles } from "../support/cli.js";
import { Figure } from "../support/gltf-figure.js";
import { GODOT, runGodot } from "../support/godot.js";
import { askGodot, complaintsIn, makeGodotProject } from "../support/godot-project.js";

const ID = "Señor 勇者 #1 100%";
const SCENE = `
  import os
  rig, body = new_character()
  sword = add_boxes("Sword", [(0, 0, 0)])
  parent_to_bone(sword, rig, "hand")
  for item, kind, suffix, width in ((body, "PNG", "png", 16), (sword, "JPEG", "jpg", 8)):
      image = bpy.data.images.new(kind, width, width)
      image.filepath_raw, image.file_format = os.path.abspath(f"paint.{suffix}"), kind
      image.save()
      add_texture(item, "./skin.png")
      item.data.materials[0].node_tree.nodes["Image Texture"].image = bpy.data.images.load(image.filepath_raw)
  slide(rig, "Slide")
  save("characters/${ID}.blend")`;

const FORMATS = ["ktx2", "webp"];

const root = temporaryFolder();
const game = join(root, "game");
afterAll(() => removeFolder(root));

describe.skipIf(!GODOT)("the Godot add-on, with hashed names and an id that is not plain", () => {
  beforeAll(async () => {
    writeFiles(root, { "pipeline.config.ts": "export default { hashedNames: true };", "game/out/.gdignore": "" });
    const figure = new Figure();
    figure.material.getBaseColorTexture()?.setImage(PNG.sync.write(new PNG({ width: 16, height: 16 })));
    for (const id of FORMATS)
      writeFiles(join(root, "characters", id), {
        "model.glb": await figure.glb(),
        "character.yaml": `export: { textures: ${id} }`,
      });
    await Promise.all([inBlender(root, SCENE), makeGodotProject(game)]);
    await run(root, ["build", "--out", join(game, "out")]);
    expect(readManifest(join(game, "out")).characters[ID].bundle.path).toMatch(/%\.[\da-f]{16}\.glb$/);
  });

  test("gives textures a mipmap for each halving", async () => {
    const result = await askGodot(game, "textures.gd", { id: ID });
    expect(result).toEqual({ answer: { Body: [16, 4], Sword: [8, 3] }, complaints: [] });
  });

  test.each(FORMATS)("reads textures in %s, with their mipmaps", async (id) => {
    const result = await askGodot(game, "textures.gd", { id });
    expect(result).toEqual({ answer: { Body: [16, 4], Hat: [16, 4] }, complaints: [] });
  });

  test("loads the character from an exported pack", async () => {
    const elsewhere = join(root, "elsewhere");
    const pack = join(elsewhere, "game.pck");
    mkdirSync(elsewhere);
    writeFiles(game, {
      "clips.gd": `extends SceneTree
func _initialize() -> void:
	print(ClipwrightLibrary.open().load_character("${ID}").data.clips.keys())
	quit()
`,
    });
    expect(complaintsIn((await runGodot(game, ["--export-pack", "Game", pack])).stderr)).toEqual([]);
    const flags = ["--main-pack", pack, "--no-header", "--quit-after", "5", "--script", "res://clips.gd"];
    const { stdout, stderr } = await runGodot(elsewhere, flags);
    expect(complaintsIn(stderr)).toEqual([]);
    expect(stdout).toBe('["Slide"]');
  });
});
