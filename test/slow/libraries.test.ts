import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { Quaternion, Vector3 } from "three";
import { describe, expect, onTestFinished, test } from "vitest";
import { parse } from "yaml";
import { openLibrary } from "../../src/runtime/index.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readPublished, run, snapshot, writeFiles } from "../support/cli.js";
import { NO_BLENDER } from "../support/gltf-figure.js";
import { type Build, glbOf, motionFrom, puppet, STRIDE, turnAbout, walk } from "../support/puppets.js";
import { loadInThree } from "../support/three-player.js";

const [X, Y] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0)];
const MIXAMO: Build = {
  sides: ["Left", "Right"],
  names: "Hips,Spine#,Neck,Head,*Shoulder,*Arm,*ForeArm,*Hand,*Hand%#,*UpLeg,*Leg,*Foot,*ToeBase",
};
const DWARF: Build = {
  names: "hips,spine#,neck,head,shoulder.*,upper_arm.*,forearm.*,hand.*,%#.*,thigh.*,shin.*,foot.*,toe.*",
  root: true,
  leg: 0.4,
  droop: 0.7,
  rolled: true,
};
const [actor, dwarf] = [puppet(MIXAMO), puppet(DWARF)];
const nod = (figure = actor, angle = 0.5) =>
  motionFrom(
    figure,
    [0, 0.5, 1].map((share) => ({ turns: { head: turnAbout(X, angle * share) } })),
  );

async function project(yaml: string, files: Record<string, Promise<Uint8Array>> = {}) {
  const root = temporaryFolder();
  onTestFinished(() => removeFolder(root));
  const all = {
    "characters/hero/hero.glb": glbOf(dwarf, {}),
    "moves.glb": glbOf(actor, { Walk: walk(actor), Nod: nod() }),
    ...files,
  };
  for (const [name, bytes] of Object.entries(all)) writeFiles(root, { [name]: await bytes });
  const settle = (text: string) => writeFiles(root, { "characters/hero/character.yaml": text });
  settle(yaml);
  const published = () => readPublished(join(root, "out"), "hero");
  return {
    root,
    settle,
    published,
    build: (...flags: string[]) => run(root, ["build", ...flags], NO_BLENDER),
    async pose(clip: string, frame: number) {
      const player = await loadInThree(published().glb);
      const rest = player.node("head")?.getWorldQuaternion(new Quaternion()) as Quaternion;
      player.pose(clip, frame / 30);
      const nodded = player.node("head")?.getWorldQuaternion(new Quaternion()).angleTo(rest);
      return { nodded, place: (bone: string) => new Vector3(...player.point(bone)) };
    },
  };
}

const RETARGET = "sources: [{ file: ../../moves.glb, retarget: true }]\n";

test("a retargeted clip loops, is mirrored, gives root motion and carries a hitbox", async () => {
  const { build, pose, published, root } = await project(`${RETARGET}
clips:
  Walk: { loop: true }
  Other: { from: Walk, mirror: true }
  InPlace: { from: Walk, rootMotion: { from: hips } }
attacks:
  Swing: { clip: Walk, windows: [{ startup: 9 }, { active: 2 }], hitboxes: { fist: { bone: hand.L, radius: 0.1 } } }`);
  expect((await build()).status).toBe(0);
  expect(published().data.clips.Walk.frames).toBe(60);
  const [own, mirrored] = [await pose("Walk", 9), await pose("Other", 9)];
  expect(
    mirrored
      .place("hand.R")
      .multiply(new Vector3(-1, 1, 1))
      .distanceTo(own.place("hand.L")),
  ).toBeLessThan(0.002);
  expect((await pose("Walk", 60)).place("hips").z).toBeCloseTo(STRIDE, 2);
  expect((await pose("InPlace", 60)).place("hips").z).toBeCloseTo(0, 2);
  const library = await openLibrary(async (path: string) => readFileSync(join(root, "out", path)));
  const [fist] = (await library.loadFrameData("hero")).hitboxesAt("Swing", 10);
  expect(new Vector3(...fist.from).distanceTo(own.place("hand.L"))).toBeLessThan(0.002);
});

test("inspect shows the map and each clip's errors", async () => {
  const { root } = await project(RETARGET);
  const { stdout } = await clipwright(root, ["inspect", "hero"], NO_BLENDER);
  expect(stdout).toMatch(/^forearm\.L +LeftForeArm *$/m);
  expect(stdout).toMatch(/^Walk +\d\.\d° +\d\.\d° +[\d.]+ mm$/m);
});

test("the character's own clip wins, then the first library's, and a rebuild equals a clean build", async () => {
  const both = "sources: [{ file: ../../moves.glb, retarget: true }, { file: ../../more.glb, retarget: true }]";
  const { build, pose, root } = await project(both, { "more.glb": glbOf(actor, { Nod: nod(actor, 0.9) }) });
  expect((await build()).findings("hero", "action-left-out")).toMatchObject([{ file: "more.glb" }]);
  expect((await pose("Nod", 2)).nodded).toBeCloseTo(0.5);
  writeFiles(root, { "moves.glb": await glbOf(actor, { Walk: walk(actor), Nod: nod(actor, 0.3) }) });
  await build();
  expect((await pose("Nod", 2)).nodded).toBeCloseTo(0.3);
  writeFiles(root, { "characters/hero/hero.glb": await glbOf(dwarf, { Nod: nod(dwarf, 0.1) }) });
  await build();
  expect((await pose("Nod", 2)).nodded).toBeCloseTo(0.1);
  rmSync(join(root, ".clipwright"), { recursive: true });
  await build("--out", "clean");
  expect(snapshot(join(root, "out"))).toEqual(snapshot(join(root, "clean")));
});

describe("without retarget, a library", () => {
  test("of the same skeleton under a namespace is copied, from the character's folder", async () => {
    const twin = puppet({ ...DWARF, names: DWARF.names?.replace(/[^,]+/g, "rig:$&") });
    const { build, pose } = await project("", { "characters/hero/more.glb": glbOf(twin, { Nod: nod(twin) }) });
    expect((await build()).findings().map(({ code }) => code)).toEqual(["no-mesh"]);
    expect((await pose("Nod", 2)).nodded).toBeCloseTo(0.5, 2);
  });

  test.each([
    ["rig-differs", { ...DWARF, leg: 0.9, droop: 0, rolled: false }, ["Nod"]],
    ["other-skeleton", MIXAMO, []],
  ])("of another build gives %s", async (code, kind, clips) => {
    const other = puppet(kind);
    const { build, published } = await project("sources: [../../moves.glb]", {
      "moves.glb": glbOf(other, { Nod: nod(other) }),
    });
    expect((await build()).findings("hero", code)).toMatchObject([{ fix: expect.stringContaining("retarget: true") }]);
    expect(Object.keys(published().data.clips)).toEqual(clips);
  });
});

describe("a cut", () => {
  test("starts at home, turns, and is closed if it loops", async () => {
    const { build, pose, published } = await project(`${RETARGET}
clips:
  Step: { action: Walk, range: [20, 52], loop: true }
  Raw: { action: Walk, range: [20, 52] }
  Aside: { action: Walk, range: [20, 50], turn: 90 }`);
    expect((await build()).findings("hero", "loop-seam")).toEqual([]);
    expect(Object.keys(published().data.clips)).toEqual(["Aside", "Nod", "Raw", "Step"]);
    const gapOf = async (clip: string) => {
      const ends = [await pose(clip, 0), await pose(clip, 32)].map(({ place }) => place("hand.L").sub(place("hips")));
      return ends[0].distanceTo(ends[1]);
    };
    expect(await gapOf("Raw")).toBeGreaterThan(0.02);
    expect(await gapOf("Step")).toBeLessThan(0.002);
    expect((await pose("Step", 0)).place("hips").setY(0).length()).toBeLessThan(0.02);
    expect((await pose("Step", 32)).place("hips").z).toBeCloseTo(((32 / 30) * STRIDE) / 2, 1);
    expect(
      (await pose("Aside", 30))
        .place("hips")
        .setY(0)
        .distanceTo(new Vector3(STRIDE / 2, 0, 0)),
    ).toBeLessThan(0.02);
  });

  test.each([
    ["{ action: Walk, range: [20, 90] }", "Keep it within frames 0 to 60."],
    ["{ file: ../../moves.glb, range: [1, 2] }", "Name its take with action."],
    ["{ action: Wlak }", 'Did you mean "Walk"?'],
  ])("%s is refused with its line", async (cut, fix) => {
    const { build } = await project(`${RETARGET}clips:\n  Step: ${cut}`);
    expect((await build()).findings()).toMatchObject([{ severity: "error", line: 3, fix }]);
  });
});

test("a skeleton that is no humanoid is mapped by its names with a warning, until bones is given", async () => {
  const odd = puppet(DWARF);
  odd.parts.get("hand0")?.position.multiplyScalar(8);
  const { build, settle } = await project(RETARGET, { "moves.glb": glbOf(odd, { Nod: nod(odd) }) });
  expect((await build()).findings("hero", "retarget-doubt")).toHaveLength(1);
  settle("sources: [{ file: ../../moves.glb, retarget: true, bones: {} }]");
  expect((await build()).findings("hero", "retarget-doubt")).toEqual([]);
});

test("a skeleton that is not recognised gives a line that works once it is filled in", async () => {
  // With one arm much longer than the other, the two are not alike.
  const odd = puppet();
  odd.parts.get("hand0")?.position.multiplyScalar(2);
  const { build, settle, pose } = await project(RETARGET, { "moves.glb": glbOf(odd, { Nod: nod(odd) }) });
  const [{ code, fix }] = (await build()).findings();
  expect(code).toBe("no-bone-map");
  const { bones } = parse(/bones: \{.*?\}/.exec(fix)?.[0] ?? "");
  for (const [part, { name }] of dwarf.parts) if (name in bones) bones[name] = odd.parts.get(part)?.name;
  settle(JSON.stringify({ sources: [{ file: "../../moves.glb", retarget: true, bones }] }));
  expect((await build()).status).toBe(0);
  expect((await pose("Nod", 2)).nodded).toBeCloseTo(0.5);

  settle(JSON.stringify({ sources: [{ file: "../../moves.glb", retarget: true, bones: { "hnad.L": null } }] }));
  expect((await build()).findings()).toMatchObject([{ code: "unknown-name", fix: 'Did you mean "hand.L"?' }]);
});

test("a derived clip is checked for its own state", async () => {
  const spin = motionFrom(
    actor,
    [...Array(20).keys()].map((frame) => ({ turns: { spine0: turnAbout(Y, 0.06 * frame) } })),
  );
  const yaml = `${RETARGET}clips: { Idle: { from: Look } }`;
  const { build } = await project(yaml, { "moves.glb": glbOf(actor, { Look: spin }) });
  expect((await build("--spec", "platform-fighter")).findings("hero", "loop-seam")).toMatchObject([{ clip: "Idle" }]);
});
