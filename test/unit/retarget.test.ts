import { Matrix4, Quaternion, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import type { Motion } from "../../src/clip/motion.js";
import type { RigNode } from "../../src/clip/rig.js";
import { loopBlender } from "../../src/passes/blend-loop-ends.js";
import { copyingFit, mapSkeletons, skeletonsOf } from "../../src/retarget/choose-fit.js";
import { type Build, FINGERS, motionFrom, type Puppet, puppet, STRIDE, turnAbout, walk } from "../support/puppets.js";
import { addedSlide, limbErrors, percentile } from "../support/retargeting.js";
import { carry, matrixAt, matrixIn, traceOf } from "../support/three-rigs.js";

const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
const WORDS: [string, string] = ["Left", "Right"];

const CONVENTIONS: Record<string, Build> = {
  Mixamo: {
    sides: WORDS,
    names: "Hips,Spine#,Neck,Head,*Shoulder,*Arm,*ForeArm,*Hand,*Hand%#,*UpLeg,*Leg,*Foot,*ToeBase".replace(
      /[^,]+/g,
      "mixamorig:$&",
    ),
  },
  Unreal: {
    sides: ["l", "r"],
    root: true,
    names: "pelvis,spine_0#,neck_01,head,clavicle_*,upperarm_*,lowerarm_*,hand_*,%_0#_*,thigh_*,calf_*,foot_*,ball_*",
  },
  Rigify: {
    root: true,
    twists: true,
    names:
      "spine,spine.00#,spine.004,spine.006,shoulder.*,upper_arm.*,forearm.*,hand.*,f_%.0#.*,thigh.*,shin.*,foot.*,toe.*".replace(
        /[^,]+/g,
        "DEF-$&",
      ),
  },
  Unity: {
    sides: WORDS,
    names: "Hips,Chest#,Neck,Head,*Shoulder,*UpperArm,*LowerArm,*Hand,*%#,*UpperLeg,*LowerLeg,*Foot,*Toes",
  },
  VRM: {
    names:
      "C_Hips,C_Spine#,C_Neck,C_Head,*_Shoulder,*_UpperArm,*_LowerArm,*_Hand,*_%#,*_UpperLeg,*_LowerLeg,*_Foot,*_ToeBase".replace(
        /[^,]+/g,
        "J_Bip_$&",
      ),
  },
  Daz: {
    sides: ["l", "r"],
    names: "hip,abdomen#,neckLower,head,*Collar,*ShldrBend,*ForearmBend,*Hand,*%#,*ThighBend,*Shin,*Foot,*Toe",
  },
  SMPL: {
    sides: ["left", "right"],
    names: "pelvis,spine#,neck,head,*_collar,*_shoulder,*_elbow,*_wrist,*_%#,*_hip,*_knee,*_ankle,*_foot",
  },
  "MotionBuilder, under a prefix": {
    sides: WORDS,
    names: "Hips,Spine#,Neck,Head,*Shoulder,*Arm,*ForeArm,*Hand,*Hand%#,*UpLeg,*Leg,*Foot,*ToeBase".replace(
      /[^,]+/g,
      "Character1_$&",
    ),
  },
  MMD: { sides: ["左", "右"], names: "下半身,上半身#,首,頭,*肩,*腕,*ひじ,*手首,*%#,*足,*ひざ,*足首,*つま先" },
  "CMU's first skeleton": {
    sides: ["l", "r"],
    names: "root,back#,lowerneck,head,*clavicle,*humerus,*radius,*hand,*%#,*femur,*tibia,*foot,*toes",
  },
  German: {
    names: "Becken,Wirbel#,Hals,Kopf,Schulter.*,Oberarm.*,Unterarm.*,Hand.*,%#.*,Schenkel.*,Wade.*,Fuss.*,Zeh.*",
  },
  "no names": {},
  "no names, with twist bones and a root": { twists: true, root: true },
};

function mapping(from: { nodes: RigNode[] }, onto: { nodes: RigNode[] }, bones: Record<string, string | null> = {}) {
  const skeletons = skeletonsOf(from.nodes, onto.nodes);
  const find = (side: "from" | "onto", wanted: string) =>
    skeletons[side].bones.filter(({ name }) => name === wanted)[0];
  const given = new Map(
    Object.entries(bones).map(([own, theirs]) => [find("onto", own), theirs ? find("from", theirs) : null]),
  );
  return mapSkeletons({ ...skeletons, given, body: {} });
}

async function retarget(from: Puppet, onto: Puppet, motion: Motion, bones?: Record<string, string | null>) {
  const { worlds, quality } = await carry(mapping(from, onto, bones).fit, motion);
  const at = (pose: number, part: string) => matrixIn(worlds, onto.nodes, pose, onto.parts.get(part)?.name ?? part);
  return {
    quality,
    trace: traceOf(worlds, onto.nodes, onto.joints),
    place: (pose: number, part: string) => new Vector3().setFromMatrixPosition(at(pose, part)),
    /** From rest, in the world. */
    turn: (pose: number, part: string) =>
      new Quaternion().setFromRotationMatrix(
        at(pose, part).multiply(onto.parts.get(part)?.matrixWorld.clone().invert() ?? new Matrix4()),
      ),
  };
}

const plain = puppet(CONVENTIONS.Mixamo);
const walking = walk(plain);
const walked = traceOf(walking.worlds, plain.nodes, plain.joints);

describe.each(Object.entries(CONVENTIONS))("a skeleton named as in %s", (_, build) => {
  test("has every bone mapped to its like, with no doubt", () => {
    const own = puppet({ ...build, droop: 0.8, rolled: true });
    const { fit, target } = mapping(plain, own);
    const found = Object.fromEntries([...(fit?.links ?? [])].map(([bone, { from }]) => [bone.name, from.name]));
    expect(found).toEqual(
      Object.fromEntries([...plain.parts].map(([part, bone]) => [own.parts.get(part)?.name, bone.name])),
    );
    expect(target).toMatchObject({ doubts: [] });
  });
});

describe("a walk", () => {
  const DWARF: Build = { leg: 0.35, hipWidth: 0.17, spines: 1 };
  test.each<[string, Build]>([
    ["an A pose with bent elbows and other rolls", { droop: 0.8, elbow: 0.6, rolled: true }],
    ["short legs on wide hips", DWARF],
    ["long legs with twist bones", { ...CONVENTIONS.Rigify, leg: 1.3, hipWidth: 0.07, spines: 3 }],
  ])("keeps its angles and its footing on %s", async (_, build) => {
    const { trace, place, quality } = await retarget(plain, puppet(build), walking);
    const errors = limbErrors(walked, trace);
    expect(percentile(errors, 0.5)).toBeLessThan(2);
    expect(percentile(errors, 0.95)).toBeLessThan(10);
    expect(quality?.highDegrees).toBeCloseTo(percentile(errors, 0.95), 0);
    expect(addedSlide(walked, trace, 30, "")).toBeLessThan(0.002);
    // The left foot is down for the first 18 frames of each second.
    for (const frame of [0, 9, 17, 30, 47]) expect(place(frame, "foot0").y).toBeCloseTo(0.08, 3);
    expect(place(60, "hips").z - place(0, "hips").z).toBeCloseTo((2 * STRIDE * (build.leg ?? 0.8)) / 0.8, 2);
  });

  test.each<[string, Build]>([
    ["in centimetres", { size: 100 }],
    ["with Z up", { turn: turnAbout(X, Math.PI / 2) }],
    ["facing backward, with no names", { names: undefined, turn: turnAbout(Y, Math.PI) }],
    ["facing along X", { turn: turnAbout(Y, Math.PI / 2), rolled: true }],
  ])("comes out the same from a source %s", async (_, build) => {
    const [source, dwarf] = [puppet({ ...CONVENTIONS.Mixamo, ...build }), puppet(DWARF)];
    const [usual, odd] = [await retarget(plain, dwarf, walking), await retarget(source, dwarf, walk(source))];
    for (const part of dwarf.parts.keys())
      expect(odd.place(40, part).distanceTo(usual.place(40, part)), part).toBeLessThan(0.002);
  });

  test("moves the root that is under an exporter's wrapper, and leaves the wrapper", async () => {
    const wrapped = ({ nodes }: Puppet): RigNode[] => [
      { ...nodes[0], name: "Armature" },
      ...nodes.map((node) => ({ ...node, parent: node.parent + 1 })),
    ];
    const source = puppet({ ...CONVENTIONS.Mixamo, root: true });
    const onto = wrapped(puppet(CONVENTIONS.Unreal));
    const motion = walk(source);
    motion.worlds[60 * motion.nodeCount * 12 + 11] = 1.5;
    const { worlds } = await carry(mapping(source, { nodes: onto }).fit, motion);
    const ahead = ["Armature", "root"].map((name) => matrixIn(worlds, onto, 60, name).elements[14]);
    expect(ahead).toEqual([expect.closeTo(0), expect.closeTo(1.5)]);
  });

  test("goes the way that the character faces", async () => {
    const { place } = await retarget(plain, puppet({ turn: turnAbout(Y, Math.PI) }), walking);
    expect(place(60, "hips").z).toBeCloseTo(-2 * STRIDE, 2);
  });
});

describe("a pose", () => {
  const posed = (
    onto: Puppet,
    turns: Record<string, Quaternion>,
    bones?: Record<string, string | null>,
    from = plain,
  ) => retarget(from, onto, motionFrom(from, [{ turns }]), bones);
  const angleOf = (turn: Quaternion) => turn.angleTo(new Quaternion());

  test("is spread over a longer spine, which ends as the source's does", async () => {
    const { turn } = await posed(puppet({ spines: 4 }), { spine0: turnAbout(X, 0.8) }, {}, puppet({ spines: 1 }));
    const angles = [0, 1, 2, 3].map((at) => angleOf(turn(0, `spine${at}`)));
    for (const [at, angle] of angles.entries()) expect(angle).toBeCloseTo(0.2 * (at + 1), 1);
  });

  test("shares the hand's twist with a twist bone, and the upper arm's with the shoulder", async () => {
    const twists = { upper0: turnAbout(X, 0.6), lower0: turnAbout(X, 0.6), hand0: turnAbout(X, 1.6) };
    const { turn } = await posed(puppet(CONVENTIONS.Rigify), twists);
    const angles = ["upper0", "upperTwist0", "lower0", "lowerTwist0", "hand0"].map((part) => angleOf(turn(0, part)));
    expect(angles).toEqual([0, 0.3, 0.6, 1.1, 1.6].map((angle) => expect.closeTo(angle, 3)));
  });

  test("curls the same finger downward on a hand that hangs at rest", async () => {
    const { place } = await posed(puppet({ droop: 1.2, elbow: 0.5, rolled: true }), {
      Index00: turnAbout(Z, -Math.PI / 2),
    });
    const ways = FINGERS.slice(1).map((finger) =>
      place(0, `${finger}20`)
        .sub(place(0, `${finger}00`))
        .normalize(),
    );
    expect(ways.map((way, at) => way.angleTo(at === 0 ? Y.clone().negate() : X))).toEqual(
      Array(4).fill(expect.closeTo(0, 2)),
    );
  });

  test("reaches a bone of the same name, unless the map says otherwise", async () => {
    const [from, onto] = [puppet({ ...CONVENTIONS.Mixamo, tail: true }), puppet({ ...CONVENTIONS.Unreal, tail: true })];
    const turns = { tail: turnAbout(Y, 0.5), head: turnAbout(Y, 0.2) };
    const tailWith = async (bones: Record<string, string | null>) =>
      angleOf((await posed(onto, turns, bones, from)).turn(0, "tail"));
    expect(await tailWith({})).toBeCloseTo(0.5);
    expect(await tailWith({ tail: null })).toBeCloseTo(0);
    expect(await tailWith({ tail: "mixamorig:Head" })).toBeCloseTo(0.2);
  });
});

/** Adds a line of bones under a part. Each lies at a place, or on a part. */
function withLine(figure: Puppet, under: string, line: Record<string, string | Vector3>): Puppet {
  const nodes = [...figure.nodes];
  const indexOf = (part: string) => nodes.findIndex(({ name }) => name === (figure.parts.get(part)?.name ?? part));
  let parent = indexOf(under);
  for (const [name, at] of Object.entries(line)) {
    const rest = typeof at === "string" ? nodes[indexOf(at)].rest : [1, 0, 0, 0, 1, 0, 0, 0, 1, ...at.toArray()];
    parent = nodes.push({ ...nodes[0], name, parent, rest, length: 0.01 }) - 1;
  }
  return { ...figure, nodes };
}

describe("other bones", () => {
  const sourceOf = (from: Puppet, onto: Puppet, part: string) =>
    [...(mapping(from, onto).fit?.links ?? [])].find(([{ name }]) => name === onto.parts.get(part)?.name)?.[1].from
      .name;

  test.each([
    ["MotionBuilder, under a prefix", "Strand"],
    ["MMD", "Strand"],
    ["CMU's first skeleton", "Strand"],
    ["no names", "Hair"],
  ])("that hang from the head are not taken for limbs, in %s", (convention, name) => {
    const strand = (x: number) =>
      Object.fromEntries([0, 1, 2, 3].map((at) => [`${name}${x}${at}`, new Vector3(x, 1.6 - 0.4 * at, -0.1)]));
    const own = withLine(withLine(puppet(CONVENTIONS[convention]), "head", strand(0.1)), "head", strand(-0.1));
    expect(sourceOf(plain, own, "lower0")).toBe("mixamorig:LeftForeArm");
  });

  test.each<[string, string, string, Record<string, string | Vector3>, string]>([
    ["3ds Max's twist bones", "Unreal", "upper0", { "L ForeTwist": "lower0", "L ForeTwist1": "hand0" }, "hand0"],
    ["Unreal's IK bones", "Unreal", "root", { ik_foot_root: "root", ik_foot_l: "foot0" }, "foot0"],
    ["MMD's second legs", "MMD", "hips", { 左足D: "thigh0", 左ひざD: "shin0", 左足首D: "foot0" }, "foot0"],
  ])("stay on their limb, as %s", async (_, convention, under, line, joint) => {
    const { place } = await retarget(plain, withLine(puppet(CONVENTIONS[convention]), under, line), walking);
    expect(place(10, Object.keys(line).at(-1) ?? "").distanceTo(place(10, joint))).toBeLessThan(1e-6);
  });

  test("that correct a finger do not take its place", () => {
    const own = withLine(puppet(CONVENTIONS.Unreal), "Thumb00", { thumb_01_bulge_l: "Thumb00" });
    expect(sourceOf(plain, own, "Thumb00")).toBe("mixamorig:LeftHandThumb1");
  });

  test("are quick to sort through in their hundreds", () => {
    let own = puppet();
    for (let at = 0; at < 200; at++) {
      const joints = [0, 1, 2].map((joint) => [`joint${at}_${joint}`, new Vector3(at / 1000, 1.7 + joint / 30, 0.1)]);
      own = withLine(own, "head", Object.fromEntries(joints));
    }
    const start = process.cpuUsage();
    expect(sourceOf(plain, own, "lower0")).toBe("mixamorig:LeftForeArm");
    expect(process.cpuUsage(start).user).toBeLessThan(2e6);
  });

  test("include one finger that stands for three", () => {
    const own = puppet(CONVENTIONS.Unreal);
    const nodes = own.nodes.map((node) => ({ ...node, name: node.name.replace("Middle", "Finger") }));
    const links = [...(mapping(plain, { nodes }).fit?.links ?? [])];
    expect(links.find(([{ name }]) => name === "Finger_01_l")?.[1].from.name).toBe("mixamorig:LeftHandMiddle1");
  });
});

describe("a BVH file", () => {
  const numbersOf = ({ elements }: Matrix4) => elements.filter((_, at) => at % 4 < 3);
  const changed = (motion: Motion, change: (world: Matrix4, node: number, pose: number) => Matrix4): Motion => {
    const worlds = Array.from({ length: motion.worlds.length / 12 }, (_, at) =>
      numbersOf(change(matrixAt(motion.worlds, at), at % motion.nodeCount, Math.floor(at / motion.nodeCount))),
    );
    return { ...motion, worlds: Float64Array.from(worlds.flat()) };
  };
  const restingAt = (x: number, y: number): Puppet => ({
    ...plain,
    nodes: plain.nodes.map((node) => ({
      ...node,
      rest: node.rest.with(9, node.rest[9] + x).with(10, node.rest[10] + y),
    })),
  });
  let expected: ReturnType<typeof retarget> | undefined;
  const expectWalk = async (from: Puppet, motion: Motion, parts: string[]) => {
    expected ??= retarget(plain, plain, walking);
    const [usual, odd] = [await expected, await retarget(from, plain, motion)];
    for (const part of parts) {
      expect(odd.place(40, part).distanceTo(usual.place(40, part)), part).toBeLessThan(0.01);
      expect(odd.turn(40, part).angleTo(usual.turn(40, part)), part).toBeLessThan(0.02);
    }
  };
  const PARTS = [
    "hips",
    "head",
    "shoulder0",
    "upper0",
    "hand0",
    "hand1",
    "Index10",
    "Thumb10",
    "thigh1",
    "foot0",
    "toe1",
  ];

  test.each([
    ["along one axis", 1],
    ["along one axis, with the right side reversed", -1],
  ])("may rest with every bone %s", async (_, rightWay) => {
    // Each bone's own frame in the T pose, in which X points along it.
    const frames = plain.nodes.map(({ name }) => {
      const isRight = name.includes("Right");
      const limb = /Leg|Foot|Toe/.test(name) ? turnAbout(Z, -Math.PI / 2) : turnAbout(Y, isRight ? Math.PI : 0);
      if (!/Left|Right/.test(name)) return turnAbout(Z, Math.PI / 2).multiply(turnAbout(X, Math.PI / 2));
      if (/Hand./.test(name)) limb.multiply(turnAbout(X, Math.PI / 2));
      if (/Foot|Toe/.test(name)) limb.premultiply(turnAbout(X, -Math.atan2(0.13, 0.06)));
      return limb.multiply(turnAbout(X, Math.PI / 2)).multiply(turnAbout(Y, isRight && rightWay < 0 ? Math.PI : 0));
    });
    const heads: Vector3[] = [];
    const nodes = plain.nodes.map((node, at) => {
      const offset = new Vector3().fromArray(node.rest, 9);
      if (node.parent >= 0)
        offset
          .sub(new Vector3().fromArray(plain.nodes[node.parent].rest, 9))
          .applyQuaternion(frames[node.parent].clone().invert())
          .add(heads[node.parent]);
      heads[at] = offset;
      return { ...node, rest: numbersOf(new Matrix4().setPosition(offset)) };
    });
    const motion = changed(walking, (world, node) =>
      world.multiply(new Matrix4().makeRotationFromQuaternion(frames[node])),
    );
    await expectWalk({ ...plain, nodes }, motion, PARTS);
  });

  test("may rest with Y up and move with Z up", async () => {
    await expectWalk(
      restingAt(0, -0.92),
      changed(walking, (world) => world.premultiply(new Matrix4().makeRotationX(Math.PI / 2))),
      PARTS,
    );
  });

  test("may rest wherever its first frame was", async () => {
    await expectWalk(restingAt(2, 0.2), walking, PARTS);
  });

  test("keeps its climb when a loop is closed", () => {
    const still = motionFrom(plain, [{ turns: {} }, { turns: {} }, { turns: {} }]);
    const climb = changed(still, (world, _, pose) =>
      world.premultiply(new Matrix4().makeTranslation(0, 0.3 * pose, 0.3 * pose)),
    );
    const blended = { ...climb, worlds: climb.worlds.slice() };
    loopBlender(climb, plain.nodes)?.(blended);
    expect(matrixIn(blended.worlds, plain.nodes, 2, "mixamorig:Hips").elements[13]).toBeCloseTo(0.92 + 0.6);
  });
});

test("a skeleton that was only renamed gets its own motion back", async () => {
  const [from, onto] = [
    puppet({ ...CONVENTIONS.Rigify, rolled: true }),
    puppet({ twists: true, root: true, rolled: true }),
  ];
  const motion = walk(from);
  const { worlds } = await carry(copyingFit(skeletonsOf(from.nodes, onto.nodes), false), motion);
  expect(Math.max(...worlds.map((value, at) => Math.abs(value - motion.worlds[at])))).toBeLessThan(1e-9);
});

test("a rig with the same names and lengths in an A pose is not taken for a copy", () => {
  expect(
    copyingFit(skeletonsOf(plain.nodes, puppet({ ...CONVENTIONS.Mixamo, droop: 0.8 }).nodes), false),
  ).toBeUndefined();
});

describe("a creature", () => {
  const snake = (name: string, size: number): RigNode[] =>
    [0, 1, 2, 3].map((at) => ({
      ...plain.nodes[0],
      name: `${name}${at}`,
      parent: at - 1,
      rest: [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, size, size * at],
    }));

  test("is not mapped without a map", () => {
    expect(mapping({ nodes: snake("a", 1) }, { nodes: snake("b", 2) }).fit).toBeUndefined();
  });

  test("points as the source does, keeps its own lengths, and travels by its size", async () => {
    const [from, onto] = [snake("a", 1), snake("b", 2)];
    const heads = [
      [0, 1, 5],
      [0, 1, 6],
      [1, 1, 6],
      [2, 1, 6],
    ];
    const worlds = Float64Array.from(
      heads.flatMap((head, at) => [...(at > 0 ? [0, 0, -1, 0, 1, 0, 1, 0, 0] : [1, 0, 0, 0, 1, 0, 0, 0, 1]), ...head]),
    );
    const { fit } = mapping({ nodes: from }, { nodes: onto }, { b0: "a0", b1: "a1", b2: "a2", b3: "a3" });
    const carried = await carry(fit, { ...walking, times: [0], nodeCount: 4, worlds });
    const places = onto.map(({ name }) =>
      new Vector3().setFromMatrixPosition(matrixIn(carried.worlds, onto, 0, name)).toArray(),
    );
    expect(places).toEqual(heads.map((head) => head.map((value) => expect.closeTo(value * 2))));
  });
});
