import { readdirSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { askBlender, distanceFromBlender } from "../support/against-blender.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { type Run, readPublished, run } from "../support/cli.js";
import { blenderVersion, realCharacters } from "../support/machine.js";
import { loadInThree } from "../support/three-player.js";
import { useTwoBlenders } from "../support/two-blenders.js";
import { gltfErrors } from "../support/validate-gltf.js";

useTwoBlenders();

const REAL_CHARACTERS = realCharacters();
const real = (...names: string[]): string => join(REAL_CHARACTERS ?? "", ...names);

/** How many clips each has. */
const FOLDERS = {
  "m2m-fox-44": 4,
  "m2m-kaiju": 10,
  "minetest-character": 6,
  "n64-avanto-guy": 8,
  "openclonk-wipf": 8,
  "quaternius-alien": 15,
  "tps-red-robot": 21,
};
const SCENES = {
  "00_parented_to_bone_and_animated": 1,
  "25_drivers": 1,
  "26_nla_export_mode": 2,
  "27_apply_modifier_with_shapekeys": 0,
  "28_shapekeys_anim": 1,
  "32_weights_influence_9": 0,
  "35_broadcast_slots": 2,
  RobotExpressive: 14,
};

const tooNew = (...ids: string[]) => Object.fromEntries(ids.map((id) => [id, /too new.*Install Blender \d/]));
const SAVED_BY_5 = ["m2m-kaiju", "27_apply_modifier_with_shapekeys"];
const THREE_RIGS = { "32_weights_influence_9": /could be "Armature".*export.armature/ };
/** The cause and the way out, for each that cannot be built. */
const REFUSED: Record<string, Record<string, RegExp>> = {
  "3.4": tooNew(...SAVED_BY_5, "m2m-fox-44", "n64-avanto-guy", "32_weights_influence_9", "35_broadcast_slots"),
  "4.3": { ...tooNew(...SAVED_BY_5), ...THREE_RIGS },
  "5.2": {
    ...THREE_RIGS,
    "n64-avanto-guy": /crashed while opening.*version that saved the file/,
  },
};

describe.each(["3.4", "4.3", "5.2"] as const)("other people's characters on Blender %s", (version) => {
  const blender = blenderVersion(version);
  const refused = REFUSED[version];

  describe.skipIf(!blender || !REAL_CHARACTERS)("with no settings", () => {
    let root: string;
    let result: Run;
    const published = (id: string) => readPublished(join(root, "out"), id);

    beforeAll(async () => {
      root = temporaryFolder();
      await inBlender(
        root,
        `
        import numpy
        numpy.bool = bool  # Blender 3.4's importer uses this alias, which newer NumPy lacks.
        new_file(30)
        bpy.ops.import_scene.gltf(filepath=${JSON.stringify(real("kaykit-knight/Knight.glb"))})
        save("knight.blend")`,
        blender,
      );
      const paths = [
        "knight.blend",
        ...Object.keys(FOLDERS).map((id) => real(id)),
        ...Object.keys(SCENES).map((id) => real("khronos-scenes", `${id}.blend`)),
      ];
      result = await run(root, ["build", ...paths, "--out", "out", "--cache-dir", "cache"], {
        CLIPWRIGHT_BLENDER: blender,
      });
    });
    afterAll(() => removeFolder(root));

    const buildable = Object.entries({ knight: 76, ...FOLDERS, ...SCENES }).filter(([id]) => !refused[id]);
    test.each(buildable)("%s gives %i clips within the tolerance, in valid glTF", async (id, count) => {
      const { glb, data } = published(id);
      const errors = Object.values(data.clips).map(({ errorMm }) => errorMm);
      expect(errors).toHaveLength(count);
      expect(Math.max(...errors)).toBeLessThanOrEqual(0.5);
      expect(await gltfErrors(glb)).toEqual([]);
    });

    test.each(Object.entries(refused))("%s is refused with the file, the cause and the way out", (id, words) => {
      const [error] = result.findings(id).filter(({ severity }) => severity === "error");
      expect(result.built(id)).toBeUndefined();
      expect(error.file).toMatch(/\.blend$/);
      expect(`${error.message} ${error.fix}`).toMatch(words);
    });

    test.each([
      ["quaternius-alien", "Alien.blend"],
      ["tps-red-robot", "red_robot.blend"],
    ])("%s plays in three.js within 0.5 mm of Blender", async (id, file) => {
      const truth = await askBlender(real(id, file), { blender });
      const { bonesMm, frames } = await distanceFromBlender(published(id).glb, truth);
      expect(frames).toBeGreaterThan(300);
      expect(bonesMm).toBeLessThan(0.5);
    });

    test("the robot's left turn is a closed loop, though two bones miss the seam", () => {
      const { clips } = published("tps-red-robot").data;
      expect(clips["TurnLeft-cycle"].frames).toBe(40);
    });

    test("minetest's timeline is cut at its markers", () => {
      const { clips } = published("minetest-character").data;
      const frames = Object.fromEntries(Object.entries(clips).map(([name, clip]) => [name, clip.frames]));
      expect(frames).toEqual({ Stand: 81, Sit: 81, Lay: 6, Walk: 21, Mine: 11, Walk_Mine: 21 });
    });

    test.skipIf(refused["m2m-kaiju"])("the kaiju's clips last as long as in their own files", async () => {
      const folder = real("m2m-kaiju/rigs/kaiju");
      const files = readdirSync(folder).map((name) => join(folder, name));
      const seconds = await inBlender<Record<string, number>>(
        root,
        `
        seconds = {}
        for path in ${JSON.stringify(files)}:
            load(path)
            for action in bpy.data.actions:
                first, last = action.frame_range
                seconds[action.name] = (last - first) / bpy.context.scene.render.fps
        answer(seconds)`,
        blender,
      );
      const player = await loadInThree(published("m2m-kaiju").glb);
      expect(Object.keys(seconds)).toHaveLength(10);
      for (const [clip, length] of Object.entries(seconds)) {
        expect(Math.abs((player.duration(clip) ?? Number.NaN) - length), clip).toBeLessThan(0.51 / 30);
      }
    });
  });
});
