import { join } from "node:path";
import { afterEach, describe, expect, onTestFinished, test, vi } from "vitest";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { Drives, translated } from "../windows/wine/drives.js";
import { shortfalls } from "../windows/wine/shortfalls.js";

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

describe("a tool that is absent", () => {
  async function lookUp(noSkips: string) {
    vi.stubEnv("CLIPWRIGHT_TEST_NO_SKIPS", noSkips);
    vi.resetModules();
    return (await import("../support/machine.js")).tool("no-such-tool");
  }

  test("fails in CI", () => expect(lookUp("1")).rejects.toThrow("no-such-tool"));

  test("is skipped with a message elsewhere", async () => {
    const warn = vi.spyOn(console, "warn").mockImplementation(() => {});
    expect(await lookUp("")).toBeUndefined();
    expect(warn).toHaveBeenCalledWith(expect.stringMatching(/SKIPPED.*no-such-tool/));
  });
});

test("the Windows tier counts neither skipped tests nor a file that did not run", () => {
  const assertionResults = [{ status: "passed" }, { status: "skipped" }];
  const report = { testResults: [{ name: "Z:/copy/test/unit/a.test.ts", assertionResults }] };
  expect(shortfalls(report, { "test/unit/": 1 })).toEqual([]);
  expect(shortfalls(report, { "test/unit/": 2, "test/windows/": 1 })).toHaveLength(2);
});

// The bridge runs on Linux.
test.runIf(process.platform === "linux")("the bridge translates the paths in any field, both ways", () => {
  const prefix = temporaryFolder();
  onTestFinished(() => removeFolder(prefix));
  writeFiles(prefix, { "drive_c/Game/hero.blend": "" });
  const { toLinux, toWindows } = new Drives(prefix);
  const hero = join(prefix, "drive_c/Game/hero.blend");
  const others = ["//rig.blend", "/no-such-folder/bone", 3, null];
  const onWindows = { new: [{ "Z:\\usr\\a b": "C:\\Game\\hero.blend" }], others };
  const onLinux = { new: [{ "/usr/a b": hero }], others };
  expect([translated(onWindows, toLinux), translated(onLinux, toWindows)]).toEqual([onLinux, onWindows]);
  expect(toLinux("c:/GAME/Hero.blend")).toBe(hero);
});
