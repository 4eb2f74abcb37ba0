import { copyFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { readManifest, run, snapshot, writeFiles } from "../support/cli.js";
import { readFbx } from "../support/read-fbx.js";

const root = temporaryFolder();
const out = join(root, "out");
const [MESH, CLIP] = ["SK_hero.fbx", "AN_hero_Walk.fbx"];
const fbxFiles = () => Object.entries(snapshot(join(out, "hero"))).filter(([name]) => name.endsWith(".fbx"));

async function build(version: string, engine = "unreal"): Promise<Record<string, string>> {
  copyFileSync(join(root, `${version}.blend`), join(root, "characters/hero.blend"));
  writeFiles(root, { "pipeline.config.ts": `export default { fbx: "${engine}" };` });
  const result = await run(root, ["build", "--jobs", "1"]);
  expect(result.findings().filter(({ severity }) => severity === "error")).toEqual([]);
  return Object.fromEntries(fbxFiles());
}

let first: Record<string, string>;
beforeAll(async () => {
  writeFiles(root, { "characters/.keep": "" });
  await inBlender(
    root,
    `
    def version(name, lift=0, smile=0, roughness=0.5, clip=True, mesh=True):
        new_file()
        rig = add_rig(bones=[*THREE_BONES, ("tail", "root", (0, 1, lift), (0, 2, lift))])
        if mesh:
            body = add_skin(rig)
            add_texture(body, "./skin.png")
            add_shape_key(body, "Smile", (0, 0, 0.25))
            body.data.shape_keys.key_blocks["Smile"].value = smile
            body.data.materials[0].node_tree.nodes["Principled BSDF"].inputs["Roughness"].default_value = roughness
            bpy.data.images[0].pack()
        if clip:
            slide(rig, "Walk")
        save(f"{name}.blend")
    version("first")
    version("rest", lift=1)
    version("morph", smile=0.5)
    version("material", roughness=0.25)
    version("still", clip=False)
    version("bare", clip=False, mesh=False)`,
  );
  first = await build("first");
});
afterAll(() => removeFolder(root));

test.each([
  { change: "the rest pose", version: "rest", rewritten: [CLIP, MESH] },
  { change: "a morph's default", version: "morph", rewritten: [CLIP, MESH] },
  { change: "a material", version: "material", rewritten: [MESH] },
  { change: "the engine", version: "first", engine: "unity", rewritten: [CLIP, MESH] },
])("a change of $change rewrites $rewritten", async ({ version, engine, rewritten }) => {
  const files = await build(version, engine);
  expect(Object.keys(files).sort()).toEqual([CLIP, MESH]);
  expect([CLIP, MESH].filter((name) => files[name] !== first[name])).toEqual(rewritten);
  expect(await build("first")).toEqual(first);
});

test.each([
  { version: "still", meshes: ["Body"] },
  { version: "bare", meshes: [] },
])("with no clips, there is only the skeleton, with the meshes $meshes", async ({ version, meshes }) => {
  expect(Object.keys(await build(version))).toEqual([MESH]);
  expect(readManifest(out).characters.hero.fbx?.clips).toEqual({});
  const names = readFbx(join(out, "hero", MESH)).nodes.map(({ name }) => name);
  expect(names.sort()).toEqual([...meshes, "arm", "hand", "root", "tail"]);
});
