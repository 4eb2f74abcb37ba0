import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { openLibrary } from "../../src/runtime/index.js";
import { inBlender, removeFolder, runScript, temporaryFolder } from "../support/blender.js";
import { run, writeFiles } from "../support/cli.js";
import { framesTo } from "../support/combat.js";
import { blenderVersion, realCharacters } from "../support/machine.js";

const [characters, blender] = [realCharacters() ?? "", blenderVersion("5.2")];
const root = temporaryFolder();
afterAll(() => removeFolder(root));

const SETTINGS = `
hurtboxes: { shin: { bone: DEF-shin.L, offset: [0.02, 0.1, 0], shape: sphere, radius: 0.1 } }
attacks:
  Jab3: { windows: [{ startup: 3, clipFrames: 5 }, { active: 7, clipFrames: 3 }, { recovery: 20 }] }`;
/** The Blender frame that each state frame shows. */
const FRAMES = {
  Jab1: framesTo(17),
  Fair: framesTo(32),
  Jab3: [...[0, 1, 2].map((k) => 1 + (k * 5) / 3), ...framesTo(6, 0).map((k) => 6 + (k * 3) / 7), ...framesTo(28, 9)],
};

test.skipIf(!characters || !blender)(
  "the Rigify fighter's boxes are Blender's own, in a retimed attack too",
  async () => {
    await runScript(join(characters, "../faults/make-fighter.py"), [join(root, "characters/fighter")], { blender });
    writeFiles(root, { "characters/fighter/character.yaml": SETTINGS });
    expect((await run(root, ["build"], { CLIPWRIGHT_BLENDER: blender })).status).toBe(0);
    await inBlender(
      root,
      `
    from combat import *
    load("characters/fighter/fighter.blend")
    rig, objects = bpy.data.objects["rig"], bpy.data.objects
    points = {name[name.index("_") + 1:]: lambda name=name: objects[name].matrix_world.translation for name in ("HIT_fist", "HURT_head", "HURT_body")}
    points["shin"] = on_bone(rig, "DEF-shin.L", 0.02, 0.1, 0)
    for state, frames in ${JSON.stringify(FRAMES)}.items():
        rig.animation_data.action = bpy.data.actions[state]
        rig.animation_data.action_slot = bpy.data.actions[state].slots["OBrig"]
        for name, point in points.items():
            record(f"{state}-{name}", frames, point)`,
      blender,
    );

    const fighter = await (await openLibrary((path) => readFile(join(root, "out", path)))).loadFrameData("fighter");
    const errors = Object.entries(FRAMES).flatMap(([state, frames]) =>
      frames.flatMap((_, at) =>
        [...fighter.hitboxesAt(state, at + 1), ...fighter.hurtboxesAt(state, at + 1)].map(({ name, from }) => {
          const truth = JSON.parse(readFileSync(join(root, `${state}-${name}.json`), "utf8"))[at];
          return Math.hypot(...from.map((value, axis) => value - truth[axis])) * 1000;
        }),
      ),
    );
    // Three hurtboxes on 79 frames, and the fist on 2 frames of Jab1 and 7 of Jab3.
    expect(errors).toHaveLength(3 * 79 + 9);
    expect(Math.max(...errors)).toBeLessThan(0.5);
    expect(["Jab1", "Jab2", "Jab3"].map((state) => fighter.hitboxesAt(state, 4)[0].data)).toEqual(
      [3, 6, 9].map((damage) => ({ damage, angle: 45 })),
    );
  },
);
