import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { askForSkin, meshNamesIn, skinErrorInThree } from "../support/against-skin.js";
import { removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { type Run, readPublished, run } from "../support/cli.js";
import { GODOT } from "../support/godot.js";
import { blenderVersion, realCharacters } from "../support/machine.js";
import { errorsInNewPoses, type Posers, poseOf } from "../support/new-poses.js";
import { skinErrorIn } from "../support/skin-engines.js";
import { gltfErrors } from "../support/validate-gltf.js";

const [characters, blender] = [realCharacters() ?? "", blenderVersion("5.2")];
const FOLDERS = ["quaternius-alien", "godette", "cartoon-knight", "captain-joe", "dandelions-baby"];
const SCENES =
  `bendy_handle subdivision_after corrective_smooth solidify_outline surface_deform envelopes lattice_squash
  modifier_keyed mirror_after curve_skinned`.split(/\s+/);

describe.skipIf(!characters || !blender)("exact skins of other people's files", () => {
  const root = temporaryFolder();
  const pathOf = (id: string): string => (FOLDERS.includes(id) ? join(characters, id) : join(root, `${id}.blend`));
  const blendOf = (id: string): string =>
    FOLDERS.includes(id)
      ? join(pathOf(id), readdirSync(pathOf(id)).filter((name) => name.endsWith(".blend"))[0])
      : pathOf(id);
  const build = (ids: string[], skin: string) =>
    run(root, ["build", ...ids.map(pathOf), "--out", skin, "--skin", skin], { CLIPWRIGHT_BLENDER: blender });
  const ids = ["fighter", ...FOLDERS, ...SCENES];
  let exact: Run;

  beforeAll(async () => {
    await runScript(join(characters, "../faults/scenes.py"), [root, ...SCENES], { blender });
    await runScript(join(characters, "../faults/make-fighter.py"), [root], { blender });
    exact = await build(ids, "exact");
  });
  afterAll(() => removeFolder(root));

  test.each(ids)("%s is within 0.5 mm of Blender on every frame, in three.js", async (id) => {
    const { glb, data } = readPublished(join(root, "exact"), id);
    // The fighter's other meshes are props, which are not where the oracle has them at rest.
    const meshes = id === "fighter" ? ["Body", "Cape", "Ponytail"] : meshNamesIn(glb);
    const truth = await askForSkin(blendOf(id), meshes, blender);
    const clipOf = (action: string): string => (action in data.clips ? action : action.replace("Alien_", ""));
    expect(["skin-differs", "over-tolerance"].flatMap((code) => exact.findings(id, code))).toEqual([]);
    expect(await gltfErrors(glb)).toEqual([]);
    const { worstMm } = await skinErrorInThree(glb, truth, { clipOf });
    expect(worstMm).toBeLessThan(0.5);
  });

  test.for(["Babylon.js", "Godot"] as const)("so is the fighter in %s", async (engine, { skip }) => {
    if (engine === "Godot" && !GODOT) skip();
    const truth = await askForSkin(blendOf("fighter"), ["Body"], blender);
    const { worstMm } = await skinErrorIn(engine, readPublished(join(root, "exact"), "fighter").glb, truth, 5);
    expect(worstMm).toBeLessThan(0.5);
  });

  test("plain gives the true distance of a bendy handle, and of a modifier that pulses on one frame", async () => {
    const result = await build(["bendy_handle", "modifier_keyed"], "plain");
    expect(result.findings("bendy_handle", "skin-differs")[0].message).toContain("is 191 mm");
    expect(result.findings("modifier_keyed", "skin-differs")).toMatchObject([
      { frame: 3, message: expect.stringContaining("is 200 mm") },
    ]);
  });

  test("blends of the alien's clips are no worse than plain", async () => {
    const id = "quaternius-alien";
    await build([id], "plain");
    const posers: Posers = {
      blended(character) {
        const clips = Object.keys(character.data.clips);
        return clips.flatMap((clip, at) =>
          [4, 10].map((frame) => {
            const pose = poseOf(character, clip, frame);
            character.blend(pose, poseOf(character, clips[(at + 4) % clips.length], frame), 0.5);
            return pose;
          }),
        );
      },
    };
    const outs = ["plain", "exact"].map((out) => join(root, out));
    const [before, after] = await errorsInNewPoses(blendOf(id), id, outs, posers, blender);
    expect(after.blended.worstMm).toBeLessThan(before.blended.worstMm);
    expect(after.blended.meanMm).toBeLessThan(before.blended.meanMm);
  });
});
