import { expect, test } from "vitest";
import { resolveController } from "../../src/config/controller-settings.js";
import { baked } from "../support/controlled.js";

const withState = (state: string, layer = "") =>
  `{ parameters: { speed: float, go: trigger }, layers: { base: { ${layer} states: { A: ${state} } } } }`;
const blend = (kind: string, by: string, ...motions: string[]) =>
  `{ blend: ${kind}, by: ${by}, motions: [${motions}] }`;

test.each([
  [withState("Wlak"), /A\.clip names the clip "Wlak".*Did you mean "Walk"/],
  [withState("Idle", "mask: uper,"), /mask "uper".*Did you mean "upper"/],
  [withState("Idle", "weight: sped,"), /parameter "sped".*Did you mean "speed"/],
  [withState("Idle", "start: B,"), /start names the state "B"/],
  [withState("Idle", "wholeBody: 1,"), /no effect without a mask/],
  [withState("Idle", "mode: additive,"), /"Idle", which is not additive/],
  [withState("Flinch"), /"Flinch", which is additive/],
  [withState("{ clip: Idle, postures: { Walk: 1 } }"), /"Walk", which is not additive/],
  [withState("{ transitions: [{ to: B }] }"), /transitions\.0\.to names the state "B"/],
  [withState("{ transitions: [{ to: A, when: speed }] }"), /names the float "speed".*bool or trigger/],
  [withState("{ transitions: [{ to: A, when: go > 1 }] }"), /names the trigger "go"/],
  [withState("{ transitions: [{ to: A, when: speed = 1 }] }"), /not a condition/],
  [withState("{ transitions: [{ to: A, when: speed > fast }] }"), /not a condition/],
  [withState("{ transitions: [{ to: A, seconds: 1, share: 1 }] }"), /both seconds and share/],
  [withState("{ clip: Idle, blend: 1d, by: speed, motions: [{ at: 0 }] }"), /more than one of/],
  [withState("{ blend: 1d }"), /all of blend, by and motions/],
  [withState(blend("1d", "speed", "{ at: [0, 1] }")), /at does not fit a 1d blend/],
  [withState(blend("freeformCartesian", "speed", "{ at: [0, 1] }")), /by does not fit/],
  [withState(blend("1d", "speed", "{ at: 1 }", "{ at: 1 }")), /same place/],
  [
    withState(blend("simpleDirectional", "[speed, speed]", "{ at: [0, 1] }", "{ at: [0, 3] }")),
    /same place or direction/,
  ],
  [withState("{ clip: Idle, sync: feet }"), /none of its clips has footfalls/],
  [
    withState("{ sync: feet, blend: 1d, by: speed, motions: [{ at: 0, clip: Run }, { at: 1, clip: Gallop }] }"),
    /Run has 2 and Gallop has 4/,
  ],
  [withState("{ tiers: { hard: Cut } }"), /needs the controller's damageTiers/],
  [withState("Jump", "combos: [{ on: go, chain: [A, A] }],"), /window "recovery", and Jump has none/],
  [withState("Cut", "combos: [{ on: speed, chain: [A] }],"), /names the float "speed"/],
  [
    "{ parameters: { n: { type: int, default: 0.5 } }, layers: { a: { states: { A: Idle } } } }",
    /default does not fit/,
  ],
  ["{}", /has 0 layers/],
])("refuses %s", (yaml, reason) => {
  const { findings } = baked(yaml);
  expect(findings.map(({ severity, code }) => `${severity} ${code}`)).toEqual(["error bad-controller"]);
  expect(`${findings[0].message} ${findings[0].fix}`).toMatch(reason);
});

test("warns of states that only lead to each other", () => {
  const { findings } = baked(`
    parameters: { go: trigger }
    layers:
      base:
        any: [{ to: Down, when: go }]
        combos: [{ on: go, from: [Up], chain: [Cut] }]
        states:
          Idle: Idle
          Down: { transitions: [{ to: Up }] }
          Up: Jump
          Cut: Cut
          Lost: { transitions: [{ to: Stray }] }
          Stray: { transitions: [{ to: Lost }, { to: Idle }] }`);
  expect(findings.map(({ code, message }) => `${code} ${message.split(" ")[0]}`)).toEqual([
    "unreachable-state controller.layers.base.states.Lost",
    "unreachable-state controller.layers.base.states.Stray",
  ]);
});

test("a character changes a shared controller part by part", () => {
  const layer = (clip: string) => ({ states: { A: clip } });
  const shared = {
    biped: { parameters: { speed: "float" as const }, layers: { base: layer("Idle"), arms: layer("Cut") } },
  };
  expect(resolveController("biped", shared).controller).toEqual(shared.biped);
  expect(
    resolveController({ extends: "biped", layers: { base: layer("Run"), face: layer("Jump") } }, shared).controller,
  ).toEqual({
    parameters: { speed: "float" },
    layers: { base: layer("Run"), arms: layer("Cut"), face: layer("Jump") },
  });
  expect(resolveController("bipd", shared).issues).toMatchObject([{ fix: expect.stringContaining('"biped"') }]);
});
