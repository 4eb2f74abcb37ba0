import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { MOTION_CHECKS } from "../../src/checks/registry/all-checks.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { type Run, run, writeFiles } from "../support/cli.js";
import { BRAWLER_VALUES, type Copy, checkFindings, copyBrawler, FRAMES_LATER } from "../support/faults.js";

interface Fault {
  what: string;
  code: string;
  clip: string;
  /** Python, in which `clip` and `size` are set. */
  plant: string;
  /** A size that must be found, and one that must not. Metres or degrees. The brawler is 1.5 m tall. */
  sizes: [fault: number, nearMiss: number];
  frame: number;
  /** Left out where the whole body moves alike. */
  bone?: string;
  /** In mm or degrees. */
  measured: number;
  /** How much the clip's own motion may add. */
  within?: number;
}

// biome-ignore format: a table
const FAULTS: Fault[] = [
  { what: "a closed loop's last key moved", code: "loop-seam", clip: "Run", sizes: [0.06, 0.018],
    plant: `move(clip, "hand.L", "x", {13: 0, 25: size})`, frame: 25, bone: "hand.L", measured: 60 },
  { what: "a quiet loop's last key moved", code: "loop-seam", clip: "Shield", sizes: [0.04, 0.018],
    plant: `move(clip, "hand.L", "x", {25: 0, 49: size})`, frame: 49, bone: "hand.L", measured: 40 },
  { what: "an open loop that does not come back", code: "loop-seam", clip: "Fall", sizes: [0.06, 0.018],
    plant: `move(clip, "hand.R", "x", {17: 0, 32: size}); end_on(clip, 32)`, frame: 32, bone: "hand.R", measured: 60, within: 2 },
  { what: "a loop whose whole body drifts", code: "loop-seam", clip: "Crouch", sizes: [0.06, 0.018],
    plant: `move(clip, "pivot", "z", {31: 0, 61: size})`, frame: 61, measured: 60 },
  { what: "a bad seam after a lead-in", code: "loop-seam", clip: "ParryFall", sizes: [0.06, 0.018],
    plant: `move(clip, "hand.L", "x", {21: 0, 36: size})`, frame: 36, bone: "hand.L", measured: 60 },
  // The arc leaves and arrives at 4 × 200 mm × 59 / 60² a frame.
  { what: "a hand that bounces off the seam", code: "loop-velocity", clip: "Idle", sizes: [0.2, 0.05],
    plant: `move(clip, "hand.L", "x", lambda at: 4 * size * (at - 1) * (61 - at) / 3600)`, frame: 1, bone: "hand.L", measured: 26.2, within: 1 },
  { what: "a first key moved", code: "start-pose", clip: "DashStop", sizes: [0.08, 0.03],
    plant: `move(clip, "hand.R", "x", {2: size, 12: 0})`, frame: 1, bone: "hand.R", measured: 80, within: 3 },
  { what: "a pummel off Grab's frame 73", code: "start-pose", clip: "Pummel", sizes: [0.08, 0.03],
    plant: `move(clip, "hand.L", "x", {2: size, 10: 0})`, frame: 1, bone: "hand.L", measured: 80, within: 3 },
  { what: "a last key moved", code: "end-pose", clip: "WaveLand", sizes: [0.06, 0.03],
    plant: `move(clip, "hand.R", "x", {9: 0, 19: size})`, frame: 20, bone: "hand.R", measured: 60, within: 3 },
  { what: "an end off Grabbed's frame 40", code: "end-pose", clip: "GrabbedHurt", sizes: [0.06, 0.03],
    plant: `move(clip, "hand.R", "x", {9: 0, 19: size})`, frame: 20, bone: "hand.R", measured: 60, within: 3 },
  { what: "an opening changed in one of two clips", code: "shared-opening", clip: "LedgeRoll", sizes: [0.041, 0.006],
    plant: `move(clip, "hand.L", "x", {4: 0, 9: size, 15: 0, 22: 0.1, 30: 0})`, frame: 9, bone: "hand.L", measured: 41 },
  { what: "a key out of line for one frame", code: "pop", clip: "Fidget2", sizes: [0.1, 0.04],
    plant: `move(clip, "hand.L", "x", {43: 0, 44: size, 45: 0})`, frame: 44, bone: "hand.L", measured: 100, within: 3 },
  { what: "a jump that stays", code: "pop", clip: "Fidget1", sizes: [0.1, 0.04],
    plant: `hold(clip, "Idle"); move(clip, "hand.R", "x", {19: 0, 20: size, 30: size, 64: 0})`, frame: 20, bone: "hand.R", measured: 100 },
  { what: "a pop late in a state that may snap at first", code: "pop", clip: "FlinchHeavy", sizes: [0.1, 0.04],
    plant: `hold(clip, "Idle"); move(clip, "hand.R", "x", {1: 0.3, 2: 0, 19: 0, 20: size, 21: 0})`, frame: 20, bone: "hand.R", measured: 100 },
  { what: "a turn that starts forward", code: "starts-backward", clip: "PivotGrab", sizes: [170, 60],
    plant: `square(clip); turn(clip, "root", "z", {1: size - 180, 12: 0})`, frame: 1, bone: "hips", measured: 170 },
  { what: "a roll that ends turned away", code: "faces-forward", clip: "GetupRollForward", sizes: [120, 60],
    plant: `square(clip); turn(clip, "root", "z", {12: 0, 36: size})`, frame: 36, bone: "hips", measured: 120 },
  { what: "a turn the wrong way", code: "turn-direction", clip: "RunTurn", sizes: [180, -180],
    plant: `square(clip); turn(clip, "root", "z", {1: size, 11: size / 2, 20: 0})`, frame: 11, bone: "chest", measured: 180 },
  { what: "a roll that travels", code: "in-place", clip: "RollBackward", sizes: [0.8, 0.4],
    plant: `square(clip); move(clip, "pivot", "y", {1: 0, 16: size, 32: 0})`, frame: 16, bone: "hips", measured: 800 },
  { what: "a climb that ends past the origin", code: "ends-on-origin", clip: "LedgeJumpStart", sizes: [0.3, 0.13],
    plant: `square(clip); move(clip, "root", "y", {1: 0, 14: -size})`, frame: 14, bone: "foot.L", measured: 300 },
  { what: "a hang above the ledge", code: "hangs-below", clip: "LedgeHang", sizes: [0.1, 0.02],
    plant: `place(clip, "chest", "z", 31, size, 30)`, frame: 31, bone: "chest", measured: 100 },
  { what: "a tech that falls", code: "does-not-fall", clip: "TechWall", sizes: [0.3, 0.13],
    plant: `hold(clip, "Fall"); move(clip, "pivot", "z", {1: 0, 13: -size, 26: 0})`, frame: 13, bone: "hips", measured: 300 },
  { what: "a pose through the wall", code: "contact", clip: "WallJumpSquat", sizes: [0.2, 0.1],
    plant: `square(clip); move(clip, "pivot", "y", {1: -0.3 - size - extent(clip, "y")[0]})`, frame: 1, bone: "foot.L", measured: 200 },
  { what: "a pose short of the ceiling", code: "contact", clip: "TechCeiling", sizes: [0.2, 0.1],
    plant: `square(clip); move(clip, "pivot", "z", {1: 1.5 - size - 1.53})`, frame: 1, bone: "head", measured: 200 },
  // Out and back on each side, so that the centre stays.
  { what: "a tumble that wanders", code: "stays-centred", clip: "Tumble", sizes: [0.25, 0.1],
    plant: `square(clip); move(clip, "pivot", "y", {1: 0, 7: size, 13: 0, 25: -size / 2, 37: 0})`, frame: 7, bone: "hips", measured: 250 },
  { what: "a body face down", code: "face-up", clip: "Knockdown", sizes: [180, 45],
    plant: `square(clip); turn(clip, "pivot", "x", {1: -90, 36: size - 90, 71: -90})`, frame: 36, bone: "chest", measured: 180 },
  { what: "a squat that sinks after frame 1", code: "lowest-frame", clip: "JumpSquat", sizes: [0.04, 0.012],
    plant: `hold(clip, clip); move(clip, "pivot", "z", {1: 0, 3: -size, 4: 0})`, frame: 3, bone: "hips", measured: 40 },
  { what: "a stun that ducks", code: "stays-tall", clip: "ParryStun", sizes: [0.4, 0.25],
    plant: `place(clip, "head", "z", 28, where("Idle", "head", 1).z - size, 20)`, frame: 28, bone: "head", measured: 400 },
  { what: "a landing far from Idle", code: "stays-near", clip: "HitstunLand", sizes: [0.4, 0.25],
    plant: `hold(clip, "Idle"); move(clip, "head", "y", {1: 0, 10: size, 24: 0})`, frame: 10, bone: "head", measured: 400 },
  { what: "a slip that moves the body", code: "mostly-limbs", clip: "LedgeSlip", sizes: [0.25, 0.1],
    plant: `hold(clip, "Tumble"); move(clip, "head", "y", {1: 0, 13: size, 26: 0})`, frame: 13, bone: "head", measured: 250 },
  { what: "a hand out of the cube", code: "fits-volume", clip: "ThrownCubed", sizes: [1.6, 1.38],
    plant: `reach_out(clip, "hand.L", size)`, frame: 1, bone: "hand.L", measured: 1600 },
  { what: "a planted foot that slips", code: "foot-slide", clip: "Walk", sizes: [0.05, 0.025],
    plant: `move(clip, "foot_ik.R", "x", {16: 0, 22: -size, 33: -size, 39: 0})`, frame: 22, bone: "foot.R", measured: 50 },
];

/** What the faults' clips are compared with. */
const OTHERS = ["Dash", "Grab", "Grabbed", "LedgeStand", "RunStop"];
const CLIPS = [...FAULTS.map(({ clip }) => clip), ...OTHERS];
// These edits replace a clip's motion, so it no longer joins its neighbours.
const REPLACED = FAULTS.filter(({ plant }) => /\b(square|hold)\(/.test(plant));

const planted = (which: 0 | 1): string[] =>
  FAULTS.map(({ clip, sizes, plant }) => `clip, size = "${clip}", ${sizes[which]}; ${plant}`);

function scaled(times: number): Copy {
  const box = ({ width, height }: Record<string, number>) => ({ width: width * times, height: height * times });
  const values = { ...BRAWLER_VALUES, ecb: box(BRAWLER_VALUES.ecb), trapVolume: box(BRAWLER_VALUES.trapVolume) };
  return { clips: CLIPS, edits: [...planted(0), `rig().scale *= ${times}`], settings: { values } };
}

const root = temporaryFolder();
let result: Run;
const found = (id: string, { code, clip }: Pick<Fault, "code" | "clip">) =>
  checkFindings(result, id).filter((finding) => finding.code === code && finding.clip === clip);

beforeAll(async () => {
  writeFiles(root, { "pipeline.config.ts": `export default { spec: "platform-fighter" };` });
  await copyBrawler(root, {
    faulty: scaled(1),
    giant: scaled(10),
    tiny: scaled(0.1),
    near: { clips: CLIPS, edits: planted(1) },
  });
  result = await run(root, ["check"]);
});
afterAll(() => removeFolder(root));

test("every check has a fault here", () => {
  expect(new Set(FAULTS.map(({ code }) => code))).toEqual(new Set(MOTION_CHECKS.map(({ code }) => code)));
});

describe.each(FAULTS)("$code: $what", (fault) => {
  const { frame, bone, measured, within = 0.3 } = fault;

  test("is found", () => {
    const findings = found("faulty", fault);
    expect(findings).toMatchObject([
      { severity: "warning", frame, blenderFrame: frame + FRAMES_LATER, bone: bone ?? expect.any(String) },
    ]);
    expect(Math.abs(Number(findings[0].measured) - measured), findings[0].message).toBeLessThanOrEqual(within);
    expect(findings[0].allowed).toBeLessThan(measured);
  });

  test("is let pass when it is small", () => {
    expect(found("near", fault)).toEqual([]);
  });
});

test("a near miss of one check does not set off another", () => {
  const others = checkFindings(result, "near").filter(
    ({ code }) => !/^(check-skipped|start-pose|end-pose)$/.test(code),
  );
  expect(others.filter(({ clip }) => !REPLACED.some((fault) => fault.clip === clip))).toEqual([]);
});

test("a bad seam is one finding, and not a change of speed as well", () => {
  expect(result.findings("faulty", "loop-velocity").map(({ clip }) => clip)).not.toContain("Shield");
  expect(result.findings("faulty", "loop-velocity").map(({ clip }) => clip)).not.toContain("Run");
});

test.each([
  ["giant", 10],
  ["tiny", 0.1],
])("the %s copy has the same findings, %d times the size", (id, times) => {
  const places = (of: string) => checkFindings(result, of).map(({ code, clip, frame }) => `${code} ${clip} ${frame}`);
  expect(places(id)).toEqual(places("faulty"));
  for (const fault of FAULTS) {
    const [[{ measured, unit }], [usual]] = [found(id, fault), found("faulty", fault)];
    expect(Math.abs(Number(measured) / (unit === "mm" ? times : 1) - Number(usual.measured))).toBeLessThan(1);
  }
});
