import { copyFileSync, existsSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { editsBetween } from "../../src/blender/blend-file/edits-between.js";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { snapshot } from "../support/cli.js";
import { checkOut } from "../support/edits.js";
import { blenderVersion } from "../support/machine.js";
import { WarmBuilder } from "../support/warm-builder.js";

// Raise these to search further than CI has time for.
const SEED = Number(process.env.CLIPWRIGHT_TEST_SEED ?? 1);
const CHANGES = Number(process.env.CLIPWRIGHT_TEST_CHANGES ?? 40);

const HARMLESS_TABLES = ["INTERFACE", "PLAYBACK", "RENDERING", "BOOKKEEPING"];

describe.each(["3.4", "4.3", "5.2"] as const)("Blender %s", (version) => {
  const blender = blenderVersion(version);
  const root = temporaryFolder();
  const [scene, saves] = [join(root, "scene"), join(root, "saves")];
  const builder = new WarmBuilder();
  const python = <Answer>(code: string) => inBlender<Answer>(scene, `from property_walk import *\n${code}`, blender);
  let unchanged: Awaited<ReturnType<typeof build>>;

  /** Into an empty `out`, so that a save that is refused leaves nothing of the one before. */
  async function build(project: string, save: string) {
    removeFolder(join(project, "out"));
    checkOut(scene, project);
    copyFileSync(save, join(project, "characters/hero/hero.blend"));
    const { events } = await builder.run(project, { blender });
    const built = events.find((event) => event.event === "built");
    const findings = events.filter((event) => event.event === "diagnostic");
    return { result: { files: snapshot(join(project, "out")), findings }, remade: built?.changed };
  }

  async function expectToEqualClean(save: string, label: string) {
    const incremental = await build(join(root, "kept"), save);
    removeFolder(join(root, "clean"));
    const clean = await build(join(root, "clean"), save);
    expect.soft(incremental.result, label).toEqual(clean.result);
    const edits = editsBetween(readFileSync(join(scene, "hero.blend")), readFileSync(save));
    if (edits?.curves.length === 0 && edits.values.length === 0)
      expect.soft(clean.result, `${label}, which a watch takes for no edit`).toEqual(unchanged.result);
    const bugs = clean.result.findings.filter(({ code }) => code === "internal-error");
    expect.soft(bugs, label).toEqual([]);
    return incremental;
  }

  beforeAll(async () => {
    for (const folder of [scene, saves]) mkdirSync(folder);
    await python("make_scene()");
    unchanged = await build(join(root, "kept"), join(scene, "hero.blend"));
    expect(unchanged.remade, JSON.stringify(unchanged.result.findings)).toMatchObject({ model: true });
  });
  afterAll(async () => {
    await builder.close();
    removeFolder(root);
  });

  test(`${CHANGES} of its properties, changed one at a time, each equal a clean build (seed ${SEED})`, async () => {
    const changes = await python<[string, string][]>(`answer(choose(${SEED}, ${CHANGES}))`);
    // A few values crash Blender as they are set. Each run goes on after the one that the last run died on.
    while (!existsSync(join(saves, `${changes.length - 1}.tried`)))
      await python(`save_each(${JSON.stringify(changes)}, ${JSON.stringify(saves)})`).catch((thrown) => {
        if (String(thrown).includes("Traceback")) throw thrown;
      });

    const outcomes = new Set<string>();
    for (const [index, [struct, name]] of changes.entries()) {
      const save = join(saves, `${index}.blend`);
      if (!existsSync(save)) continue;
      const { result, remade } = await expectToEqualClean(save, `${struct}.${name}`);
      if (remade && !remade.model) outcomes.add("kept the model");
      if (remade?.clips.length === 0) outcomes.add("kept the clips");
      if (JSON.stringify(result.files) !== JSON.stringify(unchanged.result.files)) outcomes.add("changed the output");
    }
    // Without these, the comparison could not have failed.
    expect([...outcomes].sort()).toEqual(["changed the output", "kept the clips", "kept the model"]);
  });

  test.each(HARMLESS_TABLES)("all that is listed as harmless under %s, changed at once, is so", async (table) => {
    const save = join(saves, `${table}.blend`);
    const changed = await python<string[]>(
      `sys.path.insert(0, ${JSON.stringify(join(REPO, "blender-scripts"))})
from extract import harmless
answer(save_with_all(harmless.${table}, ${JSON.stringify(save)}))`,
    );
    expect(changed).not.toEqual([]);
    const { remade } = await expectToEqualClean(save, changed.join(" "));
    expect(remade, "the cache must have been used").toMatchObject({ clips: [], model: false });
  });
});
