import { join } from "node:path";
import { afterEach, beforeEach, describe, expect, test, vi } from "vitest";
import { ensureBlender } from "../../scripts/ensure-blender.mjs";
import { findExecutables, resolveExecutable } from "../../src/blender/find-executables.js";
import { Installations, startFailure } from "../../src/blender/installations.js";
import { type Pool, StartFailed } from "../../src/blender/pool.js";
import { WorkerLost } from "../../src/blender/worker.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";

// Neither Linux nor Wine has app aliases. Node can list one and `lstat` it, but cannot follow it (nodejs/node#36790).
vi.mock("node:fs", async (original) => {
  const fs = await original<typeof import("node:fs")>();
  const refusingAliases =
    (follow: (path: string, options?: object) => unknown) =>
    (path: string, options?: object): unknown => {
      if (/WindowsApps.[^\\/]+\.exe$/.test(path) && fs.existsSync(path))
        throw Object.assign(new Error(`EACCES: permission denied, stat '${path}'`), { code: "EACCES" });
      return follow(path, options);
    };
  return { ...fs, statSync: refusingAliases(fs.statSync), realpathSync: refusingAliases(fs.realpathSync) };
});
vi.mock("../../dist/blender/find-executables.js", () => import("../../src/blender/find-executables.js"));

let root: string;
const alias = (name: string) => join(root, "Microsoft/WindowsApps", name);
const install = (...names: string[]) => {
  for (const name of names) writeFiles(root, { [`Microsoft/WindowsApps/${name}`]: "" });
};

beforeEach(() => {
  root = temporaryFolder();
  vi.spyOn(process, "platform", "get").mockReturnValue("win32");
  for (const name of ["LOCALAPPDATA", "ProgramFiles", "ProgramFiles(x86)", "HOME", "USERPROFILE"])
    vi.stubEnv(name, root);
  vi.stubEnv("PATH", alias(""));
  vi.stubEnv("CLIPWRIGHT_BLENDER", "");
});
afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllEnvs();
  removeFolder(root);
});

/** What `npm start` prints to someone who is not root, with no terminal to ask on. */
async function startUp(): Promise<string> {
  if (process.getuid) vi.spyOn(process, "getuid").mockReturnValue(1000);
  const print = vi.spyOn(console, "error").mockImplementation(() => {});
  expect(await ensureBlender()).toBe(false);
  return print.mock.calls.join("\n");
}

function refusalOf(executables: string[]) {
  try {
    return new Installations({ origin: "--blender", executables }, {} as Pool).executables();
  } catch (thrown) {
    return thrown;
  }
}

test("npm start offers to install Blender with winget", async () => {
  install("winget.exe");
  expect(await startUp()).toContain("winget install --exact --id BlenderFoundation.Blender");
});

test("an alias named blender.exe is found, and asked who it is", async () => {
  install("blender.exe");
  expect([findExecutables(), resolveExecutable("blender")]).toEqual([[alias("blender.exe")], alias("blender.exe")]);
  const greeting = { version: "4.2.1", build: "", binary: "", hasNumpy: true, hasExporter: true, failedAddons: [] };
  const pool = { request: async () => ({ greeting }) } as unknown as Pool;
  const store = { read: async () => undefined, write: async () => {} };
  expect((await new Installations({ origin: "", executables: [] }, pool, store).choose(402)).version).toBe("4.2.1");
});

describe("with only the Microsoft Store's Blender", () => {
  const fix = expect.stringMatching(/Microsoft Store.*blender\.org/);
  beforeEach(() => install("blender-launcher.exe"));

  test.each([
    ["no Blender is named", () => []],
    ["its launcher is named", () => ["blender-launcher"]],
    ["its launcher's file is named", () => ["blender-launcher.exe"]],
    ["its launcher's path is given", () => [alias("blender-launcher.exe")]],
  ])("a build says why it cannot be used, when %s", (_, executables) => {
    expect(refusalOf(executables())).toMatchObject({ diagnostics: [{ code: "no-blender", fix }] });
  });

  test("so does a build that was refused the program in the Store's own folder", () => {
    const program = "C:\\Program Files\\WindowsApps\\BlenderFoundation.Blender_4.1.1.0_x64\\Blender\\blender.exe";
    const thrown = new StartFailed(program, { cause: new WorkerLost("crashed", "spawn EPERM", "") });
    expect(startFailure(thrown)).toMatchObject({ diagnostics: [{ fix }] });
  });

  test("npm start says so, with or without winget", async () => {
    expect(await startUp()).toEqual(fix);
    install("winget.exe");
    expect(await startUp()).toMatch(/Microsoft Store[\s\S]*winget install/);
  });
});

test("without it, the Microsoft Store is not mentioned", async () => {
  expect(refusalOf([])).toMatchObject({ diagnostics: [{ fix: expect.not.stringContaining("Store") }] });
  expect(await startUp()).not.toContain("Store");
});
