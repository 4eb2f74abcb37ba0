import { cpSync, readFileSync, statSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { beforeAll, expect, test } from "vitest";
import { bakingProject, EVENTS, SETTINGS } from "../support/baking-project.js";
import { REPO } from "../support/blender.js";
import { readPublished, run, snapshot, writeFiles } from "../support/cli.js";

const { root, builder, configure, published } = bakingProject();
beforeAll(() => builder.build(root, { out: "standard" }));

async function failures(settings: string, events?: string) {
  configure(settings, events);
  const result = await builder.run(root, { out: "failed" });
  expect(result.events.at(-1)?.event).toBe("failed");
  return result.events.filter((event) => event.event === "diagnostic" && event.severity === "error");
}

test("the generated types refuse a wrong name, and are not written twice", async () => {
  const file = join(root, "game/characters.ts");
  const before = statSync(file).mtimeMs;
  configure();
  await builder.build(root, { out: "standard" });
  expect(statSync(file).mtimeMs).toBe(before);
  expect(readFileSync(file, "utf8")).toContain("states: never;");

  const uses = [
    `["clips"] = "HitBack"`,
    `["events"] = "hit.R"`,
    `["masks"] = "flinch"`,
    `["sockets"] = 'say "grip"\\\\'`,
    `["clips"] = "HitBak"`,
    `["events"] = "Hit"`,
  ].map((use, index) => `export const name${index}: Characters["hero"]${use};`);
  writeFiles(root, {
    "game/main.ts": [`import type { Characters } from "./characters.js";`, ...uses].join("\n"),
    "game/tsconfig.json": JSON.stringify({ compilerOptions: { strict: true, noEmit: true, types: [], lib: ["es5"] } }),
  });
  const { stdout } = await execa("tsc", ["-p", join(root, "game")], { cwd: REPO, preferLocal: true, reject: false });
  expect(stdout.match(/\w+\.ts\(\d+/g)).toEqual(["main.ts(6", "main.ts(7"]);
});

test("changed options need no Blender, and give the bytes of a clean build", async () => {
  const changed = SETTINGS.replace("frame: 7", "frame: 3")
    .replace("{ x: strip, z: extract }", "{ x: extract }")
    .replace("from: Wink, mirror: true", "from: Wink")
    .replace("Hips: { loop: true }", "Hips: { loop: true, footsteps: true }\n  Raise: { additive: first }")
    .replace("clips:", "clips:\n  LeanRight: { from: Lean, mirror: true }");
  configure(changed);
  expect(await builder.build(root, { out: "warm" })).toMatchObject({ jobs: 0, sampled: 0 });
  expect(await builder.build(root, { out: "clean", cacheDir: "empty" })).toMatchObject({ sampled: 9 });
  expect(snapshot(join(root, "warm"))).toEqual(snapshot(join(root, "clean")));
  expect(published("warm").data.clips.Raise.additive?.reference).toEqual({ clip: "Raise", frame: 1 });
});

test("an undeclared event or argument fails the character, with the nearest name", async () => {
  const settings = "clips:\n  Lean:\n    events: [{ name: footsetp, frame: 2 }]";
  expect(await failures(settings, EVENTS.replace(`swing: ["left"`, `swing: ["lefty"`))).toMatchObject([
    { code: "unknown-event", clip: "Lean", line: 3, fix: expect.stringContaining('"footstep"?') },
    { code: "unknown-event", clip: "Raise", blenderFrame: 3, fix: expect.stringContaining('"lefty"?') },
  ]);
});

test.each([
  ["clips: { A: { from: Rasie } }", { code: "unknown-clip", line: 1, fix: 'Did you mean "Raise"?' }],
  ["clips: { A: { from: B }, B: { from: A } }", { code: "clip-cycle" }],
  ["clips: { Lean: { from: Raise } }", { code: "duplicate-clip" }],
  ["clips: { Hit: { additive: { clip: Lean, frame: 12 } } }", { code: "bad-reference", line: 1 }],
  ["sockets: { blade: BladeTpi }", { code: "unknown-name", fix: 'Did you mean "BladeTip"?' }],
  ["masks: { arm: { bones: { forarm.L: 1 } } }", { code: "unknown-name", fix: 'Did you mean "forearm.L"?' }],
  ["limbs: { arm: { from: hand.L, to: chest } }", { code: "broken-limb" }],
])("%s is refused", async (settings, expected) => {
  expect(await failures(settings)).toMatchObject([expected]);
});

test("a derived clip serves a state, a lopsided rig is reported, and verify says what it leaves out", async () => {
  const project = join(root, "other");
  writeFiles(project, {
    "pipeline.config.ts": `export default { spec: { name: "own", values: { grabBone: { type: "bone" } }, states: { Shove: { play: "free" } } } };`,
    "characters/odd/character.yaml": "values: { grabBone: arm.R }\nclips: { shove: { from: Push, mirror: true } }",
  });
  cpSync(join(root, "lopsided.blend"), join(project, "characters/odd/odd.blend"));
  expect((await builder.build(project)).events).toContainEqual(
    expect.objectContaining({ code: "asymmetric-rig", message: expect.stringContaining("50 mm") }),
  );
  const { states, sockets, joints } = readPublished(join(project, "out"), "odd").data;
  expect(states.Shove.clip).toBe("Shove");
  expect(joints.find(({ node }) => node === sockets?.grabBone.node)?.name).toBe("arm.R");

  const verified = await run(project, ["verify"]);
  expect(verified.status).toBe(0);
  expect(verified.of("verified")[0].clips).toMatchObject([{ clip: "Push" }]);
  expect(verified.findings("odd", "not-verified")).toMatchObject([{ severity: "note" }]);
});
