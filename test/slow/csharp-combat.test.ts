import { afterAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, writeFiles } from "../support/cli.js";
import { HAS_MONO, runCSharp } from "../support/mono.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

const CONFIG = `export default {
  csharp: "Characters.cs",
  data: {
    state: { class: ["light", "heavy"], "tags?": "string[]" },
    window: { "armour?": "boolean" },
    hitbox: { damage: "integer", "stun?": "number", launch: { speed: "number", "spin?": { rate: "number" } } },
  },
};`;

const SETTINGS = `
hurtboxes: { body: { bone: root, to: hand, radius: 1 } }
attacks:
  Jab:
    windows: [{ startup: 3, data: { armour: true } }, { active: 2 }, { recovery: 6 }]
    data: { class: light, tags: ['say "hi"', b] }
    hitboxes:
      fist: { bone: hand, radius: 0.5, group: arm, data: { damage: 3, launch: { speed: 1e-7, spin: { rate: 2.5 } } } }
    cancels: [{ during: recovery, into: [Walk], when: hit }]`;

const PROGRAM = `
using System;
using Clipwright;
static class Program {
  static void Main() {
    CombatData jab = Characters.hero.Combat("Jab");
    HitboxData fist = jab.Hitboxes[0];
    int damage = fist.Data.damage;
    double? stun = fist.Data.stun;
    Console.WriteLine(string.Join("|", new object[] { jab.Data.@class, jab.Data.tags[0], jab.Windows[0].armour, jab.Windows[1] == null }));
    Console.WriteLine(string.Join("|", new object[] { fist.Name, fist.First, fist.Last, fist.Group, damage, stun.HasValue }));
    Console.WriteLine(fist.Data.launch.speed == 1e-7 && fist.Data.launch.spin.rate == 2.5);
    Console.WriteLine(string.Join("|", new object[] { jab.Cancels[0].First, jab.Cancels[0].Into[0], jab.Cancels[0].When }));
    Console.WriteLine(Characters.hero.Combat("Walk").Hitboxes.Count + " " + (Characters.hero.Combat("Run") == null));
  }
}`;

test.skipIf(!HAS_MONO)("the generated C# has the game's data as typed fields", async () => {
  await inBlender(
    root,
    'rig, _ = new_character()\nslide(rig, "Jab")\nslide(rig, "Walk")\nsave("characters/hero/hero.blend")',
  );
  writeFiles(root, { "pipeline.config.ts": CONFIG, "characters/hero/character.yaml": SETTINGS, "Program.cs": PROGRAM });
  expect((await run(root)).findings()).toEqual([]);
  expect(await runCSharp(root, ["Characters.cs", "Program.cs"])).toEqual([
    'light|say "hi"|True|True',
    "fist|4|5|arm|3|False",
    "True",
    "6|Walk|hit",
    "0 True",
  ]);
});
