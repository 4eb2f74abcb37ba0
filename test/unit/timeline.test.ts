import { Document, NodeIO } from "@gltf-transform/core";
import fc from "fast-check";
import { AnimationMixer } from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { describe, expect, test } from "vitest";
import { Timeline, type TimelineOptions, type TimelineTrack } from "../../src/controller/index.js";
import { openLibrary } from "../../src/runtime/index.js";
import { sha256 } from "../support/cli.js";
import { publishedInMemory } from "../support/in-memory.js";

/** At 10 frames a second, both bones go evenly along X, and turn about Y by a tenth of that in radians. */
type Sketch = { x: [number, number]; frames: number; loopStart?: number; [more: string]: unknown };

const going = (poses: number, step: number, yaw = 0) => ({
  speed: step * 10,
  keys: Array.from({ length: poses }, (_, k) => [0, 0, k * step, k * yaw]),
});
const event = (name: string, frame: number, argument?: string) => ({ name, frame, argument });

const CLIPS: Record<string, Sketch> = {
  Walk: { x: [0, 1], frames: 10, loopStart: 1, rootMotion: going(11, 0.1), events: [event("step", 6, "left")] },
  Run: { x: [10, 12], frames: 10, loopStart: 1, rootMotion: going(11, 0.3) },
  Bow: { x: [20, 29], frames: 10, events: [event("first", 1), event("last", 10)] },
  Turn: { x: [0, 0], frames: 2, rootMotion: going(2, 0, Math.PI / 2) },
  Intro: { x: [0, 10], frames: 10, loopStart: 6, events: [event("once", 2), event("again", 8)] },
  Lean: { x: [2, 2], frames: 10, additive: { reference: "rest" } },
};

async function published(sketches: Record<string, Sketch>, masks: object) {
  const document = new Document();
  const buffer = document.createBuffer();
  const bones = [document.createNode("hips"), document.createNode("arm")];
  document.createScene().addChild(bones[0].addChild(bones[1]));
  const accessor = (type: "SCALAR" | "VEC3" | "VEC4", values: number[]) =>
    document.createAccessor().setType(type).setArray(Float32Array.from(values)).setBuffer(buffer);
  for (const [name, { x, frames, loopStart }] of Object.entries(sketches)) {
    const animation = document.createAnimation(name);
    const input = accessor("SCALAR", [0, (loopStart ? frames : frames - 1) / 10]);
    const translation = x.flatMap((at) => [at, 0, 0]);
    const rotation = x.flatMap((at) => [0, Math.sin(at / 20), 0, Math.cos(at / 20)]);
    for (const bone of bones) {
      for (const path of ["translation", "rotation"] as const) {
        const output = path === "rotation" ? accessor("VEC4", rotation) : accessor("VEC3", translation);
        const sampler = document.createAnimationSampler().setInput(input).setOutput(output);
        const channel = document.createAnimationChannel().setTargetNode(bone).setTargetPath(path);
        animation.addSampler(sampler).addChannel(channel.setSampler(sampler));
      }
    }
  }
  const glb = await new NodeIO().writeBinary(document);
  const clips = Object.fromEntries(Object.entries(sketches).map(([name, clip]) => [name, { events: [], ...clip }]));
  const { files, read } = publishedInMemory(
    { hero: { fps: 10, clips, masks, joints: [{ node: 0 }, { node: 1 }] } },
    { bundle: { path: "hero.glb", sha256: sha256(glb), bytes: glb.length } },
  );
  return { files: Object.assign(files, { "hero.glb": glb }), read };
}

async function open() {
  const { files, read } = await published(CLIPS, { arm: [0, 1] });
  const library = await openLibrary(read);
  const rebuild = async (sketches: Record<string, Sketch>, masks = {}) => {
    Object.assign(files, (await published(sketches, masks)).files);
    await library.refresh();
  };
  return { character: await library.load("hero"), rebuild, read };
}

const { character: hero, read } = await open();

function staged(tracks: TimelineTrack[], actor = {}, more: TimelineOptions = {}) {
  const heard: string[] = [];
  const timeline = new Timeline({
    actors: { a: { character: hero, tracks, ...actor } },
    onSignal: (name) => heard.push(name),
    onEvent: (name, argument, { name: who }) => heard.push(`${who} ${argument ?? name}`),
    ...more,
  });
  const a = timeline.actor("a");
  const at = (times: number[], value: () => number): number[] =>
    times.map((time) => {
      timeline.seek(time);
      return Math.round(value() * 1e4) / 1e4 + 0;
    });
  return {
    timeline,
    heard,
    a,
    hips: (...times: number[]) => at(times, () => a.pose[0]),
    arm: (...times: number[]) => at(times, () => a.pose[10]),
    along: (axis: "x" | "z" | "yaw", ...times: number[]) => at(times, () => a.place[axis]),
  };
}

const WALK_INTO_RUN: TimelineTrack = {
  clips: [
    { clip: "Walk", seconds: 2 },
    { clip: "Run", start: 1, seconds: 2 },
  ],
};

describe("poses", () => {
  test.each([
    [{ clip: "Bow" }, 1, [0.5, 0.95], [25, 29]],
    [{ clip: "Bow", speed: 2 }, 0.5, [0.25], [25]],
    [{ clip: "Bow", seconds: 4 }, 4, [1, 2], [22.5, 25]],
    [{ clip: "Bow", seconds: 4, speed: 1 }, 4, [0.5, 3], [25, 29]],
    [{ clip: "Bow", seconds: 4, loop: true }, 4, [2.5], [25]],
    [{ clip: "Walk", start: 1, seconds: 3 }, 4, [0.5, 1.25, 3.75], [0, 0.25, 0.75]],
    [{ clip: "Walk", seconds: 2, loop: false }, 2, [1, 2], [0.5, 1]],
    [{ clip: "Intro", seconds: 3 }, 3, [0.2, 1.1, 1.7], [2, 6, 7]],
  ])("%j", (clip, duration, times, expected) => {
    const { timeline, hips } = staged([{ clips: [clip] }]);
    expect(timeline.duration).toBe(duration);
    expect(hips(...times)).toEqual(expected);
  });

  test("clips follow each other, and the first track holds through a gap and at the end", () => {
    const { hips } = staged([{ clips: [{ clip: "Bow" }, { clip: "Run", seconds: 0.5 }, { clip: "Bow", start: 3 }] }]);
    expect(hips(0.9, 1, 2, 3, 99, -1)).toEqual([29, 10, 11, 20, 29, 20]);
  });

  test("an overlap is AnimationMixer's cross-fade", async () => {
    const { scene, animations } = await new GLTFLoader().parseAsync(hero.glb.slice().buffer, "");
    const mixer = new AnimationMixer(scene);
    const [walk, run] = animations.map((clip) => mixer.clipAction(clip));
    const { timeline, a } = staged([WALK_INTO_RUN]);
    walk.play();
    for (let step = 0; step < 23; step++) {
      if (step === 8) walk.crossFadeTo(run.play(), 1, false);
      mixer.update(1 / 8);
      timeline.update(1 / 8);
      const { position, quaternion } = scene.children[0];
      for (const [k, value] of [...position, ...quaternion].entries()) expect(a.pose[k]).toBeCloseTo(value, 4);
    }
  });

  test("masked and additive tracks apply over the first, by their weights and fades", () => {
    const { hips, arm } = staged([
      { clips: [{ clip: "Walk", seconds: 4 }] },
      { mask: "arm", clips: [{ clip: "Bow", start: 1, fadeIn: 1 }] },
      { mode: "additive", weight: 0.5, clips: [{ clip: "Lean", start: 3, fadeOut: 1 }] },
    ]);
    expect(hips(0.5, 1.5, 2.5, 3.25)).toEqual([0.5, 0.5, 0.5, 1]);
    expect(arm(0.5, 1.5, 2.5, 3.25)).toEqual([0.5, 12.75, 0.5, 1]);
  });

  test("it blends in over the game's pose, and out to it", () => {
    const over = { pose: hero.createPose() };
    over.pose[0] = 100;
    const { hips } = staged([{ clips: [{ clip: "Bow", fadeIn: 0.2, fadeOut: 0.4 }] }], { over });
    expect(hips(0, 0.1, 0.5, 0.8, 1)).toEqual([100, 60.5, 25, 64, 100]);
    over.pose[0] = 0;
    expect(hips(0.8)).toEqual([14]);
  });
});

describe("root motion", () => {
  test("goes from 1 m/s to 3 m/s through a cross-fade, from the origin", () => {
    const { along } = staged([WALK_INTO_RUN], { origin: { x: 10, z: 5, yaw: Math.PI / 2 } });
    // In the fade it has gone t + t² metres.
    expect(along("x", 0, 0.55, 1.25, 2, 3)).toEqual([10, 10.55, 11.3125, 13, 16]);
    expect(along("z", 3)).toEqual([5]);
  });

  test("a turn steers what follows, a gap stands still, and a masked track moves nothing", () => {
    const { along } = staged([
      { clips: [{ clip: "Walk" }, { clip: "Turn" }, { clip: "Walk", start: 2.03, speed: 2, seconds: 1 }] },
      { mask: "arm", clips: [{ clip: "Run", seconds: 4 }] },
    ]);
    expect([along("x", 2, 4), along("z", 2, 4), along("yaw", 4)]).toEqual([[0, 2], [1, 1], [1.5708]]);
  });

  test("a higher track takes over by its weight, on a server with no poses too", async () => {
    const character = await (await openLibrary(read)).loadFrameData("hero");
    const tracks = [{ clips: [{ clip: "Walk", seconds: 2 }] }, { weight: 0.5, clips: [{ clip: "Run", start: 1 }] }];
    const { along, a } = staged(tracks, { character });
    expect(along("z", 1, 2)).toEqual([1, 3]);
    expect(() => a.pose).toThrow("has no poses");
  });
});

describe("playing", () => {
  const signals = [
    { at: 4, name: "end" },
    { at: 0, name: "start" },
    { at: 1, name: "cut" },
  ];
  const scene = (more: TimelineOptions = {}) =>
    staged([{ clips: [...WALK_INTO_RUN.clips, { clip: "Bow", start: 2.75 }] }], {}, { signals, ...more });
  const ALL = ["start", "a left", "cut", "a left", "a first", "a last", "end"];
  const steps = fc.array(fc.oneof(fc.double({ min: 0, max: 1.5, noNaN: true }), fc.constantFrom(0, 0.1, 0.5, 1)));

  test("at any steps, each cue comes once and in order, and scrubbing shows the same bits", () => {
    const scrubbed = scene();
    const property = fc.property(steps, (seconds) => {
      const { timeline, heard, a } = scene();
      const shown = [...seconds, 4, 1].map((step) => {
        timeline.update(step);
        return { time: timeline.time, pose: [...a.pose], place: { ...a.place } };
      });
      expect([heard, timeline.finished]).toEqual([ALL, true]);
      for (const { time, pose, place } of shown.reverse()) {
        scrubbed.timeline.seek(time);
        scrubbed.timeline.update(0);
        expect([[...scrubbed.a.pose], scrubbed.a.place]).toEqual([pose, place]);
      }
    });
    fc.assert(property, { seed: 10 });
    expect(scrubbed.heard).toEqual([]);
  });

  test("a snapshot goes on in another timeline with no cue lost or repeated", () => {
    const property = fc.property(steps, (seconds) => {
      const [first, second] = [scene(), scene()];
      first.a.origin.yaw = 1;
      first.timeline.seek(0);
      for (const step of seconds) first.timeline.update(step);
      second.timeline.restore(first.timeline.save());
      expect([second.a.pose, second.a.place]).toEqual([first.a.pose, first.a.place]);
      second.timeline.update(4);
      expect([...first.heard, ...second.heard]).toEqual(ALL);
    });
    fc.assert(property, { seed: 11 });
  });

  test("ten steps of 0.1 s reach a signal at 1 s, and a seek to it has it still to come", () => {
    const { timeline, heard } = scene();
    for (let step = 0; step < 10; step++) timeline.update(0.1);
    timeline.seek(1);
    timeline.update(0.1);
    expect(heard).toEqual(["start", "a left", "cut", "cut"]);
  });

  test("a signal that seeks skips the rest of the step", () => {
    const { timeline, heard } = scene({ onSignal: (name) => name === "cut" && timeline.seek(3) });
    timeline.update(9);
    timeline.update(9);
    expect(heard).toEqual(["a left", "a last"]);
  });

  test("a lead-in's event comes once, and a loop's on each lap", () => {
    const { timeline, heard } = staged([{ clips: [{ clip: "Intro", seconds: 2 }] }]);
    timeline.update(2);
    expect(heard).toEqual(["a once", "a again", "a again", "a again"]);
  });

  test("custom clips get their own time and weight", () => {
    const seen: number[] = [];
    const update = ({ time, weight }: { time: number; weight: number }) => seen.push(time, weight);
    const clips = [
      { seconds: 2, update },
      { start: 1, seconds: 3, fadeOut: 1, update },
    ];
    const timeline = new Timeline({ customTracks: [{ clips }] });
    timeline.update(0.5);
    timeline.seek(3.5);
    timeline.seek(1.25);
    expect(seen).toEqual([0.5, 1, 0, 0, 2, 0, 2.5, 0.5, 1.25, 0.75, 0.25, 0.25]);
  });
});

test("a rebuild is played from the same time, even if it has lost a clip and a mask", async () => {
  const { character, rebuild } = await open();
  const { timeline, heard, a } = staged(
    [{ clips: [{ clip: "Bow" }, { clip: "Run" }, { clip: "Walk" }] }, { mask: "arm", clips: [{ clip: "Intro" }] }],
    { character },
  );
  timeline.update(0.05);
  const snapshot = timeline.save();
  await rebuild({ Walk: CLIPS.Walk, Intro: CLIPS.Intro, Bow: { ...CLIPS.Bow, x: [0, 19], frames: 20 } });
  timeline.update(0.45);
  expect([timeline.duration, a.pose[0], a.pose[10]].map(Math.round)).toEqual([4, 5, 5]);
  timeline.restore(snapshot);
  timeline.update(9);
  expect(heard).toEqual(["a first", "a last", "a left"]);
  expect(a.place.z).toBeCloseTo(1, 9);
});

test.each<[TimelineTrack, string]>([
  [{ clips: [{ clip: "Wlak" }] }, 'hero has no clip "Wlak". It has: Walk, Run,'],
  [{ mask: "leg", clips: [] }, 'hero has no mask "leg". It has: arm.'],
  [{ clips: [{ clip: "Lean" }] }, "hero's Lean needs a track whose mode is additive."],
  [{ mode: "additive", clips: [{ clip: "Bow" }] }, "hero's Bow needs a track whose mode is override."],
  [{ weight: 2, clips: [] }, "from 0 to 1, not 2"],
  [{ clips: [{ clip: "Bow", speed: 0 }] }, "hero's Bow: speed must be above 0, not 0."],
  [{ clips: [{ clip: "Bow", seconds: Number.NaN }] }, "seconds must be above 0, not NaN."],
  [{ clips: [{ clip: "Bow", start: -1 }] }, "start must be 0 seconds or more, not -1."],
  [
    { clips: [WALK_INTO_RUN.clips[0], { clip: "Bow", start: 0.5 }] },
    "hero's Bow (0.5 to 1.5 s) must not start or end before hero's Walk (0 to 2 s).",
  ],
])("%j is refused", (track, message) => {
  expect(() => staged([track])).toThrow(message);
});

test("wrong calls are refused", () => {
  const timeline = new Timeline({ actors: { a: { character: hero, tracks: [] } } });
  expect(() => timeline.actor("b")).toThrow('The timeline has no actor "b". It has: a.');
  expect(() => timeline.update(-1)).toThrow("Cannot update by -1 seconds.");
  expect(() => timeline.seek(Number.NaN)).toThrow("Cannot seek to NaN seconds.");
  expect(() => timeline.restore([0])).toThrow("not a snapshot of this timeline");
  expect(() => staged([], {}, { signals: [{ at: -1, name: "go" }] })).toThrow("The signal go: at must be");
  expect(() => staged([], { over: { pose: new Float32Array(3) } })).toThrow("not one of this build of hero");
});
