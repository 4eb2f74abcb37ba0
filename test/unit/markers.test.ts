import { describe, expect, test } from "vitest";
import { bake, mark, windowsText } from "../support/states.js";

describe("pose markers", () => {
  test("open windows that run to the next one, in any order and case", () => {
    const { data, diagnostics } = mark({ " Recovery": 12, startup: 1, "window: charge": 4, ACTIVE: 9, IASA: 25 });
    expect(windowsText(data)).toBe("startup 1-3, charge 4-8, active 9-11, recovery 12-30");
    expect([data.iasa, diagnostics]).toEqual([25, []]);
  });

  test("make events, with the rest of the name as the argument", () => {
    expect(mark({ "event:sound big hit": 5, "event:step": 2 }).data.events).toEqual([
      { name: "step", frame: 2 },
      { name: "sound", frame: 5, argument: "big hit" },
    ]);
  });

  test("on a loop's closing pose are on its first frame, once", () => {
    expect(mark({ "event:step": 6, "event: step": 31 }, 30, 6).data.events).toEqual([{ name: "step", frame: 6 }]);
  });

  test("of the animator's own are passed over", () => {
    expect(mark({ F_12: 12, "fix this": 3 })).toEqual({ data: { windows: [], events: [] }, diagnostics: [] });
  });

  test.each([
    [{ recovry: 4 }, "marker-name", '"recovery"'],
    [{ "evnt:step": 4 }, "marker-name", '"event:step"'],
    [{ active: 31 }, "marker-outside-clip", "frame range"],
    [{ "event:step": 0 }, "marker-outside-clip", "frame range"],
    [{ startup: 4, active: 4 }, "marker-clash", "one of them"],
    [{ iasa: 4, IASA: 9 }, "marker-clash", "one of them"],
  ])("%j gets the warning %s", (markers, code, fix) => {
    expect(mark(markers).diagnostics).toMatchObject([{ code, clip: "Clip", fix: expect.stringContaining(fix) }]);
  });
});

describe("markers beside settings and the spec", () => {
  const Jab = { startup: 1, active: 4, recovery: 6, iasa: 15 };

  test("a marked clip that no state uses is an attack", () => {
    const { states } = bake({ Jab, Jab_Air: Jab, Wave: { "event:hello": 3 } });
    expect(states.Jab).toMatchObject({
      clip: "Jab",
      air: "Jab_Air",
      play: "tail",
      frames: 30,
      actionable: 15,
      iasa: 15,
    });
    expect([states.Jab_Air, states.Wave]).toEqual([undefined, undefined]);
  });

  test("settings that agree with markers are no clash", () => {
    const windows = [{ startup: 3 }, { active: 2 }, { recovery: 12 }];
    expect(bake({ Jab }, { attacks: { Jab: { windows, iasa: 15 } } }).findings).toEqual([]);
  });

  test("settings win, and each clash is reported", () => {
    const { states, findings } = bake(
      { Jab },
      { attacks: { Jab: { windows: [{ startup: 5 }, { active: 9 }], iasa: 12 } } },
    );
    expect([windowsText(states.Jab), states.Jab.iasa]).toEqual(["startup 1-5, active 6-14", 12]);
    expect(findings.map(({ message }) => message)).toEqual([
      expect.stringMatching(/active from 4.*its settings say startup from 1, active from 6/),
      expect.stringMatching(/frame 15, but its settings say 12/),
    ]);
  });

  test("the spec's timing wins over markers", () => {
    const { states, findings } = bake({ SpotDodge: { iasa: 20 } });
    expect(states.SpotDodge.actionable).toBe(29);
    expect(findings).toMatchObject([{ code: "marker-clash", message: expect.stringContaining("the spec says 29") }]);
  });

  test("intangibility ends with the first active window at the ledge, and the last on the floor", () => {
    const twoHits = { startup: 1, active: 10, "window:gap": 12, Active: 15, recovery: 18 };
    const { LedgeAttack, GetupAttack } = bake({ LedgeAttack: twoHits, GetupAttack: twoHits }).states;
    const ends = [LedgeAttack, GetupAttack].map(({ windows }) => windows?.findLast(({ flags }) => flags)?.last);
    expect(ends).toEqual([11, 17]);
  });

  test("a window may play more of the clip than its own length", () => {
    const { states } = bake(["Jab"], { attacks: { Jab: { windows: [{ startup: 3, clipFrames: 6 }, { active: 2 }] } } });
    expect(states.Jab.windows).toEqual([
      { name: "startup", first: 1, last: 3, clipFirst: 1, clipLast: 6 },
      { name: "active", first: 4, last: 5, clipFirst: 7, clipLast: 8 },
    ]);
  });
});
