import { readFileSync } from "node:fs";
import { join } from "node:path";
import { KHRMaterialsClearcoat } from "@gltf-transform/extensions";
import { execa } from "execa";
import { Quaternion, Vector3 } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { ClipPlaying } from "../../src/pipeline/sources/common/source.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { type Run, readPublished, run, writeFiles } from "../support/cli.js";
import { furthestApart, withCharacters } from "../support/given-motion.js";
import { distanceBetween, Figure, NO_BLENDER, turn } from "../support/gltf-figure.js";
import { loadInThree } from "../support/three-player.js";
import { gltfErrors } from "../support/validate-gltf.js";

const TOLERANCE = 0.0005;
const root = temporaryFolder();
const published = (id: string) => readPublished(join(root, "out"), id);
const bundle = (id: string) => loadInThree(published(id).glb);
const source = (id: string) => loadInThree(readFileSync(join(root, `characters/${id}/${id}.glb`)));
const jointsOf = (id: string): string[] => published(id).data.joints.map(({ name }) => name);
const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 3));
let result: Run;

function posed({ hips, spine }: Figure): void {
  hips.setTranslation([0.5, 0.6, 0]).setRotation(turn([1, 0, 0], 35));
  spine.setRotation(turn([0, 0, 1], 70));
}

function inCentimetres({ armature }: Figure): void {
  armature.setScale([0.01, 0.01, 0.01]).setRotation(turn([1, 0, 0], -90));
}

/** Each of these must look the same in three.js as its bundle does. */
const SHAPES: Record<string, (figure: Figure) => unknown> = {
  plain: () => {},
  centimetres: inCentimetres,
  posed,
  "posed-and-turned"(figure) {
    posed(figure);
    figure.armature.setScale([2, 2, 2]).setRotation(turn([0, 1, 0], 90));
  },
  mirrored: ({ armature }) => armature.setScale([-1, 1, 1]),
  "moving-armature": (figure) => figure.key(figure.armature, "translation", [0, 1], [0, 0, 0, 1, 0, 2]),
  "moving-hat": (figure) => figure.key(figure.hat, "scale", [0, 1], [0.2, 0.1, 0.2, 0.4, 0.4, 0.1]),
  "two-skins"(figure) {
    const tail = figure.node("tail", figure.hips, [0, 0, -0.3]);
    figure.skinned("Tail", [figure.hips, tail, figure.node("tip", tail, [0, 0, -0.3])]);
    figure.key(tail, "rotation", [0, 1], [turn([0, 1, 0], 0), turn([0, 1, 0], 80)].flat());
  },
  "two-roots"(figure) {
    const kite = figure.node("kite", figure.armature, [1, 2, 0]);
    figure.skinned("Kite", [kite, figure.spine, figure.head]);
    figure.key(kite, "translation", [0, 1], [1, 2, 0, 1, 3, 1]);
  },
  "hidden-by-default"(figure) {
    const wand = figure.node("wand", figure.hips, [0.5, 0, 0]);
    const parts = [wand, figure.node("shaft", wand), figure.node("star", wand)];
    figure.skinned("Wand", parts);
    figure.key(wand.setScale([0, 0, 0]), "scale", [0, 1], [0, 0, 0, 1, 1, 1]);
  },
  "no-armature"({ scene, armature, hips, body }) {
    scene.addChild(hips).addChild(body);
    armature.dispose();
  },
  "node-between-joints"(figure) {
    const pivot = figure.node("pivot", figure.spine).addChild(figure.head);
    figure.key(pivot, "rotation", [0, 1], [turn([1, 0, 0], 0), turn([1, 0, 0], 60)].flat());
  },
  "no-skin"(figure) {
    figure.body.getSkin()?.dispose();
    for (const name of ["JOINTS_0", "WEIGHTS_0"]) figure.body.getMesh()?.listPrimitives()[0].setAttribute(name, null);
    figure.spine.setMesh(figure.mesh());
  },
  "odd-names"({ spine, head, hat }) {
    spine.setName("");
    head.setName("hips");
    hat.setName("hips");
  },
  cubic(figure) {
    const keys = [
      [0, 0, 0],
      [0, 0.3, 0],
      [2, 0, 0],
      [0, 1, -1],
      [0.1, 0.4, 0],
      [0, 0, 0],
    ];
    figure.key(figure.head, "translation", [0, 0.8], keys.flat(), { interpolation: "CUBICSPLINE" });
    const turns = [[0, 0, 0, 0], turn([1, 0, 0], 0), [1, 0, 0, 0], [0, 1, 0, 0], turn([0, 0, 1], 90), [0, 0, 0, 0]];
    figure.key(figure.head, "rotation", [0, 0.8], turns.flat(), { interpolation: "CUBICSPLINE" });
  },
  stepped: (figure) =>
    figure.key(figure.head, "translation", [0, 0.4], [0, 0.3, 0, 0.5, 0.3, 0], { interpolation: "STEP" }),
  strip: ({ body }) => body.getMesh()?.listPrimitives()[0].setMode(5),
};

const OTHERS: Record<string, (figure: Figure) => unknown> = {
  "no-mesh"({ body, hat }) {
    body.dispose();
    hat.dispose();
  },
  Kick(figure) {
    figure.wave.setName("mixamo.com");
    const camera = figure.node("Camera", figure.armature).setCamera(figure.document.createCamera());
    figure.key(camera, "translation", [0, 1], [0, 0, 0, 1, 1, 1], {
      animation: figure.document.createAnimation("Fly"),
    });
  },
  at24(figure) {
    const times = Array.from({ length: 25 }, (_, frame) => frame / 24);
    figure.key(
      figure.head,
      "translation",
      times,
      times.flatMap((time) => [time * time, 0.3, 0]),
    );
  },
  coated({ document, material }) {
    const coat = document.createExtension(KHRMaterialsClearcoat).createClearcoat().setClearcoatFactor(0.5);
    material.setExtension("KHR_materials_clearcoat", coat.setClearcoatTexture(material.getBaseColorTexture()));
  },
  chosen(figure) {
    figure.node("HURT_chest", figure.spine).setScale([0.2, 0.2, 0.2]).setExtras({ armour: 2 });
  },
  bare: () => {},
  jpeg: () => {},
  "one-weight": () => {},
  exact: () => {},
  rebound(figure) {
    figure.spine.setRotation(turn([0, 0, 1], 60));
    figure.skinned("Coat", [figure.hips, figure.spine, figure.head]);
  },
  pair(figure) {
    const other = figure.document.createNode("Other");
    figure.scene.addChild(other);
    const bones = ["a", "b", "c"].map((name) => figure.node(name, other));
    figure.skinned("Stranger", bones);
  },
};

const SETTINGS: Record<string, string> = {
  chosen:
    "export: { scale: 2, bones: { drop: [head] }, objects: { exclude: [Hat] }, tangents: true }\nsockets: { grip: Grip }",
  bare: "export: { morphs: false, textures: none }",
  jpeg: "export: { textures: jpeg }",
  "one-weight": "export: { weightsPerVertex: 1 }",
  exact: "export: { weightsPerVertex: 1, skin: exact }",
  pair: "export: { armature: Rig }",
};

beforeAll(async () => {
  for (const [id, change] of Object.entries({ ...SHAPES, ...OTHERS })) {
    const figure = new Figure();
    change(figure);
    writeFiles(join(root, "characters", id), {
      [`${id}.glb`]: await figure.glb(),
      "character.yaml": SETTINGS[id] ?? "{}",
    });
  }
  const partial = await new Figure().glb((json) => {
    json.extensionsUsed = ["KHR_animation_pointer", "KHR_materials_variants"];
    const extensions = { KHR_animation_pointer: { pointer: "/materials/0/alphaCutoff" } };
    json.animations[0].channels.push({ sampler: 2, target: { path: "pointer" as never, extensions } });
  });
  writeFiles(root, { "characters/partial.glb": partial, "characters/packed/character.yaml": "{}" });
  const packing = [
    "-i",
    "characters/posed/posed.glb",
    "-o",
    "characters/packed/packed.glb",
    "-cc",
    "-kn",
    "-ke",
    "-ac",
  ];
  await execa(process.execPath, [join(REPO, "node_modules/gltfpack/cli.js"), ...packing], { cwd: root });
  result = await run(root, ["build"], NO_BLENDER);
});
afterAll(() => removeFolder(root));

test("all build with no Blender, into valid glTF", async () => {
  expect(result.findings().filter(({ severity }) => severity === "error")).toEqual([]);
  for (const { character } of result.of("built"))
    expect(await gltfErrors(published(character).glb), character).toEqual([]);
});

test.each([...Object.keys(SHAPES), "packed", "exact"])(
  "%s: three.js shows the bundle as it shows the source",
  async (id) => {
    const players = [await source(id), await bundle(id)] as const;
    for (let frame = 0; frame <= 30; frame++) {
      // This is just past the frame, since three.js is undecided on the very time of a step.
      for (const player of players) player.pose("Wave", frame / 30 + 1e-6);
      expect(distanceBetween(...players), `frame ${frame}`).toBeLessThan(TOLERANCE);
    }
  },
);

describe("the rig", () => {
  test("rests in the bind pose, and not in the default pose", async () => {
    const player = await bundle("posed");
    player.pose();
    expect(player.point("head")).toEqual(near(0, 1.7, 0));
    const packed = await bundle("packed");
    packed.pose();
    expect(packed.point("head")).toEqual(near(0.5, 1.3, 0));
    const turned = await bundle("posed-and-turned");
    turned.pose();
    expect(turned.point("head")).toEqual(near(0, 3.4, 0));
  });

  test("keeps the axes of joints and objects, a metre long", async () => {
    const [theirs, ours] = [await source("centimetres"), await bundle("centimetres")];
    for (const player of [theirs, ours]) player.pose("Wave", 0.5);
    for (const name of ["spine", "Grip"]) {
      const [a, b] = [theirs, ours].map(
        ({ node }) => node(name)?.getWorldQuaternion(new Quaternion()) ?? new Quaternion(),
      );
      expect(a.angleTo(b)).toBeLessThan(0.02);
      expect(ours.node(name)?.getWorldScale(new Vector3()).toArray()).toEqual(near(1, 1, 1));
    }
  });

  test("has the file's joints, under one root and with distinct names", () => {
    expect(jointsOf("plain")).toEqual(["hips", "spine", "head"]);
    expect(jointsOf("no-mesh")).toEqual(["hips", "spine", "head"]);
    expect(jointsOf("node-between-joints")).toEqual(["hips", "spine", "head"]);
    expect(jointsOf("two-roots")).toEqual(["Rig", "hips", "spine", "head", "kite"]);
    expect(jointsOf("odd-names")).toEqual(["hips", "node_2", "hips.001"]);
    expect(jointsOf("pair")).toEqual(["hips", "spine", "head"]);
    expect(result.findings("pair", "object-left-out")[0].message).toContain('"Stranger"');
  });

  test("follows the settings, and has sockets and boxes", async () => {
    const [{ data }, player] = [published("chosen"), await bundle("chosen")];
    player.pose();
    expect(jointsOf("chosen")).toEqual(["hips", "spine"]);
    expect(player.node("Hat")).toBeUndefined();
    expect(player.point("Grip")).toEqual(near(0, 2.8, -0.6));
    expect(data.sockets).toHaveProperty("grip");
    expect(data.boxes?.Wave).toMatchObject({
      hurtboxes: [{ name: "chest", radius: expect.closeTo(0.4), data: { armour: 2 } }],
    });
  });
});

describe("clips", () => {
  test("a lone take with a default name is named after its file, and a camera's is left out", () => {
    expect(Object.keys(published("Kick").data.clips)).toEqual(["Kick"]);
    expect(
      result
        .findings("Kick")
        .map(({ code }) => code)
        .sort(),
    ).toEqual(["action-left-out", "object-left-out"]);
  });

  test("the rate is the one that the keys lie on", () => {
    expect([published("plain").data.fps, published("at24").data.fps]).toEqual([30, 24]);
  });

  test("a step stays a step between frames", async () => {
    const players = [await source("stepped"), await bundle("stepped")] as const;
    for (const player of players) player.pose("Wave", 11.5 / 30);
    expect(distanceBetween(...players)).toBeLessThan(0.005);
  });
});

describe("the model", () => {
  test("deforms under given motion as under its own clip", async () => {
    const paths = ["posed-and-turned", "two-roots", "no-skin"].map((id) => `characters/${id}`);
    await withCharacters({ cwd: root, paths }, async (opened) => {
      const given = opened.source.play(opened.given("Wave", { morphs: [["Body", "Bulge"]] }));
      const shown = (clip: ClipPlaying) => opened.vertices(clip, [0, 11, 30], ["Body", "Hat"]);
      expect(furthestApart(await shown(given), await shown(opened.clip("Wave")))).toBeLessThan(1e-5);
    });
  });

  test("keeps its attributes, its morphs' names and its materials' extensions", async () => {
    const [{ json, meshesOf }, chosen] = [await bundle("coated"), await bundle("chosen")];
    const [{ geometry, morphTargetDictionary }] = meshesOf("Body");
    expect(morphTargetDictionary).toEqual({ Bulge: 0 });
    const { normal, uv, color, tangent } = geometry.attributes;
    expect([normal.getZ(1), uv.getX(2), uv.getY(2), color.getX(1), color.getY(1)]).toEqual(near(1, 0.5, 1, 0, 1));
    expect([tangent, chosen.meshesOf("Body")[0].geometry.attributes.tangent.getX(0)]).toEqual([undefined, 1]);
    expect(json.materials).toEqual((await source("coated")).json.materials);
    expect(json.extensionsUsed).toEqual(["KHR_materials_clearcoat"]);
  });

  test("follows the settings for morphs and textures", async () => {
    const { json, vertices, pose } = await bundle("bare");
    pose();
    expect([json.images, json.meshes[0].weights, json.materials[0].name]).toEqual([undefined, undefined, "Cloth"]);
    expect(vertices("Body")[1].toArray()).toEqual(near(0.3, 1.4, 0.05));
    expect((await bundle("jpeg")).json.images).toMatchObject([{ mimeType: "image/jpeg" }]);
  });

  test("what does not arrive gets a finding", () => {
    expect(result.findings("plain")).toEqual([]);
    expect(result.findings("one-weight", "skin-differs")).not.toEqual([]);
    expect(result.findings("rebound", "skin-differs")[0].message).toContain("bound in another pose");
    expect(result.findings("partial", "extension-left-out").map(({ message }) => message)).toEqual([
      expect.stringContaining("/materials/0/alphaCutoff"),
    ]);
  });

  test("verify fails just the skins that differ", async () => {
    const verified = await run(root, ["verify"], NO_BLENDER);
    const failed = verified.findings().map(({ character, code }) => `${character} ${code}`);
    expect(failed.sort()).toEqual(["no-mesh not-verified", "one-weight skin-differs", "rebound skin-differs"]);
  });
});
