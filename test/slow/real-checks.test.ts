import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { run } from "../support/cli.js";
import { checkFindings } from "../support/faults.js";
import { blenderVersion, realCharacters } from "../support/machine.js";

const REAL_CHARACTERS = realCharacters();
const real = (name: string): string => join(REAL_CHARACTERS ?? "", name);
const [newest, older] = [blenderVersion("5.2"), blenderVersion("4.3")];
const CLEAN = ["m2m-fox-44", "m2m-kaiju", "minetest-character", "openclonk-wipf", "quaternius-alien"];

const root = temporaryFolder();
afterAll(() => removeFolder(root));
const check = (blender: string | undefined, ...paths: string[]) =>
  run(root, ["check", ...paths, "--cache-dir", "cache"], { CLIPWRIGHT_BLENDER: blender });

describe.skipIf(!REAL_CHARACTERS)("other people's characters, with no spec", () => {
  test.skipIf(!newest)("get no finding from the checks", async () => {
    await inBlender(
      root,
      `
      new_file(30)
      bpy.ops.import_scene.gltf(filepath=${JSON.stringify(real("kaykit-knight/Knight.glb"))})
      save("knight.blend")`,
      newest,
    );
    const result = await check(
      newest,
      "knight.blend",
      real("khronos-scenes/RobotExpressive.blend"),
      ...CLEAN.map(real),
    );
    expect(["knight", "RobotExpressive", ...CLEAN].flatMap((id) => checkFindings(result, id))).toEqual([]);
  });

  test.skipIf(!older)("nor does the one that only an older Blender opens", async () => {
    expect(checkFindings(await check(older, real("n64-avanto-guy")), "n64-avanto-guy")).toEqual([]);
  });

  test.skipIf(!newest)("but for the robot's right turn, whose hand guard does end somewhere else", async () => {
    const bone = "L-ShieldHandGuard";
    const metres = await inBlender<number>(
      root,
      `
      load(${JSON.stringify(real("tps-red-robot/red_robot.blend"))})
      rig = next(item for item in bpy.data.objects if item.type == "ARMATURE")
      for track in rig.animation_data.nla_tracks:
          track.mute = True
      assign(rig, bpy.data.actions["TurnRight-cycle"])
      tails = []
      for frame in (0, 40):
          bpy.context.scene.frame_set(frame)
          tails.append(rig.pose.bones["MASTER"].matrix.inverted() @ rig.pose.bones["${bone}"].tail)
      answer((tails[1] - tails[0]).length)`,
      newest,
    );
    const findings = checkFindings(await check(newest, real("tps-red-robot")), "tps-red-robot");
    expect(findings).toMatchObject([{ code: "loop-seam", clip: "TurnRight-cycle", frame: 41, blenderFrame: 40, bone }]);
    // A loop that is taken as open turns on by one more frame, which Blender's figure leaves out.
    expect(Math.abs(Number(findings[0].measured) - metres * 1000)).toBeLessThan(5);
  });
});
