import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { build } from "../../src/index.js";
import { Publisher } from "../../src/output/publish/publisher.js";
import { readManifest, snapshot, writeFiles } from "../support/cli.js";
import { firstRelease, folderForTest } from "../support/releases.js";

// Permissions do not bind an administrator, so the refusal is made here.
const denied = vi.hoisted((): { call?: string; path?: string } => ({}));
vi.mock("node:fs", async (original) => {
  const files = await original<Record<string, (...args: unknown[]) => unknown>>();
  const denying =
    (call: string) =>
    (...args: unknown[]) => {
      if (call === denied.call && args[0] === denied.path) throw Object.assign(new Error("denied"), { code: "EACCES" });
      return files[call](...args);
    };
  return { ...files, readdirSync: denying("readdirSync"), statSync: denying("statSync") };
});

test.each([
  ["readdirSync", "characters", undefined],
  ["statSync", "characters", undefined],
  ["readdirSync", "characters/ant", true],
  ["statSync", "characters/ant", true],
  ["readdirSync", "characters/ant/clips/air", true],
  ["statSync", "characters/ant/clips/air/jump.blend", true],
])("when %s is denied for %s, the build fails and removes nothing", async (call, file, stale) => {
  const cwd = folderForTest();
  const out = join(cwd, "out");
  writeFiles(cwd, { "characters/ant/ant.blend": "", "characters/ant/clips/air/jump.blend": "" });
  for (const id of ["ant", "bee"]) await new Publisher(out, false).publish(firstRelease(id));
  const before = snapshot(out);
  Object.assign(denied, { call, path: join(cwd, file) });
  onTestFinished(() => void Object.assign(denied, { call: undefined }));
  expect(await build({ cwd })).toMatchObject({ status: 3, diagnostics: [{ code: "unreachable-source", file }] });
  expect(snapshot(out)).toEqual({ ...before, "manifest.json": expect.any(String) });
  expect(readManifest(out).characters.ant.stale).toBe(stale);
});
