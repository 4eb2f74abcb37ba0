import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { type Run, readPublished, run, writeFiles } from "../support/cli.js";
import { pointerAt, sizeOf, texelOf } from "../support/looks.js";
import { blenderVersion, realCharacters } from "../support/machine.js";
import { near, openBundle } from "../support/scenes.js";
import { gltfErrors } from "../support/validate-gltf.js";

const characters = realCharacters() ?? "";
/** Four weights on the bones cannot give these shapes. */
const NEED_EXACT_SKIN = `bendy_handle corrective_smooth curve_skinned envelopes face_rig lattice_squash mirror_after
  modifier_keyed node_instances solidify_outline subdivision_after surface_deform`.split(/\s+/);

describe.each(["3.4", "4.3", "5.2"] as const)("scenes after public bug reports, on Blender %s", (version) => {
  const blender = characters && blenderVersion(version);
  describe.skipIf(!blender)("built with the defaults", () => {
    const root = temporaryFolder();
    const cli = (...args: string[]) => run(root, args, { CLIPWRIGHT_BLENDER: blender });
    const open = (id: string) => openBundle(join(root, "out"), id);
    let ids: string[];
    let built: Run;
    const problemsIn = (result: Run): string[] =>
      ids.flatMap((id) =>
        result.findings(id).flatMap(({ severity, code }) => (severity === "note" ? [] : `${id} ${code}`)),
      );

    beforeAll(async () => {
      await runScript(join(characters, "../faults/scenes.py"), [join(root, "characters")], { blender });
      ids = readdirSync(join(root, "characters")).map((name) => name.replace(".blend", ""));
      built = await cli("build");
    });
    afterAll(() => removeFolder(root));

    test("all are valid glTF, and only those that need a setting get a warning", async () => {
      const expected = [...NEED_EXACT_SKIN.map((id) => `${id} skin-differs`), "cloth_cape not-simulated"];
      expect(problemsIn(built).sort()).toEqual(expected.sort());
      for (const id of ids) expect(await gltfErrors(readPublished(join(root, "out"), id).glb), id).toEqual([]);
    });

    test("a hidden sword is gone in a loader with no extensions", async () => {
      const bundle = await open("visibility_keyed");
      expect([6, 7].map((frame) => sizeOf(bundle, "Swing", frame, "Sword") > 0.001)).toEqual([true, false]);
    });

    test("eyes move by keys and by a driver", async () => {
      expect(await pointerAt(await open("eyes_keyed"), "Swing", 13, "offset")).toEqual(near(0.5, 0));
      const driven = await open("eyes_driven");
      const offsets = await Promise.all([1, 7, 13].map((frame) => pointerAt(driven, "Swing", frame, "offset")));
      expect(Math.max(...offsets.map(([u]) => Math.abs(u)))).toBeGreaterThan(0.5);
    });

    test("materials have their colours", async () => {
      const factorOf = async (id: string) => (await open(id)).json.materials[0].pbrMetallicRoughness.baseColorFactor;
      expect(await factorOf("diffuse_shader")).toEqual(near(0.8, 0, 0, 1));
      expect(await factorOf("transparent_mix")).toEqual(near(0.8, 0.8, 0.8, 0.5));
      const noisy = await open("procedural_colour");
      const [red, green, blue] = texelOf(
        noisy,
        noisy.json.materials[0].pbrMetallicRoughness.baseColorTexture,
        0.3,
        0.3,
      );
      expect([red > 160, green, blue]).toEqual([true, 0, 0]);
    });

    test("other armatures, instances and shapes arrive", async () => {
      expect((await open("face_rig")).joints).toContain("jaw");
      expect((await open("weapon_rig")).joints).toContain("limb");
      expect((await open("instanced_prop")).meshes).toHaveLength(2);
      const whip = await open("curve_grows");
      expect(sizeOf(whip, "Swing", 1, "Whip")).toBeCloseTo(0.1, 2);
      expect(sizeOf(whip, "Swing", 13, "Whip")).toBeGreaterThan(0.7);
      expect(built.findings("camera_on_bone").map(({ message }) => message)).toEqual([
        expect.stringContaining('"Eye"'),
      ]);
    });

    test("a door with no armature opens", async () => {
      expect((await open("rigid_only")).at("Open", 13, "Door", 1)).toEqual(near(0, Math.cos(1), Math.sin(1)));
    });

    test("clips have their whole length", async () => {
      expect((await open("key_only_clips")).frames).toEqual({ Blink: 13, Puff: 13, Swing: 13 });
      expect((await open("time_stretch")).frames).toEqual({ Swing: 25 });
      const scaled = await open("fractional_end");
      expect(scaled.at("Swing", scaled.frames.Swing, "head")).toEqual(near(...scaled.at("Swing", 1, "head")));
    });

    test("with exact skin and simulation, all build with no warning and match Blender", async () => {
      writeFiles(root, { "pipeline.config.ts": 'export default { export: { skin: "exact", simulate: true } };' });
      expect(problemsIn(await cli("build", "--out", "exact"))).toEqual([]);
      const verified = await cli("verify", "--out", "exact");
      expect([verified.status, problemsIn(verified)]).toEqual([0, []]);
      for (const id of ids) expect(await gltfErrors(readPublished(join(root, "exact"), id).glb), id).toEqual([]);
    });
  });
});
