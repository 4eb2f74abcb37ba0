import { describe, expect, test } from "vitest";
import type { CharacterSettings } from "../../src/config/character-settings.js";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.js";
import { nameClips } from "../../src/pipeline/plan/name-clips.js";
import type { SourceClip } from "../../src/pipeline/sources/common/source.js";
import { NO_SPEC } from "../../src/spec/define-spec.js";
import { ClipNames } from "../../src/spec/names.js";
import { stateTable } from "../support/states.js";

const { names } = stateTable({ attacks: { Jab: {} } });

test.each([
  ["Jump", ["FullHop", "full_hop", "jump", "FULL-HOP", "Full Hop", "Ｊｕｍｐ"]],
  ["Jump_Backward", ["FullHopBackward", "JumpBack", "Jump Backward", "jump_backwards", "full hop back"]],
  ["Jump_Short", ["ShortHop", "short-hop", "jump short"]],
  ["Jump_Short_Backward", ["ShortHopBackward", "short hop back", "JumpShortBack"]],
  ["RollForward", ["roll_fwd"]],
  ["Idle", ["AN_Idle", "Armature|Idle", "Rig|idle|BaseLayer", "IronKnightIdle", "AN_iron_knight_idle", "idle-loop"]],
  ["AirDodge", ["air dodge", "AIRDODGE", "A_AirDodge"]],
  ["Grabbed_Air", ["Grabbed_Air", "grabbed air", "AN_GrabbedAir"]],
  ["Jump_Air", ["full_hop_air"]],
  ["Jab", ["jab", "AN_Jab"]],
])("%s is the clip of %j", (clip, actions) => {
  expect(actions.map((action) => names.match(action))).toEqual(actions.map(() => ({ clip, isCopy: false })));
});

test.each(["Idel", "Idle2", "Aland", "Wizard_Idle", "", "|", "constructor"])("%j matches no state", (action) => {
  expect(names.match(action)).toBeUndefined();
});

test("a spec's synonyms and aliases may be written in any case", () => {
  const spec = {
    name: "own",
    synonyms: { Atk: "Attack" },
    states: { AttackUp: { play: "free", aliases: ["Up Tilt"] } },
  };
  const own = stateTable({ spec: spec as never }).names;
  expect(["atk_up", "uptilt"].map((action) => own.match(action)?.clip)).toEqual(["AttackUp", "AttackUp"]);
});

describe("naming a character's actions", () => {
  function name(actions: string[], rules: Partial<CharacterSettings["names"]> = {}, known = names) {
    const diagnostics: Diagnostic[] = [];
    const found = actions.map((name) => ({ name, origin: `action "${name}" in hero.blend` }) as SourceClip);
    const named = nameClips(
      { rename: {}, include: [], exclude: [], prefixes: [], ...rules },
      found,
      known,
      diagnostics,
    );
    return { clips: Object.fromEntries(named.map((clip) => [clip.name, clip.source.name])), diagnostics };
  }

  test("an action that matches no state keeps its name, without a warning", () => {
    expect(name(["victory dance"])).toEqual({ clips: { "victory dance": "victory dance" }, diagnostics: [] });
  });

  test.each([
    ["Idel", "Idle"],
    ["AN_CrouchStrat", "CrouchStart"],
    ["ful_hop", "Jump"],
  ])("%s is a near miss for %s", (action, meant) => {
    const { clips, diagnostics } = name([action]);
    expect(Object.keys(clips)).toEqual([action]);
    expect(diagnostics).toMatchObject([{ code: "near-miss", fix: expect.stringContaining(`"${meant}"`) }]);
  });

  test("a clip that exists is not suggested", () => {
    expect(name(["Idle", "Idle2"]).diagnostics).toEqual([]);
  });

  test.each([
    ["FullHop", "jump"],
    ["Idle", "Idle.001"],
  ])("%s and %s are an error that names both", (first, second) => {
    expect(() => name([first, second])).toThrow(`"${first}" in hero.blend and action "${second}"`);
  });

  test("a space at the end of a name is pointed out", () => {
    expect(name(["wave "]).diagnostics).toMatchObject([{ code: "near-miss", fix: expect.stringContaining('"wave"') }]);
  });

  test("with no spec, settings for one action leave those that are named like it alone", () => {
    const actions = ["Walk", "walk", "walk.001", "AN_Walk", "AN_Run"];
    const known = new ClipNames(NO_SPEC, new Map(), { configured: ["Walk", "Run"], actions });
    expect(name(actions, {}, known).clips).toEqual({
      Walk: "Walk",
      walk: "walk",
      "walk.001": "walk.001",
      AN_Walk: "AN_Walk",
      Run: "AN_Run",
    });
  });

  test.each([[["Hit_L"]], [["Hit_L", "Hit L"]], [["Hit L", "Hit_L"]]])(
    "with settings for %j, each action's own name means that action",
    (configured) => {
      const actions = ["Hit L", "Hit_L"];
      const known = new ClipNames(NO_SPEC, new Map(), { configured, actions });
      expect(name(actions, {}, known).clips).toEqual({ "Hit L": "Hit L", Hit_L: "Hit_L" });
      expect(actions.map((action) => known.resolve(action))).toEqual(actions);
    },
  );

  test("settings in a spelling that fits two actions, and is neither's, are an error", () => {
    const actions = ["Hit L", "Hit_L"];
    const known = new ClipNames(NO_SPEC, new Map(), { configured: ["HitL"], actions });
    expect(() => name(actions, {}, known)).toThrow("HitL is claimed by");
  });

  test("a lone numbered copy is used, with a warning", () => {
    expect(name(["Idle.001"])).toMatchObject({ clips: { Idle: "Idle.001" }, diagnostics: [{ code: "numbered-copy" }] });
  });

  test("rename comes before matching, and an exact rule before a pattern", () => {
    const { clips } = name(["x_walk", "x_old", "Idel"], { rename: { "x_*": "*", x_old: "Run", Idel: "Stand" } });
    expect(clips).toEqual({ Walk: "x_walk", Run: "x_old", Stand: "Idel" });
  });

  test("exclude settles a clash, and wins over include", () => {
    const rules = { include: ["Idle*", "Jump"], exclude: ["*.001"] };
    const { clips, diagnostics } = name(["Idle", "Idle.001", "full_hop", "Walk"], rules);
    expect(clips).toEqual({ Idle: "Idle", Jump: "full_hop" });
    expect(diagnostics).toMatchObject([
      { severity: "note", message: expect.stringContaining('"Idle.001" and "Walk"') },
    ]);
  });
});
