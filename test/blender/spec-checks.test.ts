import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { FRAME_DATA_CHECKS } from "../../src/checks/registry/all-checks.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { type Run, run, writeFiles } from "../support/cli.js";
import { BRAWLER_VALUES, checkFindings, copyBrawler, FRAMES_LATER } from "../support/faults.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const attack = (startup: number, active: number, recovery: number, iasa?: number) => ({
  windows: [{ startup }, { active }, { recovery }],
  iasa,
});
const without = (...names: string[]) =>
  Object.fromEntries(Object.entries(BRAWLER_VALUES).filter(([name]) => !names.includes(name)));

const TIMED =
  "CrouchStart WalkStop SpotDodge ThrownCubed Land GetupAttack Jab NeutralAir DashGrab LedgeAttack RunStop".split(" ");
const SPANISH = { hips: "cadera", chest: "pecho", "foot.L": "pie1", "foot.R": "pie2", "hand.L": "a", "hand.R": "b" };
const renamed = {
  clips: ["Idle", "Walk"],
  edits: [
    `move("Walk", "foot_ik.R", "x", {16: 0, 22: -0.05, 33: -0.05, 39: 0})`,
    `rename_bones(${JSON.stringify(SPANISH)})`,
  ],
};

describe("a platform fighter", () => {
  let result: Run;
  const found = (id: string, code: string) => checkFindings(result, id).filter((finding) => finding.code === code);

  beforeAll(async () => {
    writeFiles(root, { "pipeline.config.ts": `export default { spec: "platform-fighter" };` });
    await copyBrawler(root, {
      faulty: {
        clips: TIMED,
        edits: [
          `set_length("CrouchStart", 9); add_key("WalkStop", "head", 14); set_length("SpotDodge", 27)`,
          `add_key("ThrownCubed", "head", 2); set_length("Land", 31)`,
          `rig().rotation_euler.z = math.pi`,
        ],
        settings: {
          values: without("grabBone"),
          attacks: {
            Jab: attack(3, 2, 13),
            NeutralAir: attack(5, 13, 14, 18),
            GetupAttack: attack(10, 8, 34),
            DashGrab: attack(7, 2, 29),
            LedgeAttack: attack(23, 5, 28, 50),
          },
        },
      },
      near: {
        clips: TIMED,
        edits: [
          `set_length("CrouchStart", 7); set_length("SpotDodge", 40); set_length("Land", 30)`,
          `rig().rotation_euler.z = math.radians(25)`,
        ],
        settings: {
          attacks: {
            Jab: attack(3, 2, 12),
            NeutralAir: attack(5, 13, 14, 19),
            GetupAttack: attack(15, 8, 29),
            DashGrab: attack(9, 2, 27),
            LedgeAttack: attack(23, 5, 28, 55),
          },
        },
      },
      allowed: {
        clips: ["Idle", "Walk", "FlinchLight", "Fidget1", "WalkTurn", "Jab", "Fall", "Run"],
        edits: [
          ...["FlinchLight", "Fidget1"].map(
            (clip) => `hold("${clip}", "Idle"); move("${clip}", "hand.R", "x", {1: 0.3, 2: 0})`,
          ),
          `hold("Jab", "Idle"); move("Jab", "hand.L", "y", {3: 0, 4: 0.4, 5: 0.4, 6: 0})`,
          `mirror("WalkTurn", "Idle")`,
          `end_on("Fall", 32); end_on("Run", 24)`,
          `move("Walk", "root", "y", {1: 0, 41: -0.8})`,
        ],
        settings: { attacks: { Jab: attack(3, 2, 12) } },
      },
      slipping: {
        clips: ["Walk", "Run"],
        edits: [
          // 25 mm on each side of the seam, which the left foot's stance spans.
          `move("Walk", "foot_ik.L", "x", {1: 0.025, 6: 0.05, 14: 0.05, 28: 0, 36: 0, 41: 0.025})`,
          `move("Run", "foot_ik.R", "y", {6: 0, 11: 0, 14: -0.06, 17: -0.06, 23: 0})`,
        ],
      },
      lacking: {
        clips: ["RunTurn", "TechWall", "LedgeRoll", "Fall"],
        settings: { values: without("grabHand", "ecb") },
      },
      unnamed: renamed,
      named: { ...renamed, settings: { body: { leftFoot: "pie1", rightFoot: "pie2", chest: "pecho" } } },
    });
    result = await run(root, ["check"]);
  });

  // biome-ignore format: a table
  const TIMING = [
    { what: "an exact clip too long", code: "clip-length", clip: "CrouchStart", frame: 7, measured: 9, allowed: 6 },
    { what: "a stray key", code: "clip-length", clip: "WalkStop", frame: 7, measured: 14, allowed: 6, bone: "head" },
    { what: "a tail clip too short", code: "clip-length", clip: "SpotDodge", frame: 27, measured: 27, allowed: 28 },
    { what: "a pose with two frames", code: "clip-length", clip: "ThrownCubed", frame: 2, measured: 2, allowed: 1, bone: "head" },
    { what: "a long landing", code: "usual-length", clip: "Land", frame: undefined, measured: 31, allowed: 30, severity: "note" },
    { what: "a quick startup", code: "usual-length", clip: "GetupAttack", frame: 1, measured: 10, allowed: 15, severity: "note" },
    { what: "a recovery past the end", code: "window-past-clip", clip: "Jab", frame: 17, measured: 18, allowed: 17 },
    { what: "an IASA in the hit", code: "window-overlap", clip: "NeutralAir", frame: 18, measured: 18, allowed: 19 },
    { what: "a grab's own windows", code: "fixed-frame-data", clip: "DashGrab", frame: 1, measured: 7, allowed: 9 },
    { what: "a ledge attack's own IASA", code: "fixed-frame-data", clip: "LedgeAttack", frame: 50, measured: 50, allowed: 55 },
  ];

  test.each(TIMING)("$code finds $what", ({ what: _, frame, ...expected }) => {
    const findings = found("faulty", expected.code).filter(({ clip }) => clip === expected.clip);
    expect(findings).toMatchObject([{ severity: "warning", ...expected }]);
    expect([findings[0].frame, findings[0].blenderFrame]).toEqual([frame, frame && frame + FRAMES_LATER]);
  });

  test.each(FRAME_DATA_CHECKS)("$code finds nothing else, and no near miss", ({ code }) => {
    const clips = TIMING.filter((fault) => fault.code === code).map(({ clip }) => clip);
    expect(clips).not.toEqual([]);
    expect(
      found("faulty", code)
        .map(({ clip }) => clip)
        .sort(),
    ).toEqual(clips.sort());
    expect(found("near", code)).toEqual([]);
  });

  test("must face −Y, within 30°", () => {
    expect(found("faulty", "facing")).toMatchObject([{ bone: "foot.L", measured: 180, allowed: 30 }]);
    expect(found("near", "facing")).toEqual([]);
  });

  test("must name its grab bone", () => {
    expect(found("faulty", "required-bone")).toMatchObject([{ message: expect.stringContaining("grabBone") }]);
    expect(found("near", "required-bone")).toEqual([]);
  });

  test("may snap into a hit or a reaction, start mirrored, leave loops open and walk away, but not snap in a fidget", () => {
    expect(checkFindings(result, "allowed")).toMatchObject([
      { code: "pop", clip: "Fidget1", frame: 2, bone: "hand.R", measured: 300 },
    ]);
  });

  test("has a slide measured across the loop's seam, and along the run", () => {
    expect(found("slipping", "foot-slide")).toMatchObject([
      { clip: "Run", frame: 14, bone: "foot.R", measured: expect.closeTo(60, 0) },
      { clip: "Walk", frame: 6, bone: "foot.L", measured: expect.closeTo(50, 0) },
    ]);
  });

  test.each([
    ["lacking", /^turn-direction could not run on RunTurn, because values.grabHand is not set/],
    ["lacking", /^contact could not run on TechWall, because values.ecb is not set/],
    ["lacking", /^shared-opening could not run on LedgeRoll, because LedgeStand has no clip/],
    ["unnamed", /facing.*foot-slide could not run on Walk, because no bone was recognised as the leftFoot/],
    ["unnamed", /^faces-forward could not run on Idle, because no bone was recognised as the chest/],
  ])("is told of a check that cannot run: %s, %s", (id, message) => {
    expect(found(id, "check-skipped").map((finding) => finding.message)).toContainEqual(expect.stringMatching(message));
  });

  test("has those checks run once body: names its parts", () => {
    expect(found("unnamed", "foot-slide")).toEqual([]);
    expect(found("named", "foot-slide")).toMatchObject([{ clip: "Walk", frame: 22, bone: "pie2" }]);
    expect(found("named", "check-skipped").filter(({ severity }) => severity === "warning")).toEqual([]);
  });
});

test("another game's spec has its own bones, rules and thresholds", async () => {
  const project = join(root, "other");
  const spec = {
    name: "stealth",
    fps: 60,
    bones: ["head", "holster"],
    thresholds: { "stays-near": 0.05, "loop-seam": 0.1 },
    states: {
      Wait: { play: "loop", clip: "Idle" },
      Peek: { play: "free", clip: "Fidget1", next: ["Wait"], rules: { from: ["Wait"], staysNear: "Wait" } },
      Listen: { play: "free", clip: "Fidget2", rules: { staysNear: "Wait", usualFrames: [30, 60] } },
    },
  };
  writeFiles(project, { "pipeline.config.ts": `export default ${JSON.stringify({ spec })};` });
  await copyBrawler(project, {
    spy: {
      clips: ["Idle", "Fidget1", "Fidget2"],
      edits: [
        `hold("Fidget1", "Idle"); move("Fidget1", "head", "x", {1: 0, 30: 0.1, 64: 0})`,
        `hold("Fidget2", "Idle"); move("Fidget2", "head", "x", {1: 0, 30: 0.07, 92: 0})`,
        `move("Idle", "hand.L", "x", {31: 0, 61: 0.1})`,
      ],
      settings: { values: {} },
    },
  });
  const findings = checkFindings(await run(project, ["check"]), "spy");
  expect(findings.sort((a, b) => a.code.localeCompare(b.code))).toMatchObject([
    { code: "required-bone", bone: "holster" },
    { code: "stays-near", clip: "Fidget1", frame: 30, bone: "head", measured: 100, allowed: 75 },
    { code: "usual-length", clip: "Fidget2", measured: 92, allowed: 60 },
  ]);
});
