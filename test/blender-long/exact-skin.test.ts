import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { askForSkin, meshNamesIn, skinErrorInThree } from "../support/against-skin.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { type Run, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { loadInThree } from "../support/three-player.js";
import { gltfErrors } from "../support/validate-gltf.js";

/** Each is a function of `skins.py`, with the mesh that it deforms. */
const DEFORMED = {
  bendy: "Body",
  preserve_volume: "Body",
  many_weights: "Body",
  envelopes: "Body",
  subsurf: "Body",
  solidify: "Body",
  mirror: "Body",
  corrective_smooth: "Body",
  lattice: "Body",
  surface_deform: "Sleeve",
  shrinkwrap: "Sleeve",
  keyed_modifier: "Body",
  keyed_prop: "Staff",
  masked_armature: "Body",
  stacked_armatures: "Body",
  edge_split: "Body",
  shape_key: "Body",
  studio: "Body",
};
const SCENES = {
  ...Object.fromEntries([...Object.keys(DEFORMED), "mesh_deform", "shear"].map((name) => [name, `${name}(rig, body)`])),
  known_plain: "",
  found_plain: 'modifier(body, "CAST", factor=0)',
  budget: "preserve_volume(rig, body)",
  welded: 'modifier(body, "WELD", merge_threshold=0.04)',
  decimated: 'modifier(body, "DECIMATE", ratio=0.5)',
  flattened: 'solidify(rig, body)\nadd_action(rig, "Hide", {"hand.L:scale": {1: (1, 1, 1), 3: (0, 0, 0)}})',
  no_morphs: "shape_key(rig, body)\nbody.modifiers.remove(body.modifiers[1])\nmodifier(body, 'CAST', factor=0)",
  pedestal: 'item = sleeve()\nitem.parent = rig\nmodifier(item, "MIRROR", mirror_object=rig)',
  long_lattice: `lattice(rig, body)
keys = bpy.data.lattices[0].shape_keys
add_action(keys, "Spare", {'key_blocks["Squash"].value': {1: 0, 2: 1}})
add_action(keys, "Breath", {'key_blocks["Squash"].value': {40: 1, 1: 0}})`,
};

const root = temporaryFolder();
let [plain, exact]: Run[] = [];
const published = (out: string, id: string) => readPublished(join(root, out), id);
const truthOf = (id: string) =>
  askForSkin(join(root, "characters", id, `${id}.blend`), meshNamesIn(published("exact", id).glb));
const warningsOf = (result: Run, id: string) =>
  result.findings(id).filter(({ severity, code }) => severity !== "note" && code !== "unkeyed-channel");
const millimetresIn = (message: string): number => Number(/ is ([\d.]+) mm/.exec(message)?.[1]);

beforeAll(async () => {
  const scripts = Object.entries(SCENES).map(
    ([id, python]) => `rig, body = new_figure()\n${python}\nsave("characters/${id}/${id}.blend")`,
  );
  await inBlender(root, `from skins import *\n${scripts.join("\n")}`);
  writeFiles(root, {
    "characters/budget/character.yaml": "export: { skin: plain, maxCorrectives: 3 }",
    "characters/no_morphs/character.yaml": "export: { morphs: false }",
  });
  plain = await run(root, ["build", "--out", "plain"]);
  exact = await run(root, ["build", "--out", "exact", "--skin", "exact"]);
});
afterAll(() => removeFolder(root));

test.each(Object.entries(DEFORMED))(
  "%s: plain says how far off it is, and exact is within 0.5 mm",
  async (id, mesh) => {
    const truth = await truthOf(id);
    const { worstMm: plainMm } = await skinErrorInThree(published("plain", id).glb, truth);
    const [warning, ...others] = warningsOf(plain, id);
    expect(others).toEqual([]);
    expect(warning).toMatchObject({ code: "skin-differs", fix: expect.stringContaining("skin: exact") });
    expect(warning.message).toContain(`"${mesh}"`);
    expect(plainMm).toBeGreaterThan(2);
    // The message is rounded, and leaves out the error of the keys.
    expect(Math.abs(millimetresIn(warning.message) - plainMm)).toBeLessThan(1);

    const { glb, data } = published("exact", id);
    const { worstMm } = await skinErrorInThree(glb, truth);
    expect(warningsOf(exact, id)).toEqual([]);
    expect(await gltfErrors(glb)).toEqual([]);
    expect(worstMm).toBeLessThan(0.5);
    // The record leaves out the rounding of weights to 16 bits.
    expect(worstMm).toBeLessThan((data.skin?.errorMm ?? 0) + 0.03);
  },
);

test("what was added is in a note and in the data", () => {
  const [before, after] = [published("plain", "studio"), published("exact", "studio")];
  const { skin, joints } = after.data;
  expect(skin).toMatchObject({
    joints: joints.length - before.data.joints.length,
    bytes: after.glb.length - before.glb.length,
  });
  expect(exact.findings("studio", "skin-fitted")[0].message).toContain(
    `${skin?.joints} joints, ${skin?.morphs} morph targets`,
  );
  expect(joints.slice(0, before.data.joints.length)).toEqual(before.data.joints);
});

test("bendy bones that bend get joints and nothing else", () => {
  const { skin, joints } = published("exact", "bendy").data;
  const owners = joints.flatMap(({ segmentOf }) => joints.find(({ node }) => node === segmentOf)?.name ?? []);
  expect(skin?.morphs).toBe(0);
  expect(new Set(owners)).toEqual(new Set(["forearm.L", "forearm.R"]));
});

test("a character that is already exact gets nothing more", () => {
  expect(snapshot(join(root, "exact/known_plain"))).toEqual(snapshot(join(root, "plain/known_plain")));
  for (const id of ["known_plain", "found_plain", "no_morphs", "pedestal"]) {
    expect(published("exact", id).glb, id).toEqual(published("plain", id).glb);
    expect([...plain.findings(id), ...exact.findings(id)], id).toEqual([]);
  }
});

test("shear is held by joints", async () => {
  const truth = await truthOf("shear");
  expect(warningsOf(plain, "shear")).toMatchObject([
    { code: "over-tolerance", fix: expect.stringContaining("skin: exact") },
  ]);
  expect((await skinErrorInThree(published("plain", "shear").glb, truth)).worstMm).toBeGreaterThan(10);
  expect(warningsOf(exact, "shear")).toEqual([]);
  expect(published("exact", "shear").data.skin?.morphs).toBe(0);
  expect((await skinErrorInThree(published("exact", "shear").glb, truth)).worstMm).toBeLessThan(0.5);
});

test("a mesh that only a cage moves is left out of plain, and skinned in exact", async () => {
  expect(warningsOf(plain, "mesh_deform")).toMatchObject([
    { code: "object-left-out", fix: expect.stringContaining("skin: exact") },
  ]);
  const { glb } = published("exact", "mesh_deform");
  expect(meshNamesIn(glb)).toEqual(["Body", "Sleeve"]);
  expect((await skinErrorInThree(glb, await truthOf("mesh_deform"))).worstMm).toBeLessThan(0.5);
});

test("past the budget, the best fit is kept and the warning has its true distance", async () => {
  const truth = await truthOf("budget");
  const [before, after] = await Promise.all(
    ["plain", "exact"].map((out) => skinErrorInThree(published(out, "budget").glb, truth)),
  );
  const [warning] = warningsOf(exact, "budget");
  expect(published("exact", "budget").data.skin?.morphs).toBe(3);
  expect(warning).toMatchObject({ code: "skin-differs", fix: expect.stringContaining("maxCorrectives") });
  expect(Math.abs(millimetresIn(warning.message) - after.worstMm)).toBeLessThan(0.6);
  expect(after.worstMm).toBeLessThan(before.worstMm / 2);
});

test.each(["welded", "decimated"])(
  "%s: a mesh whose vertices or faces change gets a warning, and no fit",
  async (id) => {
    for (const result of [plain, exact])
      expect(warningsOf(result, id)).toMatchObject([{ message: expect.stringContaining("other vertices or faces") }]);
    expect(published("exact", id).data.skin?.morphs).toBe(0);
    expect(
      (await run(root, ["verify", `characters/${id}`, "--out", "exact"])).findings(id, "not-verified"),
    ).toHaveLength(1);
  },
);

test("a skin that a bone flattens is not blamed on the budget", () => {
  expect(warningsOf(exact, "flattened")).toMatchObject([{ fix: expect.stringContaining("scaled to nothing") }]);
});

test("a lattice's action sets no clip's length and makes no clip, and plays with them all while it is active", async () => {
  const { clips } = published("plain", "long_lattice").data;
  expect(Object.entries(clips).map(([name, { frames }]) => [name, frames])).toEqual([
    ["Lean", 9],
    ["Punch", 9],
    ["Walk", 9],
  ]);
  expect(
    plain
      .findings("long_lattice")
      .map(({ code }) => code)
      .sort(),
  ).toEqual(["action-left-out", "skin-differs"]);
  expect(plain.findings("long_lattice", "action-left-out")[0].message).toMatch(/^Action "Spare" [^\n]*$/);
  const [still, breathing] = await Promise.all(
    ["lattice", "long_lattice"].map(async (id) => {
      const player = await loadInThree(published("exact", id).glb);
      player.pose("Walk", 8 / 30);
      return player.vertices("Body");
    }),
  );
  expect(Math.max(...still.map((point, vertex) => point.distanceTo(breathing[vertex])))).toBeGreaterThan(0.005);
});

test.each(["preserve_volume", "subsurf", "lattice", "studio"])("%s: the normals follow the shape", async (id) => {
  const truth = await truthOf(id);
  const errors = ["plain", "exact"].map((out) =>
    skinErrorInThree(published(out, id).glb, truth, { withNormals: true }),
  );
  const [before, after] = await Promise.all(errors);
  expect(after.degrees).toBeLessThan(before.degrees * 0.75);
});

test("the compact profile is within 0.5 mm too", async () => {
  const ids = ["studio", "mirror", "keyed_prop"];
  await run(root, [
    "build",
    ...ids.map((id) => `characters/${id}`),
    "--out",
    "compact",
    "--skin",
    "exact",
    "--profile",
    "compact",
  ]);
  for (const id of ids)
    expect((await skinErrorInThree(published("compact", id).glb, await truthOf(id))).worstMm).toBeLessThan(0.5);
});

test("verify takes each bundle with the skin that it was built with", async () => {
  const paths = ["studio", "mesh_deform", "edge_split", "known_plain"].map((id) => `characters/${id}`);
  const passed = await run(root, ["verify", ...paths, "--out", "exact"]);
  expect(passed.findings()).toEqual([]);
  expect(passed.of("verified").map(({ clips }) => clips.length)).toEqual([3, 3, 3, 3]);
  const failed = await run(root, ["verify", paths[0], "--out", "plain"]);
  expect(failed.findings()[0]).toMatchObject({ severity: "error", fix: expect.stringContaining("skin: exact") });
});
