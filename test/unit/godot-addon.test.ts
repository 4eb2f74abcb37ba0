import { appendFileSync, existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { godotAddon } from "../../src/cli/godot-addon.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { sha256, snapshot, writeFiles } from "../support/cli.js";

const OWN = '"res://addons/clipwright/plugin.cfg"';

function project(settings?: string) {
  const root = temporaryFolder();
  const log = vi.spyOn(console, "log").mockImplementation(() => {});
  onTestFinished(() => {
    log.mockRestore();
    return removeFolder(root);
  });
  if (settings !== undefined) writeFiles(root, { "project.godot": settings });
  return {
    root,
    log,
    addon: join(root, "addons/clipwright"),
    settings: () => readFileSync(join(root, "project.godot"), "utf8"),
  };
}

test.each([
  ["config_version=5", `config_version=5\n\n[editor_plugins]\n\nenabled=PackedStringArray(${OWN})\n`],
  [
    '[editor_plugins]\r\n\r\nenabled=PackedStringArray("res://addons/a (1)/plugin.cfg")\r\n\r\n[rendering]',
    `[editor_plugins]\r\n\r\nenabled=PackedStringArray("res://addons/a (1)/plugin.cfg", ${OWN})\r\n\r\n[rendering]`,
  ],
])("installing turns the plugin on once, and keeps the other settings: %#", async (before, after) => {
  const { root, addon, settings } = project(before);
  for (const _ of [1, 2]) await godotAddon("install", root);
  expect(settings()).toBe(after);
  expect(snapshot(addon)).toMatchObject(snapshot(join(REPO, "integrations/godot/addons/clipwright")));
});

test("an update removes the scripts that are gone, and keeps ids, the user's files and the user's edits", async () => {
  const { root, addon, log } = project("");
  await godotAddon("install", root);
  appendFileSync(join(addon, ".installed"), `${sha256(Buffer.from("old"))} gone.gd\n`);
  writeFiles(addon, {
    "gone.gd": "old",
    "gone.gd.uid": "a",
    "model.gd.uid": "b",
    "mine.gd": "c",
    "player.gd": "edited",
  });
  await godotAddon("install", root);
  const names = ["gone.gd", "gone.gd.uid", "model.gd.uid", "mine.gd"];
  expect(names.filter((name) => existsSync(join(addon, name)))).toEqual(["model.gd.uid", "mine.gd"]);
  expect(readFileSync(join(addon, "player.gd"), "utf8")).toContain("class_name ClipwrightPlayer");
  const kept = readdirSync(join(addon, ".replaced"));
  expect(kept.map((name) => readFileSync(join(addon, ".replaced", name), "utf8"))).toEqual(["edited"]);
  expect(log).toHaveBeenCalledWith(expect.stringContaining(".replaced: player.gd"));
});

test("removing leaves only what the user added", async () => {
  const { root, addon, settings } = project("");
  await godotAddon("install", root);
  writeFiles(addon, { "mine.gd": "c" });
  await godotAddon("remove", root);
  expect(Object.keys(snapshot(addon))).toEqual(["mine.gd"]);
  expect(settings()).toContain("enabled=PackedStringArray()");
});

test("a folder that is no Godot project is refused", async () => {
  const { root } = project();
  await expect(godotAddon("install", root)).rejects.toThrow("has no project.godot");
  expect(readdirSync(root)).toEqual([]);
});
