import { describe, expect, test } from "vitest";
import { near, sceneProject } from "../support/scenes.js";

const { scene } = sceneProject(["--profile", "compact"]);

describe("where a clip starts and ends", () => {
  const ranges = scene(
    "ranges",
    `
    for name, first in (("One", 1), ("Zero", 0), ("Early", -3)):
        slide(rig, name, 5, (first, first + 5), markers=[("event:hit", first + 2)])
    slide(rig, "Between", 5.4, (0.8, 6.2))
    action = slide(rig, "Manual", 10)
    action.use_frame_range, action.frame_start, action.frame_end = True, 3, 8
    add_action(rig, "Pose", {"arm:location": {7: (1, 0, 0)}})`,
  );
  test.each(["One", "Zero", "Early"])("%s starts at time 0, with its marker moved alike", async (clip) => {
    const { data, at, duration } = await ranges.open();
    expect(data.clips[clip]).toMatchObject({ frames: 6, events: [{ name: "hit", frame: 3 }] });
    expect(duration(clip)).toBeCloseTo(5 / 60, 6);
    expect([1, 3, 6].map((frame) => at(clip, frame)[0])).toEqual(near(0, 2, 5));
  });
  test("the start rounds to a frame, the last key is reached, a manual range wins, and one pose lasts no time", async () => {
    const { frames, at, duration } = await ranges.open();
    expect(frames).toMatchObject({ Between: 7, Manual: 6, Pose: 1 });
    expect([at("Between", 1)[0], at("Manual", 1)[0], at("Manual", 6)[0], at("Pose", 1)[0]]).toEqual(near(0.2, 2, 7, 1));
    expect(duration("Pose")).toBe(0);
  });

  const stray = scene(
    "stray",
    `add_action(rig, "Wave", {"arm:location": {1: (0, 0, 0), 11: (1, 0, 0)}, "hand:location": {1: (0, 0, 0), 500: (0, 0, 0)}})`,
  );
  test("a stray key is reported with its bone", async () => {
    await stray.open("stray-key");
    expect(stray.findings("stray-key")).toMatchObject([{ clip: "Wave", bone: "hand", blenderFrame: 500 }]);
  });

  const lone = scene(
    "lone",
    `
    def keyed(name, **bones):
        add_action(rig, name, {f"{bone}:location": {at: (at / 100, 0, 0) for at in keys} for bone, keys in bones.items()})
    keyed("Walk", arm=(1, 9, 17, 25, 32), hand=(1, 9, 17, 25, 32, 64))
    keyed("TwoPoses", arm=(1, 32), hand=(64,))
    keyed("OneBone", hand=(1, 9, 17, 25, 32, 64))
    keyed("Early", arm=(1, 12, 24), hand=(-23, 1, 12, 24))
    keyed("Breath", arm=(1,), hand=(1, 40, 80))
    keyed("Tail", arm=(1, 30, 60), hand=(1, 30, 60, 85))
    keyed("Recovery", hand=(1, 4, 7, 30))
    keyed("Hold", arm=(1, 9, 17, 64), hand=(1, 9, 17, 64))
    keyed("Blink", arm=(1, 32, 64), hand=(1, 32, 64))
    add_shape_key(body, "eye", (0.1, 0, 0))
    add_track(rig, "Blink", bpy.data.actions["Blink"])
    add_track(body.data.shape_keys, "Blink", add_action(body.data.shape_keys, "Eye", {'key_blocks["eye"].value': {1: 0, 3: 1, 5: 0, 64: 0}}))`,
  );
  test("a lone key that doubles a clip is stray, and keys that are only sparse are not", () => {
    const found = lone.findings("stray-key").map(({ clip, bone, blenderFrame }) => `${clip} ${bone} ${blenderFrame}`);
    expect(found.sort()).toEqual(["Early hand -23", "OneBone hand 64", "TwoPoses hand 64", "Walk hand 64"]);
  });
});

describe("loops", () => {
  // Keys that go once round in 24 frames.
  const CIRCLE = `
    import math
    def circle(frames, start=1):
        turns = {frame: (frame - start) * math.tau / 24 for frame in frames}
        return {frame: (math.cos(turn) / 10, 0, math.sin(turn) / 10) for frame, turn in turns.items()}`;
  const loops = scene(
    "loops",
    `${CIRCLE}
    add_action(rig, "Closed-loop", {"arm:location": circle(range(1, 26))})
    add_action(rig, "Open-cycle", {"arm:location": circle(range(1, 25))})
    add_action(rig, "Forced", {"arm:location": circle(range(1, 25))})
    add_action(rig, "Lead", {"arm:location": {1: (3, 0, 0), **circle(range(6, 30), 6)}})
    flagged = add_action(rig, "Flagged", {"arm:location": circle(range(1, 25))})
    flagged.use_frame_range, flagged.frame_start, flagged.frame_end, flagged.use_cyclic = True, 1, 24, True
    for name, last in (("Walk-loop", 24), ("Run-loop", 25)):
        travel = {1: (0, 0, 0), last: (0, 0, (last - 1) / 10)}
        add_action(rig, name, {"arm:location": circle(range(1, last + 1)), "root:location": travel})
    add_action(rig, "Blink-loop", {"arm:location": {1: (0, 0, 0), 3: (1, 0, 0), 4: (1, 0, 0)}}, "CONSTANT")
    twos = {frame: (0, 0, min(frame - 1, 22) / 10) for frame in (*range(1, 24, 2), 24)}
    add_action(rig, "Twos-loop", {"arm:location": circle(range(1, 24, 2)), "root:location": twos}, "CONSTANT")`,
    "clips: { Lead: { loop: true, leadIn: 5 }, Forced: { loop: closed } }",
  );
  test.each(["Closed-loop", "Open-cycle", "Flagged"])("%s has 24 frames and ends on its first pose", async (clip) => {
    const { data, at, duration } = await loops.open();
    expect(data.clips[clip]).toMatchObject({ frames: 24, loopStart: 1 });
    expect(duration(clip)).toBeCloseTo(24 / 60, 6);
    expect(at(clip, 25)).toEqual(near(0.1, 2, 0));
  });
  test("a setting says that a loop is closed", async () => {
    expect((await loops.open()).frames.Forced).toBe(23);
  });
  test("after a lead-in, it closes on the loop's first pose", async () => {
    const { data, at } = await loops.open();
    expect(data.clips.Lead).toMatchObject({ frames: 29, loopStart: 6 });
    expect(at("Lead", 30)).toEqual(near(0.1, 2, 0));
  });
  test.each(["Walk-loop", "Run-loop", "Twos-loop"])(
    "%s carries its root travel through the closing pose",
    async (clip) => {
      const { frames, at } = await loops.open();
      expect(frames[clip]).toBe(24);
      expect(at(clip, 25)).toEqual(near(0.1, 2, 2.4));
    },
  );
  test("a stepped loop steps back to its start", async () => {
    const { frames, at } = await loops.open();
    expect(frames["Blink-loop"]).toBe(4);
    expect([4.9, 5].map((frame) => at("Blink-loop", frame)[0])).toEqual(near(1, 0));
  });

  const seams = scene(
    "seams",
    `${CIRCLE}
    rig, body = new_character(bones=THREE_BONES + [(f"hair{n}", "arm", (n, 0, 2), (n, 0, 3)) for n in range(20)])
    slip = {1: (0, 0, 0), 25: (0.3, 0, 0)}
    add_action(rig, "Slip-loop", {"arm:location": circle(range(1, 26)), "hand:location": slip})
    add_action(rig, "Twirl-loop", {"hand:location": circle(range(1, 25))})`,
  );
  test("one bone with a bad seam does not open a closed loop, and one bone can be a whole open loop", async () => {
    expect((await seams.open()).frames).toEqual({ "Slip-loop": 24, "Twirl-loop": 24 });
  });
});

describe("frame rates", () => {
  const based = scene(
    "based",
    `
    bpy.context.scene.render.fps_base = 2
    slide(rig, "Wave", frames=(1, 31))`,
  );
  test("the rate is fps / fps_base", async () => {
    const { data, duration } = await based.open();
    expect([data.fps, duration("Wave")]).toEqual([30, 1]);
  });

  const slower = `
    import math
    bpy.context.scene.render.fps = 24
    slide(rig, "Wave", 24, (1, 25), markers=[("event:hit", 13)])
    turns = {frame: (frame - 1) * math.tau / 24 for frame in range(1, 25)}
    add_action(rig, "Idle-loop", {"arm:location": {frame: (math.cos(turn), 0, math.sin(turn)) for frame, turn in turns.items()}})
    save(here + "clips.blend")
    new_character(30)`;
  const [resampled, renumbered] = [scene("resampled", slower), scene("renumbered", slower, "retime: frames")];
  test("a file at another rate keeps its duration, with a warning that names retime", async () => {
    const { data, at, duration } = await resampled.open("frame-rate");
    expect(resampled.findings("frame-rate")[0].fix).toContain("retime");
    expect(data.clips.Wave).toMatchObject({ frames: 31, events: [{ frame: 16 }] });
    expect([duration("Wave"), duration("Idle-loop")]).toEqual([1, 1]);
    expect(at("Wave", 11)).toEqual(near(8, 2, 0));
  });
  test("retime: frames keeps its frame numbers", async () => {
    const { data, at } = await renumbered.open();
    expect(data.clips.Wave).toMatchObject({ frames: 25, events: [{ frame: 13 }] });
    expect(at("Wave", 11)).toEqual(near(10, 2, 0));
  });
});
