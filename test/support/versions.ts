import { copyFileSync, mkdirSync } from "node:fs";
import { dirname, join } from "node:path";
import { dedent, inBlender } from "./blender.js";

/**
 * Saves versions of one three-bone character with the clips Idle and Walk. `walk1` to `walk<count>` differ in
 * Walk alone. `warned` keys a bone that is gone, `no-walk` has lost Walk, and `extra-bone` has a fourth bone.
 */
export async function writeSmallVersions(folder: string, count = 2, morePython = ""): Promise<void> {
  mkdirSync(folder, { recursive: true });
  await inBlender(
    folder,
    `
def character(stride=1, **options):
    rig, body = new_character(**options)
    add_action(rig, "Idle", {"hand:location": {1: (0, 0, 0), 5: (0, 0, 1)}})
    if stride:
        add_action(rig, "Walk", {"arm:location": {1: (0, 0, 0), 5: (stride, 0, 0)}})
    return rig, body

for stride in range(1, ${count} + 1):
    character(stride)
    save(f"walk{stride}.blend")
character(-1)
curves(bpy.data.actions["Walk"])[2].data_path = 'pose.bones["gone"].location'
save("warned.blend")
character(0)
save("no-walk.blend")
character(bones=[*THREE_BONES, ("tail", "root", (0, 0, 1), (0, 1, 1))])
save("extra-bone.blend")
${dedent(morePython)}`,
  );
}

/** Copies files into a project's characters folder: from the name there to the name in `versions`. */
export function place(versions: string, project: string, files: Record<string, string>): void {
  for (const [name, version] of Object.entries(files)) {
    const path = join(project, "characters", name);
    mkdirSync(dirname(path), { recursive: true });
    copyFileSync(join(versions, version), path);
  }
}
