import { symlinkSync } from "node:fs";
import { delimiter, join } from "node:path";
import { afterEach, beforeEach, expect, test, vi } from "vitest";
import { findExecutables, type Machine, resolveExecutable } from "../../src/blender/find-executables.js";
import { loadProject } from "../../src/config/project.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";

let root: string;
beforeEach(() => {
  root = temporaryFolder();
});
afterEach(() => {
  vi.unstubAllEnvs();
  removeFolder(root);
});

const at = (path: string) => join(root, path);

function machine(platform: NodeJS.Platform, files: string[]): Machine {
  writeFiles(root, Object.fromEntries(files.map((file) => [file, ""])));
  const PATH = [at("nowhere"), `"${at("bin")}"`].join(delimiter);
  const env = { PATH, ProgramFiles: at("Programs"), "ProgramFiles(x86)": at("x86"), LOCALAPPDATA: at("Local") };
  return { platform, env, home: at("home"), root };
}

test.each<[NodeJS.Platform, string[]]>([
  [
    "win32",
    [
      "bin/blender.exe",
      "Programs/Blender Foundation/Blender 4.10/blender.exe",
      "Programs/Blender Foundation/Blender 4.2/blender.exe",
      "Local/Programs/Blender Foundation/Blender 3.6/blender.exe",
      "home/scoop/apps/blender/current/blender.exe",
      "x86/Steam/steamapps/common/Blender/blender.exe",
    ],
  ],
  [
    "darwin",
    [
      "Applications/Blender.app/Contents/MacOS/Blender",
      "home/Applications/Blender 4.2.app/Contents/MacOS/Blender",
      "home/Library/Application Support/Steam/steamapps/common/Blender/Blender.app/Contents/MacOS/Blender",
    ],
  ],
  [
    "linux",
    [
      "bin/blender",
      "bin/blender-4.3",
      "snap/bin/blender",
      "opt/blender-4.2.1-linux-x64/blender",
      "home/blender-3.6/blender",
      "var/lib/flatpak/exports/bin/org.blender.Blender",
      "home/.local/share/Steam/steamapps/common/Blender/blender",
      "home/.var/app/com.valvesoftware.Steam/.local/share/Steam/steamapps/common/Blender/blender",
    ],
  ],
])("on %s, PATH comes first, then the usual places, then Steam", (platform, files) => {
  expect(findExecutables(machine(platform, files))).toEqual(files.map(at));
});

test("Steam's other libraries are searched", () => {
  const program = "D/Games/steamapps/common/Blender/blender.exe";
  writeFiles(root, {
    "x86/Steam/steamapps/libraryfolders.vdf": `"1"\n{\n\t"path"\t\t${JSON.stringify(at("D/Games"))}\n}`,
  });
  expect(findExecutables(machine("win32", [program]))).toEqual([at(program)]);
});

test("downloads and scripts that are named like Blender are not taken for it", () => {
  const files = ["home/blender-4.2-linux-x64.tar.xz", "home/blender_render.sh", "bin/blender-thumbnailer"];
  expect(findExecutables(machine("linux", files))).toEqual([]);
});

// Windows lets only administrators and developers make a link to a file.
test.skipIf(process.platform === "win32")("a Blender and a link to it are one", () => {
  const linux = machine("linux", ["opt/blender/blender", "bin/other"]);
  symlinkSync(at("opt/blender/blender"), at("bin/blender"));
  expect(findExecutables(linux)).toEqual([at("bin/blender")]);
});

test("a user may give the folder, the app, the launcher or a name on PATH", () => {
  const windows = machine("win32", ["B/blender.exe", "B/blender-launcher.exe", "bin/mine.exe"]);
  const given = [at("B"), at("B/blender-launcher.exe"), "mine", "absent"];
  expect(given.map((path) => resolveExecutable(path, windows))).toEqual([
    at("B/blender.exe"),
    at("B/blender.exe"),
    at("bin/mine.exe"),
    undefined,
  ]);
  const program = "Blender.app/Contents/MacOS/Blender";
  expect(resolveExecutable(at("Blender.app"), machine("darwin", [program]))).toBe(at(program));
});

test("the flag wins over the environment, and that over the config", async () => {
  writeFiles(root, { "pipeline.config.ts": "export default { blender: 'tools/configured' };" });
  const chosen = async (blender?: string) => (await loadProject({ cwd: root, blender })).blender.executables;
  vi.stubEnv("CLIPWRIGHT_BLENDER", "from-environment");
  expect([await chosen("from-flag"), await chosen()]).toEqual([["from-flag"], ["from-environment"]]);
  vi.stubEnv("CLIPWRIGHT_BLENDER", "");
  expect(await chosen()).toEqual([at("tools/configured")]);
});
