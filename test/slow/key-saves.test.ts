import { copyFileSync, mkdirSync } from "node:fs";
import { join } from "node:path";
import { afterEach, expect, onTestFinished, test, vi } from "vitest";
import { Blenders } from "../../src/blender/blenders.js";
import { SourceCopies } from "../../src/blender/source-copies.js";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { snapshot, writeFiles } from "../support/cli.js";
import { blenderVersion } from "../support/machine.js";
import { useTwoBlenders } from "../support/two-blenders.js";
import { WarmBuilder } from "../support/warm-builder.js";
import { eventually, saveAsBlender, Watching } from "../support/watching.js";

useTwoBlenders();

const SEED = Number(process.env.CLIPWRIGHT_TEST_SEED ?? 1);

afterEach(() => void vi.restoreAllMocks());

/** Has a real Blender save a file after each of many edits. */
async function artistsSaves(blender: string, { linked = false, compress = false, layout = "actions" }) {
  const root = temporaryFolder();
  onTestFinished(() => removeFolder(root));
  const options = `${SEED}, linked=${Number(linked)}, compress=bool(${Number(compress)})`;
  const edits = await inBlender<string[]>(root, `from key_saves import work\nanswer(work(${options}))`, blender);
  const checkOut = (project: string, save: number): string => {
    const folder = join(root, project, "characters/hero");
    mkdirSync(folder, { recursive: true });
    writeFiles(folder, { "character.yaml": `layout: ${layout}` });
    if (linked) copyFileSync(join(root, "_rig.blend"), join(folder, "_rig.blend"));
    copyFileSync(join(root, `_${save}.blend`), join(folder, "hero.blend"));
    return join(root, project);
  };
  return { root, edits, checkOut };
}

test.for([
  { version: "3.4" },
  { version: "4.3", linked: true },
  { version: "5.2", compress: true },
  { version: "5.2", linked: true, layout: "tracks" },
] as const)(`each of an artist's saves equals a clean build (seed ${SEED}): %j`, async ({ version, ...options }) => {
  const blender = blenderVersion(version);
  const { edits, checkOut } = await artistsSaves(blender, options);
  const [warm, cold] = [new WarmBuilder(), new WarmBuilder()];
  onTestFinished(async () => void (await Promise.all([warm.close(), cold.close()])));
  const copying = vi.spyOn(SourceCopies.prototype, "of");
  const running = vi.spyOn(Blenders.prototype, "run");
  const build = async (builder: WarmBuilder, project: string) => {
    copying.mockClear();
    running.mockClear();
    const { events, changed } = await builder.build(project, { blender });
    const answers = running.mock.settledResults.filter((_, call) => running.mock.calls[call][1].kind === "inspect");
    const result = {
      inspection: answers.at(-1)?.value.meta,
      findings: events.filter(({ event }) => event === "diagnostic"),
      files: snapshot(join(project, "out")),
    };
    return { result, changed, hasOpened: copying.mock.calls.length > 0 };
  };

  await build(warm, checkOut("kept", 0));
  let quickClips = 0;
  for (const [index, edit] of edits.entries()) {
    const label = `save ${index + 1}, ${edit}`;
    const kept = await build(warm, checkOut("kept", index + 1));
    const clean = await build(cold, checkOut(`clean-${index}`, index + 1));
    expect.soft(kept.result, label).toEqual(clean.result);
    if (edit.startsWith("slow_")) expect.soft(kept.hasOpened, label).toBe(true);
    // An override gains a block for each property that is first changed, so some of its saves are not quick.
    if (edit.startsWith("quick_") && !("linked" in options)) expect.soft(kept.hasOpened, label).toBe(false);
    if (!kept.hasOpened) quickClips += kept.changed.clips.length;
  }
  expect(quickClips).toBeGreaterThan(5);
});

test("a watch that starts from a full cache has the file open before the first save of keys", async () => {
  const blender = blenderVersion("5.2");
  const { root, edits, checkOut } = await artistsSaves(blender, {});
  const save = edits.indexOf("quick_move_key") + 1;
  const builder = new WarmBuilder();
  const watching = new Watching();
  onTestFinished(async () => void (await Promise.all([builder.close(), watching.close()])));
  const [project, clean] = [checkOut("kept", save - 1), checkOut("clean", save)];
  for (const folder of [project, clean]) await builder.build(folder, { blender });

  const running = vi.spyOn(Blenders.prototype, "run");
  await watching.start({ cwd: project, blender });
  await watching.until("watching");
  await eventually(() => expect(running).toHaveResolvedTimes(3));
  const copying = vi.spyOn(SourceCopies.prototype, "of");
  await saveAsBlender(join(root, `_${save}.blend`), join(project, "characters/hero/hero.blend"));
  expect((await watching.until("built")).sampled).toBeGreaterThan(0);
  expect(copying).not.toHaveBeenCalled();
  expect(snapshot(join(project, "out"))).toEqual(snapshot(join(clean, "out")));
});
