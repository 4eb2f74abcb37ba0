import { readFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { parse } from "yaml";
import type { CharacterData, StateData } from "../../src/index.js";
import { REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { type Run, readManifest, readPublished, run, sha256, snapshot } from "../support/cli.js";
import { FIGHTER_STATES } from "../support/fighter-table.js";
import { schemaErrors } from "../support/schema-errors.js";
import { windowsText } from "../support/states.js";
import { gltfErrors } from "../support/validate-gltf.js";

const root = temporaryFolder();
const out = join(root, "out");
const folders = (out: string) => ["--out", out, "--cache-dir", join(root, "cache")];
let result: Run;
let brawler: CharacterData;

beforeAll(async () => {
  result = await run(REPO, ["build", ...folders(out)]);
  expect(result.status).toBe(0);
  brawler = readPublished(out, "brawler").data;
});
afterAll(() => removeFolder(root));

/** What each state has for something, leaving out those that have nothing. */
function each(pick: (state: StateData) => unknown, { states } = brawler): Record<string, unknown> {
  const picked = Object.entries(states).map(([name, state]) => [name, pick(state)]);
  return Object.fromEntries(picked.filter(([, value]) => value));
}

const all = (names: string, value: unknown) => Object.fromEntries(names.split(" ").map((name) => [name, value]));
const STRONG_HITSTUN = "HitstunBounce HitstunDown HitstunHeavy HitstunUp";

describe("the brawler", () => {
  test.each(FIGHTER_STATES)("has the table's $name", (expected) => {
    const { play, frames, actionable, next = [], windows } = brawler.states[expected.name];
    expect({
      name: expected.name,
      play,
      frames,
      actionable,
      next: next.map(({ state, frame }) => (frame ? `${state}@${frame}` : state)).join(" "),
      windows: windows?.map(({ name, first, last }) => ({ name, first, last })),
    }).toEqual(expected);
  });

  test("has only attacks besides, and misses nothing", () => {
    const others = Object.keys(brawler.states).filter((name) => !FIGHTER_STATES.some((state) => state.name === name));
    expect(others.sort().join(" ")).toBe(
      "ForwardTilt GetupAttack GetupSpecial Intro Jab LedgeAttack LedgeSpecial NeutralAir Pummel PummelSpecial ThrowForward UpStrong",
    );
    expect(each(({ clip }) => clip === null)).toEqual({ Dead: true });
    expect(brawler).toMatchObject({ fps: 60, values: { grabHand: "right", ecb: { width: 0.6, height: 1.5 } } });
  });

  test("relies on every default fallback", () => {
    expect(each(({ fallback, clip }) => fallback && clip)).toEqual({
      ...all("FullHopBackward ShortHop ShortHopBackward", "Jump"),
      DoubleJumpBackward: "DoubleJump",
      HitstunBounceLight: "HitstunUp",
      Respawn: "Idle",
      ThrownSlamBack: "KnockdownStart",
    });
  });

  test("has the windows' flags", () => {
    expect(each(({ windows }) => windowsText({ windows: windows?.filter(({ flags }) => flags) }))).toEqual({
      AirDodge: "active 3-18 invulnerable, stall 19-28 noGravity",
      SpotDodge: "active 2-18 invulnerable",
      GetupNeutral: "invulnerable 1-22 invulnerable",
      TechGround: "invulnerable 1-20 invulnerable",
      ...all(
        "GetupRollBackward GetupRollForward TechRollBackward TechRollForward",
        "stationary 1-6 invulnerable, moving 7-20 invulnerable movedByCode",
      ),
      ...all("LedgeRoll LedgeStand", "startup 1-15 invulnerable, moving 16-30 invulnerable movedByCode"),
      ...all("RollBackward RollForward", "active 4-19 invulnerable movedByCode"),
      Grab: "hold 37-96 conditional, release 97-128 conditional",
      GetupAttack: "startup 1-16 intangible, active 17-24 intangible",
      LedgeAttack: "startup 1-23 intangible, active 24-28 intangible",
    });
  });

  test("has the stretch rules, and the lengths that the game gives", () => {
    expect(each(({ stretch }) => stretch)).toEqual({
      ...all("Dash RunTurn", { to: "frames" }),
      ...all("FlinchLight FlinchHeavy HitstunLand HitstunLandLight", { to: "hitstun", clipShare: 0.5 }),
      ...all(`${STRONG_HITSTUN} HitstunLight HitstunMedium`, { to: "hitstun" }),
      LandingLag: { to: "landingLag", times: 2 },
    });
    expect(each(({ lasts }) => lasts)).toEqual({
      ...all(STRONG_HITSTUN, { min: 31 }),
      HitstunLight: { max: 15 },
      HitstunMedium: { min: 16, max: 30 },
      HitstunBounceLight: { min: 31, max: 59 },
      ParryStun: { min: 40, max: 100 },
      WallBounce: { min: 25, max: 50 },
    });
  });

  test("has the landings, turns, aerial versions and lead-in", () => {
    expect(each(({ onLanding }) => onLanding?.[0])).toEqual({
      ...all(STRONG_HITSTUN, "KnockdownStart"),
      AirDodge: "WaveLand",
      HitstunLight: "HitstunLandLight",
      HitstunMedium: "HitstunLand",
      ParryFall: "ParryStun",
    });
    expect(each(({ startsBackward }) => startsBackward)).toEqual(all("RollForward RunTurn WalkTurn PivotGrab", true));
    expect(Object.values(each(({ air }) => air))).toEqual(["Grabbed_Air", "GrabbedEscape_Air", "GrabbedHurt_Air"]);
    expect(each(({ leadIn }) => leadIn)).toEqual({ ParryFall: 5 });
    expect(each(({ clip }) => clip && brawler.clips[clip].loopStart)).toEqual({
      ...all("Crouch Fall Idle Knockdown LedgeHang Respawn Run Shield Teeter Tumble Walk", 1),
      ParryFall: 6,
    });
  });

  test("has the universal attacks, and its own from settings and from markers", () => {
    expect(each(({ flags }) => flags?.includes("forceRooted"))).toEqual(
      all("GetupAttack GetupSpecial LedgeAttack LedgeSpecial", true),
    );
    expect(brawler.states).toMatchObject({
      ...all("Pummel PummelSpecial", { next: [{ state: "Grab", frame: 73 }] }),
      GetupAttack: { iasa: 50, actionable: 50 },
      LedgeAttack: { iasa: 55, actionable: 55, cues: [{ name: "releaseLedge", frame: 30 }] },
      Jab: { frames: 17, iasa: 15 },
      NeutralAir: { landingClip: "NeutralAir_Land", landingLag: 6 },
      ForwardTilt: { iasa: 27 },
    });
    expect(windowsText(brawler.states.ForwardTilt)).toBe("startup 1-7, active 8-11, recovery 12-30");
  });

  test("passes check --strict with no finding at all", async () => {
    const checked = await run(REPO, ["check", "characters/brawler", "--strict", "--cache-dir", join(root, "cache")]);
    expect([checked.status, checked.findings()]).toEqual([0, []]);
    expect(checked.of("checked")).toMatchObject([{ character: "brawler", passed: true }]);
  });

  test("passes --strict, which the sprout does not", async () => {
    const strict = await run(REPO, ["build", "--strict", ...folders(join(root, "strict"))]);
    expect([strict.status, strict.findings("brawler")]).toEqual([1, []]);
    expect(Object.keys(readManifest(join(root, "strict")).characters)).toEqual(["brawler", "shuriken"]);
  });
});

test("the sprout's untidy names are matched, and what it lacks is one warning", () => {
  const { data } = readPublished(out, "sprout");
  expect(Object.keys(data.clips).join()).toBe(
    "Crouch,CrouchStart,Fall,Idle,Jump,Jump_Backward,Jump_Short,Land,Run,Tumbel,Walk,victory dance",
  );
  expect(each(({ fallback, clip }) => fallback && clip, data)).toEqual({
    Respawn: "Idle",
    ShortHopBackward: "Jump_Short",
  });
  expect(result.findings("sprout")).toMatchObject([
    { code: "missing-states", message: expect.stringMatching(/^12 of 115 states/) },
    { code: "required-bone", message: expect.stringContaining("grabBone") },
    { code: "near-miss", clip: "Tumbel", fix: expect.stringContaining('"Tumble"') },
  ]);
});

test("the shuriken has only its own states, each with its hitbox", () => {
  const { states, boxes } = readPublished(out, "shuriken").data;
  expect([Object.keys(states).sort(), result.findings("shuriken")]).toEqual([["Burst", "Fly"], []]);
  expect(boxes).toMatchObject({
    Fly: { hitboxes: [{ name: "blades", radius: 0.3, data: { damage: 4 } }] },
    Burst: { hitboxes: [{ name: "blast", first: 3, last: 8 }] },
  });
});

test.each(["brawler", "shuriken", "sprout"])("%s is valid glTF, with no animation for a fallback", async (id) => {
  const { glb, data } = readPublished(out, id);
  expect(await gltfErrors(glb)).toEqual([]);
  expect(readManifest(out).characters[id].bundle).toEqual({
    path: `${id}/${id}.glb`,
    sha256: sha256(glb),
    bytes: glb.length,
  });
  const { animations } = JSON.parse(glb.toString("utf8", 20, 20 + glb.readUInt32LE(12)));
  const own = animations.filter(({ extras }: { extras?: { withoutPointers?: true } }) => !extras?.withoutPointers);
  const names = own.map(({ name }: { name: string }) => name);
  expect(names).toEqual(Object.keys(data.clips));
  expect(names.filter((name: string) => /Respawn|Hop|Short_Backward/.test(name))).toEqual([]);
});

test.each([
  ["manifest", () => readManifest(out)],
  ["data", () => brawler],
  ["data", () => readPublished(out, "sprout").data],
  ["character", () => parse(readFileSync(join(REPO, "characters/brawler/character.yaml"), "utf8"))],
])("the shipped %s schema accepts the sample's file, and not a spoilt one", (name, read) => {
  expect(schemaErrors(name, read())).toEqual([]);
  expect(schemaErrors(name, { ...read(), characters: 1, states: { Idle: { play: "twice" } } })).not.toEqual([]);
});

test("the output is the seven files, and holds no absolute path", () => {
  const files = Object.keys(snapshot(out));
  expect(files).toHaveLength(7);
  const holdsPath = (file: string) => [REPO, root].some((path) => readFileSync(join(out, file)).includes(path));
  expect(files.filter(holdsPath)).toEqual([]);
});
