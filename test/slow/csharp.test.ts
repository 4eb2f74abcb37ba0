import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import type { CharacterData } from "../../src/index.js";
import { csharpIn } from "../../src/output/generated-code/csharp-file.js";
import { identifiersOf } from "../../src/output/generated-code/csharp-names.js";
import { awkwardNames, SAME_SHORT_HASH } from "../support/awkward-names.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { HAS_MONO, runCSharp } from "../support/mono.js";
import { expectedTicks, TIMING_CASES, TIMING_DATA, tick } from "../support/timing-cases.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

type Given = Pick<CharacterData, "id"> & Partial<CharacterData>;

function runWith(characters: Given[], body: string, namespace = "Clipwright"): Promise<string[]> {
  const { part, whole } = csharpIn(namespace);
  const empty = { formatVersion: 1 as const, fps: 60, values: {}, joints: [], clips: {}, states: {} };
  writeFiles(root, {
    "Characters.cs": whole(new Map(characters.map((data) => [data.id, part({ ...empty, ...data })]))),
    "Game.cs": `using System; using System.Linq; using @${namespace.replaceAll(".", ".@")};
      static class Game {
        static void Say(params object[] items) { Console.WriteLine(string.Join(" ", items)); }
        static void Main() {
          System.Threading.Thread.CurrentThread.CurrentCulture = System.Globalization.CultureInfo.InvariantCulture;
          ${body}
        }
      }`,
  });
  return runCSharp(root, ["Game.cs", join(root, "Characters.cs")]);
}

const clip = (frames: number, more = {}) => ({ frames, events: [], errorMm: 0, ...more });

describe.skipIf(!HAS_MONO)("the generated C#", () => {
  test.each(TIMING_CASES)("answers the table of timings for $name", async (row) => {
    // C# has no player, so the game stops counting when a state ends.
    const expected = expectedTicks(row).slice(0, row.state.play === "loop" ? undefined : row.frames);
    const lines = await runWith(
      [TIMING_DATA],
      `StateData state = Characters.Find("dummy").State("${row.name}");
      for (int frame = 1; frame <= ${expected.length}; frame++) {
        var events = new System.Collections.Generic.List<EventData>();
        state.EventsAt(frame, events);
        WindowData window = state.WindowAt(frame);
        Say(state.ClipFrameAt(frame), window == null ? "-" : window.Name, string.Join(" ", events.Select(item => item.Name)));
      }`,
    );
    const answers = lines.map((line) => line.trim().split(" "));
    expect(answers.map(([clipFrame, window, ...events]) => tick(Number(clipFrame), window, events))).toEqual(expected);
  });

  test("gives answers that are written out here", async () => {
    const events = [{ name: "step", frame: 4, argument: "left" }];
    const windows = [
      { name: "startup", first: 1, last: 2, clipFirst: 1, clipLast: 4 },
      { name: "active", first: 3, last: 5, clipFirst: 5, clipLast: 7, flags: ["armor"] },
    ];
    const hero: Given = {
      id: "hero",
      fps: 29.97,
      clips: { Swing: clip(10, { events }), Run: clip(6, { loopStart: 3, events }) },
      states: {
        Hurt: { clip: "Swing", play: "stretch", stretch: { to: "hitstun" } },
        Thrown: { clip: "Swing", air: "Run", play: "stretch", stretch: { to: "hitstun", times: 2, clipShare: 0.5 } },
        Jab: { clip: "Swing", play: "tail", actionable: 7, landingLag: 3, windows, cues: [{ name: "go", frame: 2 }] },
        Gone: { clip: null, play: "none", frames: 9, flags: ["hidden"] },
      },
    };
    const body = `
      var data = Characters.hero.Data;
      StateData hurt = data.State("Hurt"), jab = data.State("Jab"), run = data.State("Run"), gone = data.State("Gone");
      Say(hurt.ClipFrameAt(1, 20), hurt.ClipFrameAt(4, 20), hurt.ClipFrameAt(20, 20), hurt.ClipFrameAt(3, 5));
      Say(data.State("Thrown").ClipFrameAt(5, 10), data.State("Thrown").Clip(true).Name);
      Say(jab.ClipFrameAt(2), jab.ClipFrameAt(4), jab.ClipFrameAt(7), run.ClipFrameAt(6), run.ClipFrameAt(7));
      Say(jab.WindowAt(2).Name, jab.WindowAt(5).Name, jab.WindowAt(6) == null, jab.HasFlag(2, "armor"), jab.HasFlag(3, "armor"));
      Say(jab.IsActionable(6), jab.IsActionable(7), hurt.IsActionable(5) == null, hurt.IsActionable(5, 5), hurt.IsActionable(6, 5));
      Say(data.Fps, jab.Play, jab.LandingLag, jab.Cues[0].Name, gone.Frames, gone.Clip() == null, gone.HasFlag(1, "hidden"));
      foreach (StateData state in new[] { hurt, jab, run })
        for (int frame = 1; frame <= 9; frame++) {
          var found = new System.Collections.Generic.List<EventData>();
          state.EventsAt(frame, found, 20);
          foreach (EventData item in found) Say(state.Name, frame, item.Name, item.Argument);
        }
      try { data.State("Jabb"); } catch (Exception thrown) { Say(thrown.Message, Characters.Find("her") == null); }`;
    expect(await runWith([hero], body, "My.event.System")).toEqual([
      "1 2.5 10 5",
      "2 Run",
      "3 6 9 6 3",
      "startup active True False True",
      "False True True False True",
      "29.97 Tail 3 go 9 True True",
      ...["Hurt 7", "Jab 2", "Run 4", "Run 8"].map((when) => `${when} step left`),
      "hero has no state or clip named Jabb. True",
    ]);
  });

  test.each([1, 2])("has a constant that holds each name, whatever the name (seed %i)", async (seed) => {
    const names = [...awkwardNames(seed, 300), ...SAME_SHORT_HASH];
    const all: Given = {
      id: "all",
      clips: Object.fromEntries(names.map((name) => [name, clip(1, { events: [{ name, frame: 1, argument: name }] })])),
      states: Object.fromEntries(
        names.map((name) => [
          name,
          { clip: name, play: "free", windows: [{ name, first: 1, last: 1, flags: [name] }] },
        ]),
      ),
    };
    const kinds = ["States", "Clips", "Events", "Windows", "Flags"];
    const constants = kinds.flatMap((kind) =>
      [...identifiersOf(names, [kind]).values()].map((identifier) => `Characters.all.${kind}.${identifier}`),
    );
    const body = `
      var ids = Characters.Ids.Select(id => Characters.Find(id).Id);
      foreach (string name in new[] { ${constants.join(",\n")} }.Concat(ids))
        Say(string.Join(",", name.Select(unit => (int)unit)) + ";");`;
    const small = { clips: { A: clip(1) }, states: { A: { clip: "A", play: "free" as const } } };
    const expected = [...kinds.flatMap(() => names), "all", ...names];
    expect(await runWith([all, ...names.map((id) => ({ id, ...small }))], body)).toEqual(
      expected.map((name) => `${name.split("").map((unit) => unit.charCodeAt(0))};`),
    );
  });

  test("compiles with every character that an identifier may hold", async () => {
    const units = Array.from({ length: 0x10000 }, (_, unit) => String.fromCharCode(unit));
    const names = Array.from({ length: 1024 }, (_, index) => units.slice(index * 64, (index + 1) * 64).join(""));
    const clips = Object.fromEntries(names.map((name) => [name, clip(1)]));
    expect(await runWith([{ id: "a", clips }], "Say(Characters.a.Data.Clips.Count);")).toEqual(["1024"]);
  });

  test("compiles with no characters", async () => {
    expect(await runWith([], "Say(Characters.Ids.Count);")).toEqual(["0"]);
  });

  test("holds 100 characters of 120 states, and one of 5,000", async () => {
    const windows = ["startup", "active", "recovery"].map((name, index) => ({
      name,
      first: index + 1,
      last: index + 1,
    }));
    const roster = [5000, ...Array(100).fill(120)].map((count, index): Given => {
      const names = Array.from({ length: count }, (_, move) => `Move${move}`);
      return {
        id: `c${index}`,
        clips: Object.fromEntries(names.map((name) => [name, clip(9, { events: [{ name: "hit", frame: 2 }] })])),
        states: Object.fromEntries(names.map((name) => [name, { clip: name, play: "exact", frames: 9, windows }])),
      };
    });
    const body = `Say(Characters.Ids.Count, Characters.c0.Data.States.Count, Characters.Find("c100").State("Move119").WindowAt(2).Name);`;
    expect(await runWith(roster, body)).toEqual(["101 5000 active"]);
  });
});
