import { readdir, readFile } from "node:fs/promises";
import { join } from "node:path";
import { type Character, openLibrary } from "clipwright/runtime";
import { createServer } from "vite";
import { afterAll, beforeAll, describe, expect, test, vi } from "vitest";
import type { Brawler } from "../../examples/versus/src/game/brawler.js";
import { Button } from "../../examples/versus/src/game/input.js";
import { sine } from "../../examples/versus/src/game/knockback.js";
import { type Inputs, Match, type MatchSnapshot } from "../../examples/versus/src/game/match.js";
import type { Conditions } from "../../examples/versus/src/net/link.js";
import { Netplay } from "../../examples/versus/src/net/netplay.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, launchChromium } from "../support/browser.js";
import { run } from "../support/cli.js";
import { seeded } from "../support/random.js";
import { botInput } from "../support/versus-bot.js";

const EXAMPLE = join(REPO, "examples/versus");
const FRAMES = 10_000;
const root = temporaryFolder();
const out = join(root, "out");
let brawler: Character<Brawler>;

beforeAll(async () => {
  const flags = ["--config", join(EXAMPLE, "pipeline.config.ts"), "--out", out, "--cache-dir", join(root, "cache")];
  expect((await run(root, ["build", join(REPO, "characters/brawler"), "--strict", ...flags])).status).toBe(0);
  const library = await openLibrary<{ brawler: Brawler }>((path) =>
    path.endsWith(".glb") ? Promise.reject(new Error("The rules must not need the .glb.")) : readFile(join(out, path)),
  );
  brawler = await library.loadFrameData("brawler");
});
afterAll(() => removeFolder(root));

/** It does not use the example's checksum, which is under test too. */
function bitsOf(snapshot: MatchSnapshot): string {
  const hex = (numbers: Iterable<number>) => Buffer.from(Float64Array.from(numbers).buffer).toString("hex");
  return snapshot.map(({ player, body, spent }) => `${hex(player)} ${hex(Object.values(body))} ${spent}`).join("\n");
}

/** Two bots play with no network. Returns their inputs, each frame's bits, and a count of what happened. */
function record(seed: number) {
  const random = seeded(seed);
  const match = new Match(brawler);
  const [first, second] = match.fighters;
  const [inputs, bits]: [Inputs[], string[]] = [[], []];
  const counts: Record<string, number> = {};
  const count = (name = "") => (counts[name] = (counts[name] ?? 0) + 1);
  for (let frame = 0; frame < FRAMES; frame++) {
    const before = match.fighters.map(({ body, player: { state, actionable } }) => ({ ...body, state, actionable }));
    inputs.push([botInput(first, second, random), botInput(second, first, random)]);
    match.step(inputs[frame]);
    bits.push(bitsOf(match.save()));
    for (const [side, { body, player }] of match.fighters.entries()) {
      const { damage, state, actionable } = before[side];
      if (body.damage > damage) count("hit");
      if (player.state !== state) count(player.state);
      if (state === "Jab" && !actionable && /ForwardTilt|UpStrong/.test(player.state ?? "")) count("cancel");
    }
  }
  return { inputs, bits, counts };
}

/** Plays the inputs over a link, and then waits for the packets that are still on their way. */
function playOver(conditions: Conditions, inputs: readonly Inputs[], prepare?: (netplay: Netplay) => void) {
  const netplay = new Netplay(brawler, conditions, seeded(conditions.lag));
  const reports = vi.spyOn(netplay.sync, "report");
  prepare?.(netplay);
  for (const each of inputs) netplay.step(each);
  for (let frame = 0; frame < conditions.lag + conditions.jitter; frame++) netplay.deliver();
  const confirmed = reports.mock.calls.map(([frame, snapshot]) => ({ frame, bits: bitsOf(snapshot) }));
  return { netplay, confirmed, ends: netplay.peers.map(({ match }) => bitsOf(match.save())) };
}

describe("10,000 frames", () => {
  let offline: ReturnType<typeof record>;
  beforeAll(() => {
    offline = record(1);
  });

  test("hold every kind of move, hit and reaction", () => {
    const { counts } = offline;
    expect(counts.hit).toBeGreaterThan(50);
    expect(counts.cancel).toBeGreaterThan(5);
    const moves = "Run FullHop ShortHop DoubleJump Land NeutralAir NeutralAir_Land SpotDodge AirDodge Respawn";
    const reactions = "FlinchLight HitstunMedium HitstunHeavy HitstunUp Tumble KnockdownStart GetupNeutral";
    expect(Object.keys(counts)).toEqual(expect.arrayContaining(`${moves} ${reactions}`.split(" ")));
  });

  test.each([
    { lag: 0, jitter: 0 },
    { lag: 3, jitter: 1 },
    { lag: 11, jitter: 8 },
  ])("with lag $lag and jitter $jitter are, on both peers, bit for bit those with no network", (conditions) => {
    const { netplay, confirmed, ends } = playOver(conditions, offline.inputs);
    expect(ends).toEqual([offline.bits.at(-1), offline.bits.at(-1)]);
    expect(confirmed).toHaveLength(2 * FRAMES);
    expect(confirmed.find(({ frame, bits }) => bits !== offline.bits[frame - 1])).toBeUndefined();
    expect(netplay.sync).toMatchObject({ agreedFrame: FRAMES, desyncFrame: undefined });
    for (const { rollbacks } of netplay.peers) expect(rollbacks).toBeGreaterThan(500);
  });

  test("end differently if one peer's rollback forgets which hitboxes have hit", () => {
    const { netplay, ends } = playOver({ lag: 3, jitter: 1 }, offline.inputs, ({ peers }) => {
      const [fighter] = peers[1].match.fighters;
      const restore = fighter.restore.bind(fighter);
      fighter.restore = (snapshot) => restore({ ...snapshot, spent: fighter.spent });
    });
    expect(ends[0]).toBe(offline.bits.at(-1));
    expect(ends[1]).not.toBe(offline.bits.at(-1));
    expect(netplay.sync.desyncFrame).toBe(netplay.sync.agreedFrame + 1);
  });
});

test("the sync check sees the last bit of one number", () => {
  const { netplay } = playOver({ lag: 2, jitter: 0 }, [[0, 0]], ({ peers }) => {
    peers[0].match.fighters[1].body.z += Number.EPSILON;
  });
  expect(netplay.sync.desyncFrame).toBe(1);
});

/** The fighters stand within reach. `presses` are the buttons that each taps, by frame. */
function spar(frames: number, presses: Record<number, Inputs>, { metres = 0.7, damage = 0 } = {}) {
  const match = new Match(brawler);
  const [attacker, victim] = match.fighters;
  Object.assign(victim.body, { z: attacker.body.z + metres, damage });
  for (let frame = 1; frame <= frames; frame++) match.step(presses[frame] ?? [0, 0]);
  return { attacker, victim };
}

test("a jab hits once on its frame 4, freezes both, and cancels into a tilt only if it has hit", () => {
  const presses: Record<number, Inputs> = { 1: [Button.jab, 0], 5: [Button.tilt, 0] };
  expect(spar(3, presses).victim.body.damage).toBe(0);
  const paused = spar(10, presses);
  expect([paused.attacker.player.state, paused.attacker.player.frame]).toEqual(["Jab", 4]);
  expect([paused.victim.player.state, paused.victim.player.frame]).toEqual(["FlinchLight", 1]);
  expect(spar(11, presses).attacker.player.state).toBe("ForwardTilt");
  expect(spar(60, presses).victim.body.damage).toBe(3 + 9);
  expect(spar(11, presses, { metres: 3 }).attacker.player.state).toBe("Jab");
});

test("a dodge avoids a hit, and two jabs on one frame trade", () => {
  expect(spar(30, { 1: [Button.jab, Button.dodge] }).victim.body.damage).toBe(0);
  const { attacker, victim } = spar(4, { 1: [Button.jab, Button.jab] });
  expect([attacker.body.damage, victim.body.damage]).toEqual([3, 3]);
  expect(attacker.body.speedZ).toBe(-victim.body.speedZ);
});

test("a tilt that leaves a fresh victim on the stage knocks out a damaged one, who respawns", () => {
  const after = (damage: number) => spar(240, { 1: [Button.tilt, 0] }, { damage }).victim.body;
  expect(after(0)).toMatchObject({ damage: 9, falls: 0, y: 0 });
  expect(after(150)).toMatchObject({ damage: 0, falls: 1, y: 0 });
});

test("the rules call only the functions of Math that every engine rounds alike", async () => {
  const folder = join(EXAMPLE, "src/game");
  const sources = await Promise.all((await readdir(folder)).map((name) => readFile(join(folder, name), "utf8")));
  const called = new Set(sources.join().match(/(?<=Math\.)\w+(?=\()| \*\* /g));
  expect([...called].sort()).toEqual(["abs", "max", "min", "round", "sign"]);
  for (let degrees = -400; degrees <= 400; degrees += 2.5)
    expect(Math.abs(sine(degrees) - Math.sin((degrees * Math.PI) / 180))).toBeLessThan(0.002);
});

test.skipIf(!CHROMIUM)("in Chromium, keys land a hit on both screens, which stay in sync", async () => {
  const server = await createServer({
    root: EXAMPLE,
    publicDir: out,
    cacheDir: join(root, "vite"),
    logLevel: "error",
    server: { host: "127.0.0.1", port: 0, hmr: false },
  });
  const browser = await launchChromium();
  try {
    await server.listen();
    const page = await browser.newPage({ viewport: { width: 800, height: 400 } });
    const errors: string[] = [];
    page.on("pageerror", (error) => errors.push(error.message));
    page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
    await page.clock.install({ time: 0 });
    await page.clock.pauseAt(60_000);
    await page.goto(server.resolvedUrls.local[0]);
    await expect.poll(() => page.textContent("#sync"), { timeout: 120_000 }).toContain("In sync");
    // The clock is the test's own, so each of these is 12 frames.
    const play = async (times: number) => {
      for (let time = 0; time < times; time++) await page.clock.fastForward(200);
    };
    const damages = () => page.locator(".damage").allTextContents();

    await page.locator("#boxes").dispatchEvent("click");
    await page.keyboard.down("KeyD");
    await play(4);
    await page.keyboard.up("KeyD");
    await play(1);
    expect(await damages()).toEqual(["0%", "0%", "0%", "0%"]);
    await page.keyboard.press("KeyV");
    await play(1);
    // The tilt hits on its frame 8. Player 2's machine has had 12 frames to hear of it, and rolls back to play it.
    expect(await damages()).toEqual(["0%", "9%", "0%", "9%"]);
    expect(await page.textContent("#screen2 .p2 .state")).toContain("HitstunMedium");
    expect(await page.locator(".rollbacks").allTextContents()).toEqual([
      expect.stringContaining("rollbacks 0"),
      expect.stringMatching(/rollbacks [1-9]/),
    ]);
    await play(1);
    expect(await page.textContent("#sync")).toMatch(/In sync to frame 7\d/);
    expect(errors).toEqual([]);
  } finally {
    await browser.close();
    await server.close();
  }
});
