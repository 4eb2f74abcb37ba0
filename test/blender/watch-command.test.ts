import { join } from "node:path";
import { afterAll, afterEach, beforeAll, describe, expect, test } from "vitest";
import { renameWithRetries } from "../../src/cache/rename.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, writeFiles } from "../support/cli.js";
import { NO_STAND_INS, trackedBlender } from "../support/stand-in.js";
import { place, writeSmallVersions } from "../support/versions.js";
import { eventually, saveAsBlender } from "../support/watching.js";

const root = temporaryFolder();
const versions = join(root, "versions");
const blender = trackedBlender(join(root, "blender"));
let command: ReturnType<typeof clipwright> | undefined;

function startWatch() {
  const started = clipwright(root, ["watch", "--blender", blender.path, "--jobs", "1", "--no-preview"]);
  command = started;
  let text = "";
  started.stdout.on("data", (chunk) => {
    text += chunk;
  });
  /** Takes the lines so far, once they have `last`. Times of day and durations are left out. */
  const linesUntil = async (last: RegExp) => {
    await eventually(() => expect(text).toMatch(last));
    const lines = text.trimEnd().split("\n");
    text = "";
    return lines.map((line) => line.replace(/^\d\d:\d\d:\d\d {2}(.*) {2}[\d.]+ m?s$/, "$1").replace(/ {3,}/, "  "));
  };
  return { started, linesUntil };
}

beforeAll(async () => {
  await writeSmallVersions(versions);
  place(versions, root, { "hero/hero.blend": "walk1.blend" });
});
afterEach(() => void command?.kill("SIGKILL"));
afterAll(() => removeFolder(root));

describe.skipIf(NO_STAND_INS)("clipwright watch", () => {
  test("prints a line for each save, then new and cleared findings, and Ctrl+C ends it cleanly", async () => {
    const { started, linesUntil } = startWatch();
    const save = (name: string) => saveAsBlender(join(versions, name), join(root, "characters/hero/hero.blend"));
    const settings = (text: string) => {
      // In one step, or a busy machine could let the watch see the file empty.
      writeFiles(root, { "draft.yaml": text });
      return renameWithRetries(join(root, "draft.yaml"), join(root, "characters/hero/character.yaml"));
    };
    expect(await linesUntil(/Watching/)).toEqual([
      "built  hero: model, Idle and Walk",
      "Watching for saves. Press Ctrl+C to stop.",
    ]);

    await save("warned.blend");
    expect(await linesUntil(/Graph Editor/)).toEqual([
      "built  hero: Walk",
      "warning  hero / Walk, in characters/hero/hero.blend  ignored-keys",
      expect.stringContaining('bone "gone"'),
      expect.stringContaining("Delete those channels"),
    ]);
    await settings("clips: { Walk: { events: [{ name: step, frame: 2 }] } }");
    expect(await linesUntil(/built/)).toEqual(["built  hero: frame data"]);

    await settings("toleranceMm: lots");
    expect((await linesUntil(/failed[\s\S]*\n {2}.*\n {2}.*\n/)).slice(0, 2)).toEqual([
      "failed  hero: its last good bundle stays, marked stale",
      expect.stringMatching(/^error {2}characters\/hero\/character.yaml:1 /),
    ]);
    await settings("# mended");
    expect(await linesUntil(/cleared/)).toEqual([
      "built  hero: frame data",
      expect.stringMatching(/^cleared {2}characters\/hero\/character.yaml:1 /),
    ]);

    await save("walk2.blend");
    expect(await linesUntil(/cleared/)).toEqual([
      "built  hero: Walk",
      "cleared  hero / Walk, in characters/hero/hero.blend  ignored-keys",
    ]);
    await save("walk2.blend");
    expect(await linesUntil(/built/)).toEqual(["built  hero: no change"]);

    expect(blender.running()).toHaveLength(1);
    // On Windows, one process cannot press Ctrl+C for another: every signal kills outright.
    if (process.platform === "win32") return;
    started.kill("SIGINT");
    expect(await started).toMatchObject({ exitCode: 0, stderr: "" });
    expect(blender.running()).toEqual([]);
  });

  test("killed outright, it leaves no Blender", async () => {
    const { started, linesUntil } = startWatch();
    await linesUntil(/Watching/);
    await saveAsBlender(join(versions, "extra-bone.blend"), join(root, "characters/hero/hero.blend"));
    await linesUntil(/built/);
    expect(blender.running()).toHaveLength(1);
    started.kill("SIGKILL");
    await eventually(() => expect(blender.running()).toEqual([]));
  });

  test("ends at once, with status 3, if there is no Blender", async () => {
    const { exitCode, all } = await clipwright(root, ["watch", "--blender", join(root, "nothing")]);
    expect([exitCode, all]).toEqual([3, expect.stringContaining("no-blender")]);
  });
});
