import { existsSync, mkdirSync, readdirSync, statSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, run, writeFiles } from "../support/cli.js";
import { blenderVersion } from "../support/machine.js";

/** Each extension needs a wheel of its own, and leaves a mark in the project when it is turned on. */
const INSTALL = `
  import zipfile
  def install(repository, name, register="open(os.environ['MARKS'] + '/' + __name__, 'w').close()"):
      folder = os.path.join(bpy.utils.user_resource("EXTENSIONS"), repository, name)
      os.makedirs(folder + "/wheels")
      wheel = f"wheels/{name}_lib-1.0-py3-none-any.whl"
      with zipfile.ZipFile(f"{folder}/{wheel}", "w") as archive:
          archive.writestr(f"{name}_lib/__init__.py", "")
          archive.writestr(f"{name}_lib-1.0.dist-info/WHEEL", "Root-Is-Purelib: true")
          archive.writestr(f"{name}_lib-1.0.dist-info/RECORD", f"{name}_lib/__init__.py,,")
      with open(folder + "/blender_manifest.toml", "w") as file:
          file.write(f'''schema_version = "1.0.0"\\nid = "{name}"\\nversion = "1.0.0"\\nname = "{name}"\\ntagline = "A test"
  maintainer = "Tests"\\ntype = "add-on"\\nblender_version_min = "4.2.0"\\nlicense = ["SPDX:MIT"]\\nwheels = ["./{wheel}"]''')
      with open(folder + "/__init__.py", "w") as file:
          file.write(f"import os, {name}_lib\\ndef register(): {register}\\ndef unregister(): pass")

  install("user_default", "painter", "pass")
  install("blender_org", "rigtools")
  install("studio", "exporter")
  install("user_default", "broken", "raise ValueError('no licence')")
  install("user_default", "twin")
  install("studio", "twin")
  import addon_utils
  addon_utils.enable("bl_ext.user_default.painter", default_set=True)
  bpy.ops.wm.save_userpref()
  rig, body = new_character()
  slide(rig, "Walk")
  save("characters/hero.blend")`;

describe.each(["4.3", "5.2"] as const)("extensions of Blender %s", (version) => {
  const blender = blenderVersion(version);
  const root = temporaryFolder();
  const [user, marks] = [join(root, "user"), join(root, "marks")];
  const env = { CLIPWRIGHT_BLENDER: blender, BLENDER_USER_RESOURCES: user, MARKS: marks };
  const use = (...addons: string[]) =>
    writeFiles(root, { "pipeline.config.ts": `export default ${JSON.stringify({ addons })};` });
  const userFiles = () =>
    readdirSync(user, { recursive: true, encoding: "utf8" }).map(
      (name) => `${name} ${statSync(join(user, name)).mtimeMs}`,
    );
  let before: string[];

  beforeAll(async () => {
    for (const folder of [user, marks]) mkdirSync(folder);
    vi.stubEnv("BLENDER_USER_RESOURCES", user);
    await inBlender(root, INSTALL, blender).finally(() => vi.unstubAllEnvs());
    before = userFiles();
    expect(before.join()).toContain("site-packages/painter_lib");
  });
  afterAll(() => removeFolder(root));

  test.each([
    ["bl_ext.blender_org.rigtools", "bl_ext.blender_org.rigtools", "doctor"],
    ["rigtools", "bl_ext.blender_org.rigtools", "build"],
    ["exporter", "bl_ext.studio.exporter", "build"],
  ])("%s turns on %s with its wheel in %s, and the user's folders stay as they were", async (name, module, command) => {
    removeFolder(join(marks, module));
    use(name);
    const { exitCode, all } = await clipwright(root, [command], env);
    expect(userFiles()).toEqual(before);
    expect(exitCode, all).toBe(0);
    expect(existsSync(join(marks, module))).toBe(true);
  });

  test.each([
    ["absent", /absent: it is not installed/],
    ["twin", /could be bl_ext.studio.twin or bl_ext.user_default.twin/],
    ["broken", /broken: ValueError: no licence/],
  ])("%s is refused with the cause", async (name, cause) => {
    use(name);
    const result = await run(root, ["build"], env);
    expect(result.findings()).toMatchObject([{ code: "blender-incomplete", message: expect.stringMatching(cause) }]);
    expect(userFiles()).toEqual(before);
  });
});
