import { describe, expect, test } from "vitest";
import { fixedFrameData } from "../../src/checks/frame-data/windows.js";
import { defineSpec, platformFighter } from "../../src/config/config-api.js";
import { bake, stateTable, windowsText } from "../support/states.js";

describe("fallbacks", () => {
  test("are followed through chains, to the nearest clip", () => {
    expect(bake(["Jump"]).states.ShortHopBackward).toMatchObject({
      clip: "Jump",
      fallback: true,
      fallbackTo: "FullHop",
    });
    expect(bake(["Jump", "Jump_Backward", "Jump_Short"]).states.ShortHopBackward.clip).toBe("Jump_Short");
  });

  test("give way to an own clip", () => {
    expect(bake(["Idle", "Respawn"]).states.Respawn).toEqual({ clip: "Respawn", play: "free" });
  });

  test("follow a clip that settings give, and bring its aerial version", () => {
    const { states } = bake(["Jump", "Hop", "Hop_Air"], { states: { ShortHop: { clip: "Hop" } } });
    expect(states.ShortHop).toMatchObject({ clip: "Hop", fallback: undefined });
    expect(states.ShortHopBackward).toMatchObject({ clip: "Hop", air: "Hop_Air", fallback: true });
  });

  test("borrow only the clip", () => {
    const { states } = bake({ SpotDodge: { iasa: 29 } }, { states: { AirDodge: { fallback: "SpotDodge" } } });
    expect(states.AirDodge).toMatchObject({ clip: "SpotDodge", frames: 38, actionable: 39, next: [{ state: "Fall" }] });
  });

  test("can be turned off", () => {
    const { states } = bake(["Idle"], { states: { Respawn: { fallback: null } } });
    expect(states.Respawn).toMatchObject({ clip: null, missing: true });
  });

  test("may name states as loosely as actions do", () => {
    const { states } = bake(["Jump"], { states: { double_jump: { fallback: "jump", next: ["fall start"] } } });
    expect(states.DoubleJump).toMatchObject({ fallbackTo: "FullHop", next: [{ state: "FallStart" }] });
  });

  test.each([
    [{ FullHop: { fallback: "ShortHopBackward" } }, "FullHop → ShortHopBackward → ShortHop → FullHop"],
    [{ Idle: { fallback: "Idle" } }, "Idle → Idle"],
  ])("in a cycle are one issue: %j", (states, cycle) => {
    const path = ["states", Object.keys(states)[0], "fallback"];
    expect(stateTable({ states }).issues).toMatchObject([{ path, message: expect.stringContaining(cycle) }]);
  });

  test("do not hide a clip that settings name and the character lacks", () => {
    const { findings } = bake(["Jump", "Hop"], { states: { ShortHop: { clip: "Hopp" } } });
    expect(findings).toMatchObject([{ severity: "error", code: "unknown-clip", fix: 'Did you mean "Hop"?' }]);
  });
});

test("missing states keep their timing and make one warning, and Dead is not among them", () => {
  const { states, diagnostics } = bake(["Idle"]);
  expect(states.SpotDodge).toMatchObject({ clip: null, missing: true, frames: 28, actionable: 29 });
  expect(states.Dead).toMatchObject({ clip: null, missing: undefined, play: "none" });
  expect(diagnostics).toMatchObject([{ severity: "warning", message: expect.stringMatching(/^2 of 115 states/) }]);
});

describe("a character's values", () => {
  test("wall cling lengthens WallJumpSquat", () => {
    const squat = (wallCling: boolean) => bake([], { values: { wallCling } }).states.WallJumpSquat;
    expect([squat(false), squat(true)]).toMatchObject([
      { frames: 5, actionable: 6 },
      { frames: 60, actionable: 61 },
    ]);
  });

  test("give Dash its length, which is otherwise its clip's", () => {
    expect(bake(["Dash"], { values: { dashFrames: 11 } }).states.Dash.frames).toBe(11);
    expect(bake(["Dash"]).states.Dash).toMatchObject({ frames: 30, stretch: { to: "frames" }, actionable: undefined });
  });

  test("a tether grab takes its windows from markers, where another grab clashes", () => {
    const clips = { DashGrab: { startup: 1, active: 15, recovery: 21 } };
    const tether = bake(clips, { values: { tetherGrab: true } });
    expect(windowsText(tether.states.DashGrab)).toBe("startup 1-14, active 15-20, recovery 21-30");
    expect(tether).toMatchObject({ states: { DashGrab: { actionable: 31 } }, findings: [] });
    expect(bake(clips)).toMatchObject({ states: { DashGrab: { frames: 38 } }, findings: [{ code: "marker-clash" }] });
  });

  test("Grab's hold and release follow a tether grab's own windows", () => {
    const attacks = { Grab: { windows: [{ startup: 12 }, { active: 8 }, { recovery: 30 }] } };
    const { Grab } = bake([], { values: { tetherGrab: true }, attacks }).states;
    expect(windowsText(Grab)).toMatch(/recovery 21-50, hold 51-110 conditional, release 111-142 conditional$/);
    expect(Grab.actionable).toBe(51);
  });
});

describe("defineSpec", () => {
  test("adds, changes and removes states, and leaves its base alone", () => {
    const before = structuredClone(platformFighter);
    const spec = defineSpec({
      extends: platformFighter,
      states: { Taunt: { fallback: "Idle" }, JumpSquat: { frames: 3 }, ShortHop: null, WaveLand: null },
    });
    const { states } = bake(["Idle", "Jump"], { spec });
    expect(states.Taunt).toMatchObject({ clip: "Idle", play: "free" });
    expect(states.JumpSquat).toMatchObject({ play: "exact", frames: 3, next: [{ state: "FullHop" }] });
    expect([states.ShortHop, states.AirDodge.onLanding]).toEqual([undefined, undefined]);
    expect(platformFighter).toEqual(before);
  });

  test("an own spec knows nothing of fighters", () => {
    const spec = defineSpec({
      name: "shooter",
      states: {
        Reload: { play: "exact", windows: [{ eject: 4 }, { insert: 6 }] },
        Aim: { play: "loop", fallback: "Reload" },
      },
    });
    const { states, diagnostics } = bake(["Reload"], { spec });
    expect(Object.keys(states)).toEqual(["Reload", "Aim"]);
    expect(windowsText(states.Reload)).toBe("eject 1-4, insert 5-10");
    expect(diagnostics).toEqual([]);
  });
});

test("a flag that the spec itself puts on its windows is no change to them", () => {
  const windows = [{ startup: 2 }, { active: 2 }];
  const flagUntil = { flag: "armoured", window: "startup", which: "last" } as const;
  const spec = defineSpec({ name: "own", states: { Slam: { play: "tail", windows, flagUntil } } });
  const findings = (states: object) => {
    const [state] = stateTable({ spec, states }).table.values();
    const data = bake(["Slam"], { spec, states }).states.Slam;
    return [...fixedFrameData.run({ state, data, clip: { frames: 30, events: [], errorMm: 0 } })];
  };
  expect(findings({})).toEqual([]);
  expect(findings({ Slam: { windows: [{ startup: 3 }, { active: 2 }] } })).toMatchObject([{ measured: 3, allowed: 2 }]);
});
