import { copyFileSync, cpSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { Blenders } from "../../src/blender/blenders.js";
import { renameWithRetries } from "../../src/cache/rename.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { readManifest, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { place, writeSmallVersions } from "../support/versions.js";
import { saveAsBlender, Watching } from "../support/watching.js";

const root = temporaryFolder();
const [versions, project] = [join(root, "versions"), join(root, "project")];
const [out, hero] = [join(project, "out"), join(project, "characters/hero/hero.blend")];
const version = (name: string) => join(versions, `${name}.blend`);
const CONFIG = `import { defineConfig } from "clipwright";
import { names } from "./config/names";
export default defineConfig({ names });`;
const watching = new Watching();
let barriers = 0;

/** Waits out a later change to another character, and gives all else that happened before it. */
async function eventsSince() {
  writeFiles(project, { "characters/bystander/character.yaml": `# ${++barriers}` });
  return (await watching.until("built", "bystander")).before;
}

async function allBuilt() {
  const ids = Object.keys(readManifest(out).characters).length;
  for (let count = 0; count < ids; count++) await watching.until("built");
}

beforeAll(async () => {
  await writeSmallVersions(
    versions,
    6,
    `
    import edits
    for name, colour in (("red", (1, 0, 0)), ("green", (0, 1, 0)), ("blue", (0, 0, 1))):
        edits.write_texture(colour)
        os.rename("skin.png", f"{name}.png")
    for name, height in (("tall", 4), ("short", 3)):
        rig, body = new_character(bones=[*THREE_BONES[:2], ("hand", "arm", (0, 0, 2), (0, 0, height))])
        image = bpy.data.images.load(os.path.abspath("red.png"))
        edits.add_material(body, "Skin", image)
        image.filepath = "//skin.png"
        save(f"{name}.blend", relative_remap=False)
    for name, reach in (("Jab", 1), ("Kick", 2), ("Kick", 3)):
        new_file()
        with bpy.data.libraries.load(os.path.abspath("short.blend"), link=True) as (_, wanted):
            wanted.armatures = ["Rig"]
        rig = add_object("Rig", wanted.armatures[0])
        bpy.context.view_layer.update()
        add_action(rig, name, {"arm:location": {1: (0, 0, 0), 5: (reach, 0, 0)}})
        bpy.data.libraries[0].filepath = "//../../../shared/rig.blend"
        save(f"{name}{reach}.blend", relative_remap=False)`,
  );
  place(versions, project, { "hero/hero.blend": "walk1.blend", "bystander/bystander.blend": "walk1.blend" });
  writeFiles(project, { "pipeline.config.ts": CONFIG, "config/names.ts": "export const names = {};" });
  await watching.start({ cwd: project, jobs: 1 });
  const { before } = await watching.until("watching");
  expect(before.map(({ event }) => event)).toEqual(["started", "built", "built"]);
});
afterEach(async () => {
  vi.restoreAllMocks();
  expect(await eventsSince()).toEqual([]);
});
afterAll(async () => {
  await watching.close();
  removeFolder(root);
});

describe("a save", () => {
  test("rebuilds the one clip that changed, once", async () => {
    await saveAsBlender(version("walk2"), hero);
    expect(await watching.until("built")).toMatchObject({
      before: [],
      character: "hero",
      sampled: 1,
      cached: 1,
      changed: { clips: ["Walk"], model: false, bundle: true },
    });
  });

  test("on a slow disk, with the file away for a while, is one rebuild and no removal", async () => {
    await saveAsBlender(version("walk3"), hero, () => setTimeout(800));
    expect(await watching.until("built")).toMatchObject({ before: [], character: "hero", sampled: 1 });
  });

  test("during a build wins, and leaves nothing stale in the cache", async () => {
    const { run: runJob } = Blenders.prototype;
    let saves = 0;
    vi.spyOn(Blenders.prototype, "run").mockImplementation(async function (this: Blenders, blender, job, signal) {
      if (job.kind === "sample" && saves++ === 0) await saveAsBlender(version("walk5"), hero);
      return runJob.call(this, blender, job, signal);
    });
    await saveAsBlender(version("walk4"), hero);
    expect((await watching.until("built")).before).toEqual([]);
    const last = snapshot(out);
    await saveAsBlender(version("walk4"), hero);
    expect(await watching.until("built")).toMatchObject({ sampled: 1, changed: { bundle: true } });
    await saveAsBlender(version("walk5"), hero);
    expect((await watching.until("built")).sampled).toBe(0);
    expect(snapshot(out)).toEqual(last);
  });

  test("that is taken back while Blender has it open does not pass for the file that came back", async () => {
    const { run: runJob } = Blenders.prototype;
    vi.spyOn(Blenders.prototype, "run").mockImplementationOnce(async function (this: Blenders, ...request) {
      copyFileSync(version("no-walk"), hero);
      return runJob.apply(this, request).finally(() => copyFileSync(version("walk6"), hero));
    });
    await saveAsBlender(version("walk6"), hero);
    expect(await watching.until("built")).toMatchObject({ clips: 2, changed: { clips: ["Walk"] } });
  });

  test("that is broken keeps the last good files, and the next one recovers", async () => {
    const good = snapshot(out);
    writeFileSync(hero, readFileSync(version("walk1")).subarray(0, 5000));
    expect(await watching.until("failed")).toMatchObject({ stale: true, codes: ["unreadable-file"] });
    expect(readManifest(out).characters.hero.stale).toBe(true);
    expect(snapshot(out)).toEqual({ ...good, "manifest.json": expect.any(String) });
    await saveAsBlender(version("walk6"), hero);
    await watching.until("built");
    expect(snapshot(out)).toEqual(good);
  });
});

describe("settings", () => {
  const settings = "characters/hero/character.yaml";

  test("a change of frame data sends no job to Blender", async () => {
    const jobs = vi.spyOn(Blenders.prototype, "run");
    writeFiles(project, { [settings]: "clips: { Walk: { events: [{ name: step, frame: 2 }] } }" });
    expect((await watching.until("built")).changed).toEqual({ clips: [], model: false, bundle: false, data: true });
    expect(readPublished(out, "hero").data.clips.Walk.events).toEqual([{ name: "step", frame: 2 }]);
    expect(jobs).not.toHaveBeenCalled();
  });

  test("broken YAML is reported and marks the bundle stale, and deleting it recovers", async () => {
    const good = snapshot(out);
    writeFiles(project, { [settings]: "clips: [" });
    expect(await watching.until("failed")).toMatchObject({
      stale: true,
      before: [{ severity: "error", file: settings, line: 1 }],
    });
    expect(readManifest(out).characters.hero.stale).toBe(true);
    expect(snapshot(out)).toEqual({ ...good, "manifest.json": expect.any(String) });
    rmSync(join(project, settings));
    await watching.until("built");
    expect(readManifest(out).characters.hero.stale).toBeUndefined();
    expect(readPublished(out, "hero").data.clips.Walk.events).toEqual([]);
  });

  test("a file that the config imports is followed", async () => {
    writeFiles(project, { "config/names.ts": 'export const names = { rename: { Idle: "Stand" } };' });
    await allBuilt();
    expect(Object.keys(readPublished(out, "hero").data.clips)).toEqual(["Stand", "Walk"]);
  });

  test("a broken config is reported once, saves go on under the last good one, and mending it recovers", async () => {
    writeFiles(project, { "config/names.ts": "export const names = {" });
    expect(await watching.until("diagnostic")).toMatchObject({ code: "bad-config", file: "config/names.ts" });
    await saveAsBlender(version("walk1"), hero);
    expect((await watching.until("built")).before).toEqual([]);
    expect(Object.keys(readPublished(out, "hero").data.clips)).toEqual(["Stand", "Walk"]);
    writeFiles(project, { "config/names.ts": "export const names = {};" });
    await allBuilt();
    expect(Object.keys(readPublished(out, "hero").data.clips)).toEqual(["Idle", "Walk"]);
  });

  test("an import that is written after the config names it is picked up", async () => {
    writeFiles(project, { "pipeline.config.ts": CONFIG.replace("config/names", "later/names") });
    expect((await watching.until("diagnostic")).code).toBe("bad-config");
    writeFiles(project, { "later/names.ts": "export const names = {};" });
    await allBuilt();
  });
});

describe("characters", () => {
  const ids = () => Object.keys(readManifest(out).characters);
  const at = (name: string) => join(project, "characters", name);

  test("are added, renamed and removed", async () => {
    place(versions, project, { "solo.blend": "walk2.blend" });
    await watching.until("built", "solo");
    expect(ids()).toEqual(["bystander", "hero", "solo"]);

    // In two steps, since Wine ignores a rename that changes only the case.
    renameSync(at("solo.blend"), at("solo.moved"));
    renameSync(at("solo.moved"), at("Solo.blend"));
    expect((await watching.until("built", "Solo")).before).toContainEqual({ event: "removed", character: "solo" });
    expect(ids().sort()).toEqual(["Solo", "bystander", "hero"]);

    rmSync(at("Solo.blend"));
    await watching.until("removed", "Solo");
    expect((await watching.until("started")).characters).toEqual(["bystander", "hero"]);
    expect(ids()).toEqual(["bystander", "hero"]);
    expect(existsSync(join(out, "Solo"))).toBe(false);
  });

  test("someone else's manifest is reported once, however long it stays", async () => {
    const manifest = readFileSync(join(out, "manifest.json"));
    // In one step: a watch that caught the file half written would take it for damaged, and rebuild.
    const replaceManifest = (content: string | Uint8Array): Promise<void> => {
      writeFiles(root, { "next-manifest": content });
      return renameWithRetries(join(root, "next-manifest"), join(out, "manifest.json"));
    };
    await replaceManifest("{}");
    place(versions, project, { "late.blend": "walk2.blend" });
    expect((await watching.until("diagnostic")).code).toBe("foreign-manifest");
    for (const name of ["a", "b", "c"]) await setTimeout(30, writeFiles(project, { [`characters/${name}.txt`]: "" }));
    await replaceManifest(manifest);
    expect((await watching.until("built", "late")).codes).toEqual([]);
  });

  test("out being deleted brings every character back", async () => {
    const before = snapshot(out);
    // On Windows, a folder cannot go while the watch is reading a file in it, though the file can.
    if (process.platform === "win32") for (const name of Object.keys(before)) rmSync(join(out, name));
    else removeFolder(out);
    for (const _ of ["bystander", "hero", "late"]) expect((await watching.until("built")).sampled).toBe(0);
    expect(snapshot(out)).toEqual(before);
  });
});

describe("one file for each clip, linked to a rig outside the characters folder", () => {
  const shared = (name: string) => join(project, "shared", name);
  const filesOpened = () => {
    const jobs = vi.spyOn(Blenders.prototype, "run");
    return () => [...new Set(jobs.mock.calls.map(([, job]) => job.document.path))];
  };

  test("builds once its folder is there", async () => {
    cpSync(version("short"), shared("rig.blend"));
    cpSync(join(versions, "red.png"), shared("skin.png"));
    place(versions, root, { "split/clips/jab.blend": "Jab1.blend", "split/clips/kick.blend": "Kick2.blend" });
    writeFiles(root, { "characters/split/character.yaml": "model: ../../shared/rig.blend" });
    renameSync(join(root, "characters/split"), join(project, "characters/split"));
    expect(await watching.until("built", "split")).toMatchObject({ codes: [], clips: 2 });
  });

  test("a save opens that file only", async () => {
    const [opened, kick] = [filesOpened(), join(project, "characters/split/clips/kick.blend")];
    await saveAsBlender(version("Kick3"), kick);
    expect((await watching.until("built")).changed).toMatchObject({ clips: ["Kick"], model: false });
    expect(opened()).toEqual([kick]);
  });

  test("a clip's file going and coming back", async () => {
    const jab = join(project, "characters/split/clips/jab.blend");
    rmSync(jab);
    expect(await watching.until("built")).toMatchObject({ clips: 1, codes: ["clip-disappeared"] });
    place(versions, project, { "split/clips/jab.blend": "Jab1.blend" });
    expect(await watching.until("built")).toMatchObject({ clips: 2, sampled: 0 });
  });

  test("a saved library rebuilds every clip that links it", async () => {
    await saveAsBlender(version("tall"), shared("rig.blend"));
    expect(await watching.until("built")).toMatchObject({ before: [], sampled: 2, changed: { model: true } });
  });

  test("a texture is followed when it is repainted, lost, and put somewhere else", async () => {
    const has = (name: string) => readPublished(out, "split").glb.includes(readFileSync(join(versions, name)));
    copyFileSync(join(versions, "green.png"), shared("skin.png"));
    expect((await watching.until("built")).changed).toMatchObject({ clips: [], model: true });
    expect(has("green.png")).toBe(true);

    rmSync(shared("skin.png"));
    expect((await watching.until("built")).codes).toEqual(["link-missing"]);
    cpSync(join(versions, "blue.png"), join(root, "art/skin.png"));
    renameSync(join(root, "art"), join(project, "art"));
    expect((await watching.until("built")).codes).toEqual(["link-moved"]);
    expect(has("blue.png")).toBe(true);
  });
});

test("after all that, the output of one job equals a clean build with two", async () => {
  const { status } = await run(project, [
    "build",
    "--jobs",
    "2",
    "--out",
    join(root, "out"),
    "--cache-dir",
    join(root, "cache"),
  ]);
  expect(status).toBe(0);
  expect(snapshot(out)).toEqual(snapshot(join(root, "out")));
});
