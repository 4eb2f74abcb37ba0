import { afterAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

test("settings that are misplaced or misnamed get a warning, with the way to have them read", async () => {
  await inBlender(
    root,
    `
    rig, _ = new_character()
    add_action(rig, "Wave", {"arm:location": {1: (0, 0, 0), 3: (0, 0, 0.1)}})
    for path in ("fox", "hare/hare", "owl/owl", "pig/pig", "ram/moves/ram", "right/right"):
        save(f"characters/{path}.blend")`,
  );
  const files = [
    "fox.yaml",
    "hare/character.yaml.txt",
    "owl/character.yaml",
    "owl/character.yml",
    "pig/Characters.YAML",
    "ram/moves/character.yaml",
    "right/character.yml",
  ];
  writeFiles(root, Object.fromEntries(files.map((name) => [`characters/${name}`, "toleranceMm: 1"])));
  const result = await run(root);
  expect(result.status).toBe(0);
  expect(Object.fromEntries(result.findings().map(({ code, file, fix }) => [`${code} ${file}`, fix]))).toEqual({
    "settings-ignored characters/fox.yaml": expect.stringContaining("Make a folder characters/fox,"),
    "settings-ignored characters/hare/character.yaml.txt": "Name it character.yaml.",
    "settings-ignored characters/owl/character.yml": "Move its settings into characters/owl/character.yaml.",
    "settings-ignored characters/pig/Characters.YAML": "Name it character.yaml.",
    "settings-ignored characters/ram/moves/character.yaml": "Move it to characters/ram/character.yaml.",
  });
});
