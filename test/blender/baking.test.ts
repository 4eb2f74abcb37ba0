import { AnimationUtils, Vector3 } from "three";
import { beforeAll, describe, expect, test } from "vitest";
import { characterDataSchema } from "../../src/config/output-schemas.js";
import { bakingProject } from "../support/baking-project.js";
import { near } from "../support/scenes.js";
import { loadInThree, type ThreePlayer } from "../support/three-player.js";
import { gltfErrors } from "../support/validate-gltf.js";

const TOLERANCE_MM = 0.5;
const BONES = ["hips", "chest", "head", "grip", "BladeTip"].concat(
  ["upper_arm", "forearm", "hand", "thigh", "foot"].flatMap((bone) => [`${bone}.L`, `${bone}.R`]),
);

const { root, builder, published } = bakingProject();
const frames = (count: number): number[] => Array.from({ length: count }, (_, index) => index + 1);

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

let findings: unknown[];

beforeAll(async () => {
  const { events } = await builder.build(root, { out: "standard" });
  findings = events.filter((event) => event.event === "diagnostic" && event.code !== "engine-name");
  await builder.build(root, { out: "compact", profile: "compact" });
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
    expect(Math.max(...gaps)).toBeLessThan(0.1);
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
    expect(Math.max(...gaps)).toBeLessThan(2 * TOLERANCE_MM);
    expect(gapMm(posed(player, clip, 41), posed(player, clip, 1))).toBeLessThan(2 * TOLERANCE_MM);
  });

  test("mirroring twice gives back the source", () => {
    const gaps = (clip: string): number[] =>
      frames(12).map((frame) => gapMm(posed(player, clip, frame), posed(player, "Hit", frame)));
    expect(Math.max(...gaps("HitBack"))).toBeLessThan(TOLERANCE_MM);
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
    expect(Math.max(...gaps)).toBeLessThan(2 * TOLERANCE_MM);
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
