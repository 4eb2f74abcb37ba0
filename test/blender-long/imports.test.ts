import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Vector3 } from "three";
import { BVHLoader } from "three/examples/jsm/loaders/BVHLoader.js";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { placesInThree } from "../support/against-loaders.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { type Run, readPublished, run, writeFiles } from "../support/cli.js";
import { bvhText, type FbxCurve, type FbxNode, fbxText } from "../support/motion-files.js";
import { loadInThree } from "../support/three-player.js";

const root = temporaryFolder();
let built: Run;
/** For each exported scene, its vertices on each frame from the first, on the game's axes. */
let shown: Record<string, number[][][]>;

const BIPED: FbxNode[] = [
  { name: "Bip01", type: "Null", at: [0, 100, 0] },
  { name: "mixamorig:Spine", type: "LimbNode", parent: "Bip01", at: [0, 20, 0] },
  { name: "Between", type: "Null", parent: "mixamorig:Spine", at: [10, 0, 0] },
  { name: "Hand", type: "LimbNode", parent: "Between", at: [30, 0, 0] },
  { name: "Sword", type: "Mesh", parent: "Hand" },
  { name: "Floor", type: "Mesh" },
  { name: "Lens", type: "Camera" },
];
const NULLS = BIPED.slice(0, 4).map((node): FbxNode => ({ ...node, type: "Null" }));
const travel: FbxCurve = { node: "Bip01", property: "Lcl Translation", axis: "Z", keys: { 0: 0, 20: 200 } };
const spin: FbxCurve = { node: "mixamorig:Spine", property: "Lcl Rotation", axis: "Y", keys: { 0: 0, 20: 360 } };

const TEXTS = {
  "biped.fbx": fbxText(BIPED, [
    { name: "Run", curves: [travel, spin] },
    { name: "Ease", curves: [{ ...travel, isEased: true }] },
    { name: "Cut", curves: [travel], span: [5, 15] },
    {
      name: "Throw",
      curves: [
        { ...travel, node: "Sword" },
        { node: "Sword", property: "Visibility", keys: { 0: 1, 9: 1, 10: 0, 20: 0 } },
      ],
    },
    {
      name: "Fly-by",
      curves: [
        { ...travel, node: "Lens" },
        { ...spin, keys: { 0: 0, 20: 0 } },
      ],
    },
  ]),
  "nulls.fbx": fbxText(
    NULLS,
    [
      { name: "Take 001", curves: [] },
      {
        name: "mixamo.com",
        curves: [
          { ...travel, keys: { 0: 0, 600: 600 } },
          { ...travel, layer: 1 },
        ],
      },
    ],
    29.97,
  ),
  "swollen.fbx": fbxText(BIPED.slice(0, 2), [
    { name: "Swell", curves: [{ ...travel, property: "Lcl Scaling", keys: { 0: 1, 5: 2 } }] },
  ]).replace('"A",0,20,0', '$&\nP: "InheritType", "enum", "", "",2'),
  "capture.bvh": bvhText(),
  "untidy.bvh": `\uFEFF${bvhText("0.0333667", "LeftLeg").replaceAll("\n{", " {").replaceAll(" ", "\t").replaceAll("\n", "\r\n")}`,
};

beforeAll(async () => {
  writeFiles(join(root, "characters"), TEXTS);
  shown = await inBlender(
    root,
    `
    import shutil
    shown = {}

    def export(name, **options):
        shown[name] = []
        for frame in range(1, 12):
            bpy.context.scene.frame_set(frame)
            mesh = body.evaluated_get(bpy.context.evaluated_depsgraph_get()).to_mesh()
            shown[name].append([(x, z, -y) for x, y, z in (body.matrix_world @ v.co for v in mesh.vertices)])
        bpy.context.scene.frame_end = 11
        bpy.context.scene.frame_set(1)
        os.makedirs(f"characters/{name}", exist_ok=True)
        bpy.ops.export_scene.fbx(filepath=os.path.abspath(f"characters/{name}/{name}.fbx"), **options)

    rig, body = new_character(fps=30)
    image = add_texture(body, "elsewhere/skin.png")
    slide(rig, "Idle", 0.5)
    add_action(rig, "Walk", {"arm:location": {1: (0, 0, 0), 11: (1, 0, 0)}, "hand:rotation_quaternion": {1: (1, 0, 0, 0), 11: (1, 1, 0, 0)}})
    export("embedded", path_mode="COPY", embed_textures=True)

    add_shape_key(body, "Smile", (0, 0.3, 0))
    add_action(body.data.shape_keys, "Face", {'key_blocks["Smile"].value': {1: 0, 11: 1}})
    one_take = dict(bake_anim_use_all_actions=False, bake_anim_use_nla_strips=False, bake_anim_simplify_factor=0)
    rig.parent = add_object("Group")
    rig.parent.location, rig.parent.scale = (1, 2, 0), (2, 2, 2)
    export("grouped", axis_up="Z", axis_forward="Y", **one_take)

    rig.parent = None
    tree = body.data.materials[0].node_tree
    tree.links.new(tree.nodes["Image Texture"].outputs["Alpha"], tree.nodes["Principled BSDF"].inputs["Alpha"])
    add_action(rig, "Go", {"location": {1: (0, 0, 0), 11: (0, -2, 0)}, "arm:location": {1: (0, 0, 0), 11: (1, 0, 0)}})
    export("carried", **one_take)
    os.makedirs("characters/carried/carried.fbm")
    shutil.copy("elsewhere/skin.png", "characters/carried/carried.fbm")
    shutil.move("elsewhere/skin.png", "characters/grouped")
    answer(shown)`,
  );
  built = await run(root);
});
afterAll(() => removeFolder(root));

const published = (id: string) => readPublished(join(root, "out"), id);
const play = (id: string) => loadInThree(published(id).glb);
const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 2));
const findingsOf = (id: string) => built.findings(id).map(({ code }) => code);

describe("an FBX file from Blender's exporter", () => {
  test.each([
    ["embedded", "Walk", ["Idle", "Walk"]],
    ["grouped", "grouped", ["grouped"]],
    ["carried", "carried", ["carried"]],
  ])("%s shows the skin and the texture of the scene that was exported", async (id, clip, clips) => {
    expect(built.findings(id)).toEqual([]);
    const player = await play(id);
    expect(player.gltf.animations.map(({ name }) => name).sort()).toEqual(clips);
    expect(player.json.images).toHaveLength(1);
    if (id !== "embedded") expect(player.json.materials[0].alphaMode).toBe(id === "carried" ? "BLEND" : undefined);
    for (const [frame, vertices] of shown[id].entries()) {
      player.pose(clip, frame / 30);
      const ours = player.vertices("Body");
      const gaps = vertices.map((vertex) => Math.min(...ours.map((own) => own.distanceTo(new Vector3(...vertex)))));
      expect(Math.max(...gaps)).toBeLessThan(0.002);
    }
  });
});

describe("an FBX file from another program", () => {
  test("hips that are a null become a bone, and a whole turn between two keys is kept", async () => {
    const player = await play("biped");
    player.pose("Run", 5 / 30);
    expect(player.point("Bip01")).toEqual(near(0, 1, 0.5));
    expect(player.point("Hand")).toEqual(near(0, 1.2, 0.1));
  });

  test("keys follow their tangents, and a take covers only its own span", async () => {
    const player = await play("biped");
    player.pose("Ease", 5 / 30);
    expect(player.point("Hand")).toEqual(near(0.4, 1.2, 2 * (3 * 0.25 ** 2 - 2 * 0.25 ** 3)));
    player.pose("Cut", 0);
    expect([player.duration("Cut"), player.point("Bip01")[2]]).toEqual(near(10 / 30, 0.5));
  });

  test("a prop moves and hides in its own take", async () => {
    const player = await play("biped");
    const swordAt = (clip: string, frame: number) => {
      player.pose(clip, frame / 30);
      const [a, b] = player.vertices("Sword_mesh");
      return [a.z, a.distanceTo(b) > 0.01 ? 1 : 0];
    };
    expect([swordAt("Throw", 5), swordAt("Throw", 15)[1], swordAt("Ease", 20)]).toEqual([near(0.5, 1), 0, near(2, 1)]);
  });

  test("a camera's take is no clip, and only a loose mesh is reported", async () => {
    expect(Object.keys(published("biped").data.clips).sort()).toEqual(["Cut", "Ease", "Run", "Throw"]);
    expect(built.findings("biped")).toMatchObject([{ severity: "note", message: expect.stringContaining('"Floor"') }]);
  });

  test("a skeleton of nulls plays at 29.97 fps under the file's name, and a second layer is reported", async () => {
    const player = await play("nulls");
    expect(player.duration("nulls")).toBeCloseTo(20.02, 3);
    player.pose("nulls", 20.02);
    expect(player.point("Hand")).toEqual(near(0.4, 1.2, 6));
    expect(findingsOf("nulls").sort()).toEqual(["channel-lost", "no-mesh"]);
  });

  test("a joint that should ignore its parent's scale is reported", () => {
    expect(built.findings("swollen", "channel-lost")[0].message).toContain('scale reaches "mixamorig:Spine"');
  });
});

describe("a BVH file", () => {
  test.each([
    ["capture", 120, "RightLeg"],
    ["untidy", 30 / 1.001, "LeftLeg.001"],
  ])("%s plays as in three.js, in metres and with its End Sites", async (id, fps, secondLeg) => {
    expect(findingsOf(id)).toEqual(["no-mesh"]);
    const player = await play(id);
    expect(player.duration(id)).toBeCloseTo(12 / fps, 6);
    const { skeleton, clip } = new BVHLoader().parse(bvhText("1"));
    for (let frame = 0; frame <= 12; frame++) {
      player.pose(id, frame / fps);
      for (const [name, place] of placesInThree(skeleton.bones[0], clip, frame)) {
        const own =
          name === "RightLeg_end" && id === "untidy" ? "LeftLeg_end.001" : name.replace("RightLeg", secondLeg);
        expect(player.point(own), own).toEqual(near(...place.multiplyScalar(0.01)));
      }
    }
    player.pose();
    expect(player.point("LeftLeg_end")).toEqual(near(0.1, 0, 0));
  });
});

test("each bad file is refused with its cause", async () => {
  const binary = readFileSync(join(root, "characters/embedded/embedded.fbx"));
  const [bvh, text] = [
    bvhText(),
    fbxText(NULLS.slice(0, 2), [{ name: "Long", curves: [{ ...spin, keys: { 0: 0, 1e8: 1 } }] }]),
  ];
  const cases: Record<string, [content: string | Buffer, message: string]> = {
    "empty.fbx": ["", "The file is empty."],
    "pointer.bvh": ["version https://git-lfs.github.com/spec/v1\n", "Git LFS pointer"],
    "page.fbx": ["<html></html>", "This is not an FBX file."],
    "renamed.bvh": [binary, "This is not a BVH file."],
    "old.fbx": [text.replace("7400", "6100"), "This is FBX 6.1"],
    "half.fbx": [binary.subarray(0, binary.length / 2), "cut off"],
    "scratched.fbx": [Buffer.from(binary).fill(7, binary.length / 2, binary.length / 2 + 900), "could not import it"],
    "half-text.fbx": [text.slice(0, text.indexOf("Connections")), "cut off"],
    "long.fbx": [text, 'take "Long" has 100,000,001 frames, and the limit is 20000'],
    "many.fbx": [
      TEXTS["biped.fbx"]
        .replaceAll('"Camera"', '"LimbNode"')
        .replace('"Model::Floor", "Mesh"', '"Model::Floor", "LimbNode"')
        .replace("Objects:  {", 'Objects:  {\nModel: 999, "Model::More", "LimbNode" {\n}'),
      "8 bones, and the limit is 7",
    ],
    "half-skeleton.bvh": [bvh.slice(0, 150), "cut off at line"],
    "half-motion.bvh": [bvh.slice(0, -60), "cut off: it states 13 frames, and has the numbers for 11"],
    "word.bvh": [bvh.replace(" 175 ", " -1.#IND "), '"-1.#IND" does not belong on line 42'],
    "timeless.bvh": [bvhText("0"), '"0" does not belong on line 36'],
    "hours.bvh": [bvh.replace("Frames: 13", "Frames: 900000"), "900,000 frames, and the limit is 20000"],
  };
  const project = join(root, "bad");
  writeFiles(project, { "pipeline.config.ts": "export default { limits: { bones: 7 } };" });
  for (const [name, [content]] of Object.entries(cases)) writeFiles(project, { [`characters/${name}`]: content });
  const refused = await run(project);
  expect(refused.status).toBe(1);
  expect(Object.fromEntries(refused.findings().map(({ file, message }) => [file, message]))).toEqual(
    Object.fromEntries(
      Object.entries(cases).map(([name, [, message]]) => [`characters/${name}`, expect.stringContaining(message)]),
    ),
  );
});
