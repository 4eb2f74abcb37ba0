import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, run, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
const project = join(root, "new");
const FIGHTER = 'export default { spec: "platform-fighter" };';
const jab = (startup: number): string =>
  `attacks: { Jab: { windows: [{ startup: ${startup} }, { active: 2 }, { recovery: 4 }], iasa: 8 } }`;

beforeAll(async () => {
  await inBlender(
    root,
    `
    for version, reach in (("old", 0), ("new", 0.25)):
        rig, _ = new_character()
        add_action(rig, "hero_idle", {"arm:location": {1: (0, 0, 0), 4: (0.3, 0, 0), 6: (0.1, 0, 0)}})
        add_action(rig, "full_hop", {"arm:location": {11: (0, 0, 0), 14: (0, 0.3, 0)}})
        add_action(rig, "Jab", {"hand:location": {1: (0, 0, 0), 4: (0, 0, 0.1 + reach), 10: (0, 0, 0)}})
        add_action(rig, "Dance" if version == "old" else "=SUM(1,2)|<b>", {"arm:location": {1: (0, 0, 0), 3: (0, 0, 0.1)}},
                   markers=[("active", 1)] if version == "new" else [])
        save(f"{version}/characters/hero/hero.blend")
    save("old/characters/extra.blend")`,
  );
  writeFiles(root, {
    "old/pipeline.config.ts": FIGHTER,
    "old/characters/hero/character.yaml": jab(3),
    "new/pipeline.config.ts": FIGHTER,
    "new/characters/hero/character.yaml": jab(4),
  });
  for (const version of ["old", "new"]) await run(join(root, version), ["build", "--cache-dir", "../cache"]);
});
afterAll(() => removeFolder(root));

describe("inspect", () => {
  const inspect = (...args: string[]) => clipwright(project, ["inspect", ...args, "--cache-dir", "../cache"]);

  test("gives each character's coverage", async () => {
    // Idle, FullHop, Jab and the marked attack have clips. Respawn and the three other hops borrow theirs.
    expect((await inspect()).stdout).toMatch(/^hero +4 +\d+ +4 +4 +\d+ +6%$/m);
  });

  test("says where each clip came from, and how a loop was closed", async () => {
    const { stdout } = await inspect("hero");
    expect(stdout).toMatch(/^Jump +action "full_hop" in characters\/hero\/hero.blend, frames 11 to 14 +4$/m);
    expect(stdout).toMatch(/^Idle +action "hero_idle" .* open: a closing pose was added +6$/m);
    expect(stdout).toMatch(/^ShortHopBackward +Jump \(fallback to FullHop\)/m);
    expect(stdout).toMatch(/^Missing: AirDodge, Crouch, /m);
  });

  test("draws a state's windows a frame to a cell, with a mark before the actionable frame", async () => {
    const { stdout } = await inspect("hero", "jab");
    expect(stdout).toContain("\n  ░░░░██▒|▒▒▒\n");
    expect(stdout).toMatch(/█ active +5 to 6/);
  });

  test("suggests the character or state that was meant", async () => {
    expect(await inspect("hreo")).toMatchObject({ exitCode: 2, all: expect.stringContaining('Did you mean "hero"?') });
    expect(await inspect("hero", "Idel")).toMatchObject({
      exitCode: 2,
      all: expect.stringContaining('Did you mean "Idle"?'),
    });
  });

  test("exports frame data with names that stay text in a spreadsheet", async () => {
    const rows = (await inspect("--csv")).stdout.split(/\r?\n/);
    expect(rows.filter((row) => row.startsWith("hero,Jab,"))).toEqual([
      "hero,Jab,Jab,own,tail,10,10,8,startup,1,4,4,,4,2,4,,",
      "hero,Jab,Jab,own,tail,10,10,8,active,5,6,2,,4,2,4,,",
      "hero,Jab,Jab,own,tail,10,10,8,recovery,7,10,4,,4,2,4,,",
    ]);
    expect(rows).toContain("hero,AirDodge,,missing,tail,38,,39,active,3,18,16,invulnerable,2,16,20,,");
    expect(rows).toContain(`hero,"'=SUM(1,2)|<b>","'=SUM(1,2)|<b>",own,tail,3,3,4,active,1,3,3,,0,3,0,,`);
  });
});

describe("diff", () => {
  const diff = async (...args: string[]) => (await clipwright(root, ["diff", ...args])).stdout;

  test("finds clips added, removed and moved, changed frame data, and characters that are gone", async () => {
    const [extra, hero] = JSON.parse(await diff("old/out", "new/out", "--format", "json")).characters;
    expect(extra).toMatchObject({ character: "extra", change: "removed", bytes: { new: 0 } });
    expect(hero).toMatchObject({
      change: "changed",
      clipsAdded: ["=SUM(1,2)|<b>"],
      clipsRemoved: ["Dance"],
      clipsMoved: [{ clip: "Jab", bone: "hand", frame: 4, distanceMm: expect.closeTo(250, 0) }],
    });
    expect(hero.frameData).toContainEqual({ path: ["states", "Jab", "frames"], old: 9, new: 10 });
  });

  test("reads as text, and as Markdown in which names stay text", async () => {
    const text = await diff("old/out", "new/out");
    expect(text).toContain("moved    Jab: 250 mm, hand on frame 4");
    expect(text).toContain(
      "states.Jab.windows: startup 1–3, active 4–5, recovery 6–9 → startup 1–4, active 5–6, recovery 7–10",
    );
    expect(await diff("old/out", "new/out", "--format", "markdown")).toContain("| added | =SUM(1,2)\\|\\<b\\> |  |");
  });

  test("takes another profile for a change of size, not of motion", async () => {
    await run(project, ["build", "--cache-dir", "../cache", "--out", "compact", "--profile", "compact"]);
    const [hero] = JSON.parse(await diff("new/out", "new/compact", "--format", "json")).characters;
    expect(hero).toMatchObject({ clipsMoved: [], frameData: [] });
    expect(hero.bytes.new).not.toBe(hero.bytes.old);
    expect(await diff("new/out", "new/out")).toBe("No differences.");
  });

  test("refuses a folder that holds no build", async () => {
    expect(await clipwright(root, ["diff", "old/out", "new"])).toMatchObject({
      exitCode: 2,
      all: expect.stringContaining("has no manifest.json"),
    });
  });
});
