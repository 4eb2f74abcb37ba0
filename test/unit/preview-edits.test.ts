import { chmodSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { parse } from "yaml";
import { loadProject } from "../../src/config/project.js";
import type { CharacterData } from "../../src/format/character-data.js";
import { Editing } from "../../src/preview/server/tuning/editing.js";
import { editHitbox } from "../../src/preview/server/tuning/hitbox-edits.js";
import { SettingsHistory } from "../../src/preview/server/tuning/settings-history.js";
import { editWindow } from "../../src/preview/server/tuning/timing-edits.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const HITS = [
  { first: 3, last: 5 },
  { first: 8, last: 9 },
];
const DATA = {
  clips: { Jab: { frames: 9, events: [] } },
  states: {
    Jab: {
      clip: "Jab",
      play: "tail",
      frames: 9,
      windows: [
        { name: "startup", first: 1, last: 2 },
        { name: "active", ...HITS[0] },
        { name: "gap", first: 6, last: 7 },
        { name: "active", ...HITS[1] },
      ],
    },
  },
  boxes: { Jab: { frames: 9, hitboxes: HITS.map((hit) => ({ name: "fist", ...hit })) } },
} as unknown as CharacterData;

/** Returns the hitboxes that are written after an edit of a jab that hits twice. */
async function edited(hitboxes: string, edit: (editing: Editing) => void): Promise<unknown> {
  const windows = "[{ startup: 2 }, { active: 3 }, { gap: 2 }, { active: 2 }]";
  const bytes = Buffer.from(`attacks:\n  Jab:\n    windows: ${windows}\n    hitboxes: ${hitboxes}\n`);
  const own = { path: join(root, "character.yaml"), name: "character.yaml", bytes };
  const editing = new Editing(await loadProject({ cwd: root }), { shared: [], own }, DATA);
  edit(editing);
  return parse(editing.finish().toString()).attacks.Jab.hitboxes;
}

const shortenFirstHit = (editing: Editing): void =>
  editHitbox(editing, { kind: "hitbox", state: "Jab", name: "fist", frame: 3, during: [3, 4] });

test("dragging one hit of a hitbox never takes its other hit away", async () => {
  await expect(edited("{ fist: { bone: hand, radius: 1 } }", shortenFirstHit)).rejects.toThrow("more than once");
  expect(await edited("{}", shortenFirstHit)).toEqual({ fist: [{ during: [3, 4] }, { during: [8, 9] }] });
  expect(await edited("{ fist: [{ during: [3, 5] }, { during: [8, 9] }] }", shortenFirstHit)).toEqual({
    fist: [{ during: [3, 4] }, { during: [8, 9] }],
  });
});

test("a hitbox on a window's last frame stays in that window when it is made faster", async () => {
  const hasten = (editing: Editing): void =>
    editWindow(editing, { kind: "window", state: "Jab", index: 1, last: 4, retimes: true });
  expect(await edited("{ fist: { during: 5 }, boot: { during: 8 } }", hasten)).toEqual({
    fist: { during: 4 },
    boot: { during: 7 },
  });
});

test("a settings file that a team shares keeps its permissions", async () => {
  const path = join(root, "team.yaml");
  writeFileSync(path, "a: 1");
  chmodSync(path, 0o660);
  const { mode } = statSync(path);
  await new SettingsHistory(path, "team.yaml").write(readFileSync(path), Buffer.from("a: 2"));
  expect([readFileSync(path, "utf8"), statSync(path).mode]).toEqual(["a: 2", mode]);
});

test("a read-only settings file is left as it is", async () => {
  const path = join(root, "locked.yaml");
  writeFileSync(path, "a: 1");
  chmodSync(path, 0o444);
  const writing = new SettingsHistory(path, "locked.yaml").write(readFileSync(path), Buffer.from("a: 2"));
  await expect(writing).rejects.toThrow("locked.yaml is read-only");
  expect(readFileSync(path, "utf8")).toBe("a: 1");
  chmodSync(path, 0o644);
});
