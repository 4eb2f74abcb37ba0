import { mkdirSync } from "node:fs";
import { BLENDER, inBlender } from "./blender.js";
import { writeFiles } from "./cli.js";

const ROSTER_CLIPS = ["Jab", "Step", "Wave"];

/**
 * Makes `count` small characters, no two alike, in one run of Blender, and returns their ids: `c000`, `c001` and so on.
 *
 * Each has the `ROSTER_CLIPS`. Most are lone .blend files. `c001`, and every fifth after it, is a folder with a
 * character.yaml; `c002` has a texture file; `c003` has a rig file that its animation files link.
 */
export async function writeRoster(charactersFolder: string, count: number, blender = BLENDER): Promise<string[]> {
  const ids = Array.from({ length: count }, (_, index) => `c${String(index).padStart(3, "0")}`);
  mkdirSync(charactersFolder, { recursive: true });
  const python = `
    def animate(rig, name, n):
        reach = 0.2 + n / 1000
        keys = {
            "Jab": {"hand:location": {1: (0, 0, 0), 4: (0, 0, reach), 9 + n % 4: (0, 0, 0)}},
            "Step": {"root:location": {1: (0, 0, 0), 13 + n % 7: (0, 0, 2 * reach)}},
            "Wave": {"arm:rotation_quaternion": {1: (1, 0, 0, 0), 8: (1, 0, 0, reach), 16: (1, 0, 0, -reach)}},
        }[name]
        add_action(rig, name, keys, "BEZIER", [("event:hit", 4)] if name == "Jab" else [])

    bpy.context.preferences.filepaths.save_version = 0
    clips = ${JSON.stringify(ROSTER_CLIPS)}
    for n, name in enumerate(${JSON.stringify(ids)}):
        rig, body = new_character(bones=[*THREE_BONES[:2], ("hand", "arm", (0, 0, 2), (0, 0, 2.5 + n / 1000))])
        if n == 3:
            save_library(f"{name}/{name}.blend")
            for clip in clips:
                animate(use_library(f"{name}/{name}.blend"), clip, n)
                save(f"{name}/clips/{clip}.blend")
                bpy.ops.file.make_paths_relative()
                save(f"{name}/clips/{clip}.blend")
            continue
        for clip in clips:
            animate(rig, clip, n)
        if n == 2:
            add_texture(body, f"{name}/textures/skin.png").filepath_raw = "//textures/skin.png"
        save(f"{name}/{name}.blend" if n == 2 or n % 5 == 1 else f"{name}.blend", relative_remap=False)`;
  await inBlender(charactersFolder, python, blender);
  const settings = ids
    .filter((_, index) => index % 5 === 1)
    .map((id) => [`${id}/character.yaml`, "toleranceMm: 0.25\n"]);
  writeFiles(charactersFolder, Object.fromEntries(settings));
  return ids;
}
