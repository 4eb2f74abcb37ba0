import { existsSync } from "node:fs";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test } from "vitest";
import { Blenders } from "../../src/blender/blenders.js";
import type { Job } from "../../src/blender/jobs.js";
import { type BuildEvent, build, watch } from "../../src/index.js";
import { BLENDER, inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { snapshot } from "../support/cli.js";
import { NO_STAND_INS, trackedBlender } from "../support/stand-in.js";
import { place } from "../support/versions.js";
import { eventually, saveAsBlender } from "../support/watching.js";

const FRAMES = 10_000;
const root = temporaryFolder();
const stuckMark = join(root, "stuck");
const closers: (() => Promise<void>)[] = [];

// A bone follows a dense mesh that moves, so playing every frame of the long take would outlast any wait in these tests.
beforeAll(() =>
  inBlender(
    root,
    `
    rig, body = new_character()
    bpy.ops.mesh.primitive_grid_add(x_subdivisions=250, y_subdivisions=250)
    ground = bpy.context.object
    ground.modifiers.new("Rise", "DISPLACE").driver_add("strength").driver.expression = "frame / 100"
    rig.pose.bones["hand"].constraints.new("SHRINKWRAP").target = ground
    slide(rig, "Idle", frames=(1, 2))
    take = slide(rig, "Take", frames=(1, ${FRAMES}))
    save("long.blend")
    for curve in curves(take):
        curve.keyframe_points[1].co.x = 5
    save("short.blend")

    rig, body = new_character()
    slide(rig, "Take")
    script = bpy.data.texts.new("stick.py")
    script.use_module = True
    script.write("""
    import bpy, pathlib, time
    def stick(scene, *_):
        if scene.frame_current == 7:
            pathlib.Path(${JSON.stringify(JSON.stringify(stuckMark)).slice(1, -1)}).touch()
            time.sleep(3600)
    bpy.app.handlers.frame_change_pre.append(stick)
    """)
    save("sticks.blend")`,
  ),
);
afterEach(() => Promise.all(closers.splice(0).map((close) => close())));
afterAll(() => removeFolder(root));

test.skipIf(NO_STAND_INS)("a long take shows its progress, and a save stops it and keeps the rest", async () => {
  const [watched, clean] = [join(root, "watched"), join(root, "clean")];
  const blender = trackedBlender(join(root, "watching-blender"));
  const events: BuildEvent[] = [];
  place(root, watched, { "hero.blend": "long.blend" });
  const onEvent = (event: BuildEvent) => events.push(event);
  const watcher = await watch({ cwd: watched, blender: blender.path, jobs: 1, explain: true, onEvent });
  closers.push(watcher.close);

  const reports = () =>
    events.flatMap((event) => (event.event === "progress" && event.step?.total === FRAMES ? [event.step] : []));
  await eventually(() => expect(reports().length).toBeGreaterThan(1));
  const [first, second] = reports();
  expect(first.name).toBe("playing a clip: Take");
  expect(second.done).toBeGreaterThan(first.done);

  await saveAsBlender(join(root, "short.blend"), join(watched, "characters/hero.blend"));
  await eventually(() => expect(events.map(({ event }) => event)).toContain("watching"));
  expect(events.filter(({ event }) => event === "built" || event === "failed")).toMatchObject([{ event: "built" }]);
  expect(events.findLast(({ event }) => event === "progress")).toEqual({
    event: "progress",
    character: "hero",
    done: 2,
    total: 2,
  });
  const played = events.flatMap((event) => (event.event === "explain" && event.kind === "poses" ? event.subject : []));
  expect(played).toEqual(["Idle", "Take"]);
  expect(blender.started()).toHaveLength(1);

  place(root, clean, { "hero.blend": "short.blend" });
  await build({ cwd: clean, blender: BLENDER, jobs: 1 });
  expect(snapshot(join(watched, "out"))).toEqual(snapshot(join(clean, "out")));
});

test.skipIf(NO_STAND_INS)("a Blender that does not stop a cancelled job is replaced", async () => {
  const tracked = trackedBlender(join(root, "sticking-blender"));
  const choice = { origin: "the test", executables: [tracked.path] };
  const blenders = new Blenders({ choice, jobs: 1, scripts: true, addons: [], timeoutSeconds: 3600 });
  closers.push(() => blenders.close());
  const blender = await blenders.installations.describe(tracked.path);
  const play = (frame: number): Job & { kind: "sample" } => ({
    kind: "sample",
    document: {
      path: join(root, "sticks.blend"),
      digest: "",
      libraries: {},
      files: {},
      borrowFrom: null,
      importing: null,
      scripts: true,
    },
    members: { armature: "Rig", joined: [], objects: [], origin: null, swaps: [] },
    take: { kind: "timeline", bindings: [], tracks: [], held: {} },
    frames: [frame],
    probeFrame: frame,
    bones: ["arm"],
    objects: [],
    morphs: [],
    values: [],
    carriers: {},
  });

  const controller = new AbortController();
  const stuck = blenders.run(blender, play(7), { signal: controller.signal });
  await eventually(() => expect(existsSync(stuckMark)).toBe(true));
  controller.abort(new Error("No longer wanted."));
  await expect(stuck).rejects.toThrow("No longer wanted.");

  expect((await blenders.run(blender, play(3))).meta.unsettled).toEqual([]);
  expect(tracked.started()).toHaveLength(2);
  await eventually(() => expect(tracked.running()).toEqual(tracked.started().slice(1)));
});
