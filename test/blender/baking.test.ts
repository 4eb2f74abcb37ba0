import { cpSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { AnimationUtils, Vector3 } from "three";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { characterDataSchema } from "../../src/config/output-schemas.js";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { loadInThree, type ThreePlayer } from "../support/three-player.js";
import { gltfErrors } from "../support/validate-gltf.js";
import { WarmBuilder } from "../support/warm-builder.js";

// The root and the hips point up with no roll, so their own axes are glTF's. No other bone's roll matches its twin's.
const SCENE = `
  from math import pi, radians, sin
  from mathutils import Quaternion, Vector
  bones = [("root", None, (0, 0, 0), (0, 0, 0.2)), ("hips", "root", (0, 0, 1), (0, 0, 1.1)),
           ("chest", "hips", (0, 0, 1.1), (0, 0, 1.5)), ("head", "chest", (0, 0, 1.5), (0, 0, 1.8))]
  for side, x in (("L", 1), ("R", -1)):
      bones += [(f"upper_arm.{side}", "chest", (0.2 * x, 0, 1.4), (0.5 * x, 0, 1.4)),
                (f"forearm.{side}", f"upper_arm.{side}", (0.5 * x, 0, 1.4), (0.8 * x, -0.4, 1.4)),
                (f"hand.{side}", f"forearm.{side}", (0.8 * x, -0.4, 1.4), (0.9 * x, -0.4, 1.4)),
                (f"thigh.{side}", "hips", (0.1 * x, 0, 1), (0.1 * x, 0, 0.1)),
                (f"foot.{side}", f"thigh.{side}", (0.1 * x, 0, 0.1), (0.1 * x, -0.15, 0))]
  bones.append(("grip", "hand.R", (-0.9, -0.4, 1.4), (-0.9, -0.5, 1.4)))
  rig, body = new_character(bones=bones, controls=("root", "grip"))
  bpy.ops.object.mode_set(mode="EDIT")
  for index, bone in enumerate(rig.data.edit_bones):
      bone.roll = 0 if bone.name in ("root", "hips") else 0.7 * index
      bone.inherit_scale = "NONE"
  bpy.ops.object.mode_set(mode="OBJECT")
  parent_to_bone(add_object("BladeTip"), rig, "hand.R")
  for name, x in (("blinkLeft", 0.02), ("blinkRight", -0.02)):
      add_shape_key(body, name, (x, 0, 0))

  def own(bone, vector):
      return rig.data.bones[bone].matrix_local.to_3x3().inverted() @ Vector(vector)
  def turns(bone, axis, degrees):
      keys = {frame: Quaternion(own(bone, axis), radians(angle)) for frame, angle in degrees.items()}
      return {f"{bone}:rotation_quaternion": keys}

  add_action(rig, "Raise", turns("upper_arm.L", (0, -1, 0), {1: 0, 11: 90}),
             markers=[("event:swing left", 3), ("event:hit.L", 5), ("event:leftover", 7)])
  add_action(rig, "Lean", {**turns("chest", (1, 0, 0.3), {1: 0, 11: 40}), **turns("thigh.L", (1, 0, 0), {1: 0, 11: 30})})
  add_action(rig, "Hit", {
      **turns("chest", (1, 2, 3), {1: 10, 6: 50, 12: -20}), **turns("forearm.L", (0, 1, 1), {1: 30, 12: 100}),
      **turns("grip", (1, 1, 1), {1: 0, 12: 45}), "hips:location": {1: (0.1, 0, 0), 12: (0.2, -0.1, 0.3)},
      "upper_arm.L:scale": {1: (1, 1.1, 1), 12: (0.9, 1.4, 0.9)}})
  add_action(body.data.shape_keys, "Wink", {'key_blocks["blinkLeft"].value': {1: 0.25, 11: 1}})
  assign(body.data.shape_keys, None)

  def walk(name, last, carrier=None, degrees=0):
      """40 frames at 2 cm a frame. The left foot is planted on 6 to 25, and the right on 26 to 5."""
      frames = range(1, last + 1)
      def foot(bone, since):
          swing = max(0, since - 19) / 21
          return own(bone, (0, 0.02 * min(since, 19) - 0.19 - 0.38 * swing, 0.1 * sin(pi * swing)))
      keys = {f"{bone}:location": {f: foot(bone, (f - lands) % 40) for f in frames}
              for bone, lands in (("foot.L", 6), ("foot.R", 26))}
      if carrier:
          keys[f"{carrier}:location"] = {f: (0, 0, 0.02 * (f - 1)) for f in frames}
      if degrees:
          keys.update(turns(carrier, (0, 0, 1), {f: degrees * (f - 1) / 40 for f in frames}))
          keys[f"{carrier}:location"] = {f: (0.3 + 0.01 * (f - 1), 0.005 * (f - 1), 0.02 * (f - 1)) for f in frames}
      add_action(rig, name, keys)
  walk("Spot", 41)
  walk("Closed", 41, "root")
  walk("Open", 40, "root")
  walk("Hips", 41, "hips")
  walk("Spin", 41, "root", 270)
  save("characters/hero/hero.blend")

  new_character(bones=[("root", None, (0, 0, 0), (0, 0, 1)), ("arm.L", "root", (0.2, 0, 1), (1, 0, 1)),
                       ("arm.R", "root", (-0.2, 0, 1), (-1.05, 0, 1))])
  slide(bpy.data.objects["Rig"], "Push", path="arm.L:location")
  save("lopsided.blend")`;

const SETTINGS = `
clips:
  RaiseRight: { from: Raise, mirror: true }
  WinkRight: { from: Wink, mirror: true }
  HitBack: { from: HitMirrored, mirror: true }
  HitMirrored: { from: Hit, mirror: true }
  HitOnRest: { from: Hit, additive: rest }
  HitOnFirst: { from: Hit, additive: first }
  HitOnLean: { from: Hit, additive: { clip: Lean, frame: 7 } }
  WinkOnFirst: { from: Wink, additive: first }
  Spot: { loop: true, footsteps: true }
  SpotMirrored: { from: Spot, mirror: true }
  Closed: { loop: true, footsteps: true }
  Open: { loop: true, footsteps: true, events: [{ name: footstep, frame: 9, argument: left }] }
  Hips: { loop: true }
  ClosedInPlace: { from: Closed, rootMotion: extract }
  OpenInPlace: { from: Open, rootMotion: extract }
  HipsInPlace: { from: Hips, rootMotion: { from: hips, z: extract } }
  SpinInPlace: { from: Spin, rootMotion: { x: extract, y: extract, z: extract, yaw: extract } }
  SpinMixed: { from: Spin, rootMotion: { x: strip, z: extract } }
  Stripped: { from: Closed, rootMotion: strip }
masks:
  upper: upperBody
  lower: lowerBody
  flinch: hitReaction
  arm: { bones: { upper_arm.L: 1, hand.L: 0.5 } }
sockets: { blade: BladeTip, 'say "grip"\\': grip }
limbs:
  leftArm: { from: upper_arm.L, to: hand.L }
`;
const EVENTS = `{ footstep: ["left", "right"], swing: ["left", "right"], "hit.L": true, "hit.R": true, leftover: true }`;
const config = (events = EVENTS): string => `export default { types: "game/characters.ts", events: ${events} };`;

const TOLERANCE_MM = 0.5;
const BONES = ["hips", "chest", "head", "grip", "BladeTip"].concat(
  ["upper_arm", "forearm", "hand", "thigh", "foot"].flatMap((bone) => [`${bone}.L`, `${bone}.R`]),
);

const root = temporaryFolder();
const builder = new WarmBuilder();
const published = (out = "standard") => readPublished(join(root, out), "hero");
const configure = (settings = SETTINGS, events = EVENTS): void =>
  writeFiles(root, { "characters/hero/character.yaml": settings, "pipeline.config.ts": config(events) });
const frames = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);
const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 3));

/** The head of every bone, and a point 3 cm along each of its axes. */
function points(player: ThreePlayer): Vector3[] {
  const offsets = [[], [0.03], [0, 0.03], [0, 0, 0.03]];
  return BONES.flatMap((bone) => offsets.map(([x, y, z]) => new Vector3(...player.point(bone, x, y, z))));
}

function posed(player: ThreePlayer, clip: string | undefined, frame = 1): Vector3[] {
  player.pose(clip, (frame - 1) / 60);
  return points(player);
}

function gapMm(a: readonly Vector3[], b: readonly Vector3[]): number {
  return Math.max(...a.map((point, index) => point.distanceTo(b[index]))) * 1000;
}

function expectWithin(what: string, gapsMm: number[], limitMm = TOLERANCE_MM): void {
  console.info(`${what}: ${Math.max(...gapsMm).toFixed(4)} mm`);
  expect(Math.max(...gapsMm)).toBeLessThan(limitMm);
}

async function failures(settings: string, events?: string) {
  configure(settings, events);
  const result = await builder.run(root, { out: "failed" });
  expect(result.events.at(-1)?.event).toBe("failed");
  return result.events.filter((event) => event.event === "diagnostic" && event.severity === "error");
}

let findings: unknown[];

beforeAll(async () => {
  await inBlender(root, SCENE);
  configure();
  const { events } = await builder.build(root, { out: "standard" });
  findings = events.filter((event) => event.event === "diagnostic" && event.code !== "engine-name");
  await builder.build(root, { out: "compact", profile: "compact" });
});

afterAll(async () => {
  await builder.close();
  removeFolder(root);
});

test("it builds with no findings, to valid glTF and data", async () => {
  expect(findings).toEqual([]);
  expect(await gltfErrors(published().glb)).toEqual([]);
  expect(characterDataSchema.safeParse(published().data).error).toBeUndefined();
});

describe.each(["standard", "compact"])("in the %s profile", (profile) => {
  let player: ThreePlayer;
  beforeAll(async () => {
    player = await loadInThree(published(profile).glb);
  });
  const animation = (name: string) => player.gltf.animations.filter((clip) => clip.name === name)[0];

  test.each([
    ["HitOnRest", "rest"],
    ["HitOnFirst", { clip: "Hit", frame: 1 }],
    ["HitOnLean", { clip: "Lean", frame: 7 }],
  ] as const)("the reference plus %s gives back the source", (clip, reference) => {
    expect(published(profile).data.clips[clip].additive).toMatchObject({ reference, rotation: "base * delta" });
    const gaps = frames(12).map((frame) => {
      const source = posed(player, "Hit", frame);
      if (reference === "rest") player.pose();
      else player.pose(reference.clip, (reference.frame - 1) / 60);
      const undo = animation(clip).tracks.map((track) => {
        const [name, path] = track.name.split(".");
        const [node] = player.gltf.scene.getObjectsByProperty("name", name);
        const before = node.clone(false);
        const delta = track.InterpolantFactoryMethodLinear().evaluate((frame - 1) / 60);
        if (path === "position") node.position.add(new Vector3().fromArray(delta));
        if (path === "scale") node.scale.multiply(new Vector3().fromArray(delta));
        if (path === "quaternion") node.quaternion.multiply(before.quaternion.clone().fromArray(delta));
        return () => {
          node.position.copy(before.position);
          node.quaternion.copy(before.quaternion);
          node.scale.copy(before.scale);
        };
      });
      player.gltf.scene.updateMatrixWorld(true);
      const gap = gapMm(points(player), source);
      for (const restore of undo.reverse()) restore();
      return gap;
    });
    expectWithin(`${profile} ${clip}`, gaps, 0.1);
  });

  test("differences of morph weights are those that three works out", () => {
    const weights = (clip: ReturnType<typeof animation>): number[] =>
      clip.tracks
        .filter(({ name }) => name.endsWith("morphTargetInfluences"))
        .flatMap((track) => [...track.InterpolantFactoryMethodLinear().evaluate(10 / 60)]);
    const expected = weights(AnimationUtils.makeClipAdditive(animation("Wink").clone()));
    expect(expected).toEqual([expect.closeTo(0.75, 2), 0]);
    expect(weights(animation("WinkOnFirst"))).toEqual(near(...expected));
  });

  test.each([
    ["ClosedInPlace", "Closed"],
    ["OpenInPlace", "Open"],
    ["HipsInPlace", "Hips"],
    ["SpinInPlace", "Spin"],
  ])("root motion plus %s gives back the source", (clip, source) => {
    const keys = published(profile).data.clips[clip].rootMotion?.keys ?? [];
    expect([keys.length, keys[0]]).toEqual([41, [0, 0, 0, 0]]);
    const gaps = keys.map(([x, y, z, yaw], index) => {
      const moved = posed(player, clip, index + 1).map((point) =>
        point.applyAxisAngle(new Vector3(0, 1, 0), yaw).add(new Vector3(x, y, z)),
      );
      return gapMm(moved, posed(player, source, index + 1));
    });
    // The two clips are reduced apart, and each may be off by the tolerance.
    expectWithin(`${profile} ${clip}`, gaps, 2 * TOLERANCE_MM);
    expect(gapMm(posed(player, clip, 41), posed(player, clip, 1))).toBeLessThan(2 * TOLERANCE_MM);
  });

  test("mirroring twice gives back the source", () => {
    const gaps = (clip: string): number[] =>
      frames(12).map((frame) => gapMm(posed(player, clip, frame), posed(player, "Hit", frame)));
    expectWithin(`${profile} HitBack`, gaps("HitBack"));
    expect(Math.min(...gaps("HitMirrored"))).toBeGreaterThan(100);
  });

  test("a mirrored clip raises the other hand, with what it holds", () => {
    player.pose("RaiseRight", 10 / 60);
    expect(player.point("hand.R")).toEqual(near(-0.2, 2, 0.4));
    expect(player.point("hand.L")).toEqual(near(0.8, 1.4, 0.4));
    expect(player.point("grip")).toEqual(near(-0.2, 2.1, 0.4));
    expect(player.point("BladeTip")).toEqual(near(-0.2, 2.1, 0.4));
    player.pose("WinkRight", 10 / 60);
    expect(player.meshesOf("Body")[0].morphTargetInfluences).toEqual([0, expect.closeTo(1, 2)]);
  });

  test("a mirrored skin is the mirror image of the source's", () => {
    player.pose("Hit", 11 / 60);
    const image = player.vertices("Body").map((vertex) => vertex.setX(-vertex.x));
    player.pose("HitMirrored", 11 / 60);
    const gaps = player.vertices("Body").map((vertex) => Math.min(...image.map((other) => gapMm([vertex], [other]))));
    expectWithin(`${profile} mirrored skin`, gaps, 2 * TOLERANCE_MM);
  });
});

test("root motion is in metres, and whole across an open or a closed seam", async () => {
  const { data, glb } = published();
  for (const clip of ["ClosedInPlace", "OpenInPlace", "HipsInPlace"]) {
    const { keys = [], speed } = data.clips[clip].rootMotion ?? {};
    expect([...keys[40], speed]).toEqual(near(0, 0, 0.8, 0, 1.2));
  }
  expect(data.clips.SpinInPlace.rootMotion?.keys[40][3]).toBeCloseTo(1.5 * Math.PI, 4);
  expect(data.clips.SpinMixed.rootMotion?.keys[40]).toEqual(near(0, 0, 0.8, 0));
  expect(data.clips.Stripped.rootMotion).toBeUndefined();

  const player = await loadInThree(glb);
  const rootAtEnd = (clip: string): number[] => {
    player.pose(clip, 40 / 60);
    return player.point("root");
  };
  expect(rootAtEnd("SpinMixed")).toEqual(near(0.3, 0.2, 0));
  expect([...rootAtEnd("Stripped"), ...rootAtEnd("HipsInPlace")]).toEqual(near(0, 0, 0, 0, 0, 0));
});

test("a mirrored clip swaps the sides in its events", () => {
  expect(published().data.clips.RaiseRight).toMatchObject({
    mirrorOf: "Raise",
    events: [
      { name: "swing", frame: 3, argument: "right" },
      { name: "hit.R", frame: 5 },
      { name: "leftover", frame: 7 },
    ],
  });
});

test("contacts are found on the spot and travelling, and placed footsteps win", () => {
  const { clips } = published().data;
  const middle = [{ first: 6, last: 25 }];
  const ends = [
    { first: 1, last: 5 },
    { first: 26, last: 40 },
  ];
  for (const clip of ["Spot", "Closed", "Open", "ClosedInPlace"]) {
    expect(clips[clip].contacts, clip).toEqual({ left: middle, right: ends });
    expect(clips[clip].sync).toEqual([
      { name: "left", frame: 6 },
      { name: "right", frame: 26 },
    ]);
  }
  expect(clips.SpotMirrored.contacts).toEqual({ left: ends, right: middle });
  expect(clips.Spot.events).toEqual([
    { name: "footstep", frame: 6, argument: "left" },
    { name: "footstep", frame: 26, argument: "right" },
  ]);
  expect(clips.Open.events).toEqual([{ name: "footstep", frame: 9, argument: "left" }]);
});

test("masks cover subtrees, with their _scale joints", () => {
  const { joints, masks = {} } = published().data;
  const weights = (bone: string): number[] =>
    ["upper", "lower", "flinch", "arm"].map((mask) => masks[mask][joints.findIndex(({ name }) => name === bone)]);
  const expected = {
    root: [0, 1, 0, 0],
    hips: [0, 1, 0.25, 0],
    "foot.L": [0, 1, 0, 0],
    chest: [1, 0, 1, 0],
    head: [1, 0, 1, 0],
    "upper_arm.L_scale": [1, 0, 1, 1],
    "forearm.L": [1, 0, 1, 1],
    "hand.L": [1, 0, 1, 0.5],
    grip: [1, 0, 1, 0],
  };
  expect(Object.fromEntries(Object.keys(expected).map((bone) => [bone, weights(bone)]))).toEqual(expected);
});

test("sockets and limbs name the bundle's nodes", async () => {
  const { data, glb } = published();
  const { nodes } = (await loadInThree(glb)).json;
  expect(Object.values(data.sockets ?? {}).map(({ node }) => nodes[node].name)).toEqual(["BladeTip", "grip"]);
  expect(data.limbs?.leftArm.nodes.map((node) => nodes[node].name)).toEqual(["upper_arm.L", "forearm.L", "hand.L"]);
  expect(data.limbs?.leftArm.reach).toBeCloseTo(0.3 + 0.5, 5);
});

test("the generated types refuse a wrong name, and are not written twice", async () => {
  const file = join(root, "game/characters.ts");
  const before = statSync(file).mtimeMs;
  configure();
  await builder.build(root, { out: "standard" });
  expect(statSync(file).mtimeMs).toBe(before);
  expect(readFileSync(file, "utf8")).toContain("states: never;");

  const uses = [
    `["clips"] = "HitBack"`,
    `["events"] = "hit.R"`,
    `["masks"] = "flinch"`,
    `["sockets"] = 'say "grip"\\\\'`,
    `["clips"] = "HitBak"`,
    `["events"] = "Hit"`,
  ].map((use, index) => `export const name${index}: Characters["hero"]${use};`);
  writeFiles(root, {
    "game/main.ts": [`import type { Characters } from "./characters.js";`, ...uses].join("\n"),
    "game/tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, noEmit: true, types: [], lib: ["es5"] } }),
  });
  const { stdout } = await execa("tsc", ["-p", join(root, "game")], { cwd: REPO, preferLocal: true, reject: false });
  expect(stdout.match(/\w+\.ts\(\d+/g)).toEqual(["main.ts(6", "main.ts(7"]);
});

test("changed options need no Blender, and give the bytes of a clean build", async () => {
  const changed = SETTINGS.replace("frame: 7", "frame: 3")
    .replace("{ x: strip, z: extract }", "{ x: extract }")
    .replace("from: Wink, mirror: true", "from: Wink")
    .replace("Hips: { loop: true }", "Hips: { loop: true, footsteps: true }\n  Raise: { additive: first }")
    .replace("clips:", "clips:\n  LeanRight: { from: Lean, mirror: true }");
  configure(changed);
  expect(await builder.build(root, { out: "warm" })).toMatchObject({ jobs: 0, sampled: 0 });
  expect(await builder.build(root, { out: "clean", cacheDir: "empty" })).toMatchObject({ sampled: 9 });
  expect(snapshot(join(root, "warm"))).toEqual(snapshot(join(root, "clean")));
  expect(published("warm").data.clips.Raise.additive?.reference).toEqual({ clip: "Raise", frame: 1 });
});

test("an undeclared event or argument fails the character, with the nearest name", async () => {
  const settings = "clips:\n  Lean:\n    events: [{ name: footsetp, frame: 2 }]";
  expect(await failures(settings, EVENTS.replace(`swing: ["left"`, `swing: ["lefty"`))).toMatchObject([
    { code: "unknown-event", clip: "Lean", line: 3, fix: expect.stringContaining('"footstep"?') },
    { code: "unknown-event", clip: "Raise", blenderFrame: 3, fix: expect.stringContaining('"lefty"?') },
  ]);
});

test.each([
  ["clips: { A: { from: Rasie } }", { code: "unknown-clip", line: 1, fix: 'Did you mean "Raise"?' }],
  ["clips: { A: { from: B }, B: { from: A } }", { code: "clip-cycle" }],
  ["clips: { Lean: { from: Raise } }", { code: "duplicate-clip" }],
  ["clips: { Hit: { additive: { clip: Lean, frame: 12 } } }", { code: "bad-reference", line: 1 }],
  ["sockets: { blade: BladeTpi }", { code: "unknown-name", fix: 'Did you mean "BladeTip"?' }],
  ["masks: { arm: { bones: { forarm.L: 1 } } }", { code: "unknown-name", fix: 'Did you mean "forearm.L"?' }],
  ["limbs: { arm: { from: hand.L, to: chest } }", { code: "broken-limb" }],
])("%s is refused", async (settings, expected) => {
  expect(await failures(settings)).toMatchObject([expected]);
});

test("a derived clip serves a state, a lopsided rig is reported, and verify says what it leaves out", async () => {
  const project = join(root, "other");
  writeFiles(project, {
    "pipeline.config.ts": `export default { spec: { name: "own", values: { grabBone: { type: "bone" } }, states: { Shove: { play: "free" } } } };`,
    "characters/odd/character.yaml": "values: { grabBone: arm.R }\nclips: { shove: { from: Push, mirror: true } }",
  });
  cpSync(join(root, "lopsided.blend"), join(project, "characters/odd/odd.blend"));
  expect((await builder.build(project)).events).toContainEqual(
    expect.objectContaining({ code: "asymmetric-rig", message: expect.stringContaining("50 mm") }),
  );
  const { states, sockets, joints } = readPublished(join(project, "out"), "odd").data;
  expect(states.Shove.clip).toBe("Shove");
  expect(joints.find(({ node }) => node === sockets?.grabBone.node)?.name).toBe("arm.R");

  const verified = await run(project, ["verify"]);
  expect(verified.status).toBe(0);
  expect(verified.of("verified")[0].clips).toMatchObject([{ clip: "Push" }]);
  expect(verified.findings("odd", "not-verified")).toMatchObject([{ severity: "note" }]);
});
