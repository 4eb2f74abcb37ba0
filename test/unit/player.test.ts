import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type Character, openLibrary, Player, type PlayerOptions } from "../../src/runtime/index.js";
import { publishedInMemory } from "../support/in-memory.js";

const clip = (frames: number, more = {}) => ({ frames, events: [], errorMm: 0, ...more });
const window = (name: string, first: number, last: number, more = {}) => ({ name, first, last, ...more });
const to = (state: string, frame?: number) => [{ state, frame }];
const QUARTER = Math.PI / 2;

const DATA = {
  fps: 60,
  clips: {
    Idle: clip(4, { loopStart: 1, events: [{ name: "breath", frame: 1 }] }),
    Intro: clip(5, {
      loopStart: 3,
      events: [
        { name: "once", frame: 2 },
        { name: "step", frame: 3, argument: "left" },
      ],
    }),
    Jab: clip(10, { events: [{ name: "whoosh", frame: 4 }] }),
    Jab_Air: clip(10),
    Hurt: clip(20, { events: [1, 7, 20].map((frame) => ({ name: `hurt${frame}`, frame })) }),
    Grab: clip(12),
    Soft: clip(9),
    Yawn: clip(2),
    Scratch: clip(2),
    // Round a square of side 1, turning left at each frame.
    Circle: clip(2, {
      loopStart: 1,
      rootMotion: {
        speed: 60,
        keys: [
          [0, 0, 0, 0],
          [0, 0, 1, QUARTER],
          [1, 0, 1, Math.PI],
        ],
      },
    }),
    Lunge: clip(3, {
      rootMotion: {
        speed: 30,
        keys: [
          [0, 0, 0, 0],
          [0, 0.5, 0.25, 0],
          [0, 0, 1, 0],
        ],
      },
    }),
  },
  states: {
    Idle: { clip: "Idle", play: "loop" },
    Jab: {
      clip: "Jab",
      air: "Jab_Air",
      play: "tail",
      frames: 8,
      actionable: 7,
      windows: [window("startup", 1, 3), window("active", 4, 5, { flags: ["invulnerable"] }), window("recovery", 6, 8)],
      landingLag: 3,
    },
    Slow: {
      clip: "Jab",
      play: "tail",
      frames: 8,
      windows: [
        window("startup", 1, 6, { clipFirst: 1, clipLast: 3 }),
        window("active", 7, 8, { clipFirst: 4, clipLast: 5 }),
      ],
    },
    Air: { clip: "Jab", play: "tail", frames: 8, landingClip: "Soft", landingLag: 4 },
    Dash: { clip: "Hurt", play: "stretch", frames: 5, stretch: { to: "frames" }, next: to("Idle") },
    Launch: { clip: "Hurt", play: "stretch", stretch: { to: "hitstun" }, next: to("Idle"), onLanding: ["Flinch"] },
    Flinch: { clip: "Hurt", play: "stretch", frames: 20, stretch: { to: "hitstun", clipShare: 0.5 }, next: to("Idle") },
    Reel: { clip: "Hurt", play: "stretch", stretch: { to: "hitstun", clipShare: 0.7 }, next: to("Idle") },
    Lag: { clip: "Hurt", play: "stretch", stretch: { to: "landingLag", times: 2 }, next: to("Intro") },
    Grab: {
      clip: "Grab",
      play: "tail",
      frames: 4,
      actionable: 5,
      windows: [window("active", 1, 4), window("hold", 5, 12, { flags: ["conditional"] })],
    },
    Pummel: { clip: "Yawn", play: "tail", frames: 2, next: to("Grab", 9) },
    Turn: { clip: "Yawn", play: "exact", frames: 2, startsBackward: true },
    Dodge: {
      clip: null,
      missing: true,
      play: "tail",
      frames: 3,
      actionable: 4,
      windows: [window("active", 1, 2)],
      next: to("Idle"),
    },
    Stun: { clip: "Yawn", play: "free", next: to("Idle") },
    Yawn: { clip: "Yawn", play: "free", next: to("Idle") },
    Scratch: { clip: "Scratch", play: "free", next: to("Idle") },
  },
  hitReactions: [
    { state: "Flinch", maxFrames: 30, grounded: true },
    { state: "Dash", direction: "up" },
    { state: "Launch" },
  ],
  fidgets: { during: "Idle", afterFrames: 10, states: ["Yawn", "Scratch"] },
};

const hero: Character = await (await openLibrary(publishedInMemory({ hero: DATA }).read)).loadFrameData("hero");

function recorded(options: PlayerOptions = {}) {
  const log: string[] = [];
  const player: Player = new Player(hero, {
    onStateEnter: (state) => log.push(state),
    onWindowEnter: ({ name }) => log.push(`+${name}`),
    onWindowExit: ({ name }, interrupted) => log.push(`${interrupted ? "!" : "-"}${name}`),
    onEvent: (name, argument) => log.push(`@${name}${argument ?? ""}`),
    onClipMissing: (state) => log.push(`?${state}`),
    ...options,
  });
  return { player, log };
}

/** What `read` gives on each of the next frames. */
function over<Value>(player: Player, frames: number, read: () => Value): Value[] {
  return Array.from({ length: frames }, () => {
    const value = read();
    player.step();
    return value;
  });
}

function playing(state: string, length?: number): Player {
  const player = new Player(hero);
  player.play(state, { length });
  return player;
}

function travelOf(player: Player): number[] {
  const step = { x: 0, y: 0, z: 0, yaw: 0 };
  player.takeRootMotion(step);
  return Object.values(step);
}

test("frame data is answered without a player", () => {
  expect([3, 4, 9].map((frame) => hero.windowAt("Jab", frame)?.name)).toEqual(["startup", "active", undefined]);
  expect([3, 4, 6].map((frame) => hero.hasFlag("Jab", frame, "invulnerable"))).toEqual([false, true, false]);
  expect([hero.isActionable("Jab", 6), hero.isActionable("Jab", 7), hero.isActionable("Idle", 1)]).toEqual([
    false,
    true,
    undefined,
  ]);
  expect(() => hero.windowAt("Jabb", 1)).toThrow('hero has no state or clip "Jabb"');
  expect(() => hero.createPose()).toThrow("loadFrameData");
});

describe("timing", () => {
  test("a loop plays its lead-in once", () => {
    const player = playing("Intro");
    expect(over(player, 9, () => player.clipFrame)).toEqual([1, 2, 3, 4, 5, 3, 4, 5, 3]);
  });

  test("a tail can be interrupted from its IASA, plays to the clip's end, then holds", () => {
    const player = playing("Jab");
    expect(
      over(player, 12, () => `${player.clipFrame}${player.actionable ? "a" : ""}${player.finished ? "f" : ""}`).join(),
    ).toBe("1,2,3,4,5,6,7a,8a,9a,10a,10af,10af");
  });

  test("a stretch shows 1 + (k − 1) · N / L", () => {
    const [dash, launch] = [playing("Dash"), playing("Launch", 40)];
    expect(over(dash, 6, () => `${dash.state} ${dash.clipFrame}`)).toEqual([
      "Dash 1",
      "Dash 5",
      "Dash 9",
      "Dash 13",
      "Dash 17",
      "Idle 1",
    ]);
    expect(over(launch, 40, () => launch.clipFrame).slice(-4)).toEqual([19, 19.5, 20, 20]);
    expect(launch.state).toBe("Idle");
  });

  test("a flinch reaches its halfway point as the hitstun ends, and plays on", () => {
    const player = playing("Flinch", 5);
    expect(over(player, 11, () => `${player.clipFrame}${player.actionable ? "a" : ""}`).join()).toBe(
      "1,3,5,7,9,11a,13a,15a,17a,19a,1",
    );
  });

  test("a stretch whose length is whole but for rounding gains no frame", () => {
    const player = playing("Reel", 21);
    expect(over(player, 31, () => player.state).slice(-2)).toEqual(["Reel", "Idle"]);
  });

  test("a window scales its own stretch of the clip", () => {
    const player = playing("Slow");
    expect(over(player, 14, () => player.clipFrame)).toEqual([1, 1.5, 2, 2.5, 3, 3.5, 4, 5, 6, 7, 8, 9, 10, 10]);
  });

  test("a free state lasts as long as the game says", () => {
    const player = playing("Stun", 4);
    expect(over(player, 5, () => `${player.state} ${player.clipFrame}`)).toEqual([
      "Stun 1",
      "Stun 2",
      "Stun 2",
      "Stun 2",
      "Idle 1",
    ]);
  });

  test("a grab ends before its hold unless it catches, and a pummel goes back into the hold", () => {
    const whiff = playing("Grab");
    whiff.step(20);
    expect([whiff.frame, whiff.finished, whiff.actionable]).toEqual([4, true, true]);
    const caught = playing("Grab");
    caught.proceed();
    expect([caught.frame, caught.window?.name, caught.actionable]).toEqual([5, "hold", false]);
    caught.play("Pummel");
    caught.step(2);
    expect([caught.state, caught.frame]).toEqual(["Grab", 9]);
    caught.step(20);
    expect(caught.frame).toBe(12);
  });

  test("landing plays the attack's own clip, or the lag stretched to twice its length, or the state's landing", () => {
    const [own, lag, launched, idle] = ["Air", "Jab", "Launch", "Idle"].map((state) => playing(state));
    expect([own, lag, launched, idle].map((player) => player.land())).toEqual([true, true, true, false]);
    const show = (player: Player) => () =>
      player.state === "Intro" ? "next" : `${Math.floor(player.clipFrame)}${player.actionable ? "a" : ""}`;
    expect(over(own, 10, show(own)).join()).toBe("1,2,3,4,5a,6a,7a,8a,9a,next");
    expect(over(lag, 7, show(lag)).join()).toBe("1,4,7,11a,14a,17a,next");
    expect(launched.state).toBe("Flinch");
  });

  test("the aerial clip, the facing and a queued state", () => {
    const player = playing("Jab");
    player.airborne = true;
    expect(player.clip).toBe("Jab_Air");
    player.play("Turn");
    player.queue("Dash");
    player.step(2);
    expect([player.facing, player.state]).toEqual([-1, "Dash"]);
  });

  test("a hit picks its reaction, and hitpause holds it on frame 1", () => {
    expect(
      [
        { hitstun: 30, grounded: true },
        { hitstun: 31, grounded: true },
        { hitstun: 5, direction: "up" as const },
      ].map((hit) => hero.reactionTo(hit)),
    ).toEqual(["Flinch", "Launch", "Dash"]);
    const player = playing("Idle");
    player.hit({ hitstun: 10 }, 2);
    expect(over(player, 5, () => player.clipFrame)).toEqual([1, 1, 1, 3, 5]);
  });

  test("fidgets start at the loop's end after the wait, and a seed decides them", () => {
    const fidgets = (seed: number): string => {
      const { player, log } = recorded({ defaultState: "Idle", seed, onEvent: undefined });
      expect(over(player, 13, () => player.state).lastIndexOf("Idle")).toBe(11);
      player.step(300);
      return log.filter((state) => state !== "Idle").join();
    };
    expect(fidgets(1)).toBe(fidgets(1));
    expect(fidgets(1)).not.toBe(fidgets(2));
    expect(new Set(fidgets(1).split(","))).toEqual(new Set(["Yawn", "Scratch"]));
  });
});

describe("callbacks", () => {
  test("come in order, and an interruption closes the window", () => {
    const { player, log } = recorded();
    player.play("Jab");
    player.step(4);
    player.play("Dodge");
    player.step(3);
    expect(log.join(" ")).toBe(
      "Jab +startup -startup +active @whoosh !active Dodge ?Dodge +active -active Idle @breath",
    );
  });

  test("an event fires once a lap, and once however the clip is stretched", () => {
    const events = (state: string, frames: number, length?: number): string => {
      const { player, log } = recorded({ onStateEnter: undefined });
      player.play(state, { length });
      player.step(frames);
      return log.join(" ");
    };
    expect(events("Intro", 8)).toBe("@once @stepleft @stepleft @stepleft");
    for (const length of [1, 3, 20, 47]) expect(events("Launch", length - 1, length)).toBe("@hurt1 @hurt7 @hurt20");
  });

  test("a callback may change the state", () => {
    const { player, log } = recorded({ onEvent: (name) => name === "whoosh" && player.play("Grab") });
    player.play("Jab");
    player.step(7);
    expect(log.join(" ")).toBe("Jab +startup -startup +active !active Grab +active -active");
  });

  const command = fc.record({
    state: fc.constantFrom(...Object.keys(DATA.states), "Circle", "Lunge"),
    frames: fc.integer({ min: 0, max: 30 }),
  });
  const commands = fc.array(command, { minLength: 1, maxLength: 8 });

  test("are the same at any step size, as is root motion, and every entry has one exit", () => {
    fc.assert(
      fc.property(commands, fc.integer({ min: 1, max: 97 }), (script, slices) => {
        const [whole, sliced] = [recorded({ defaultState: "Idle" }), recorded({ defaultState: "Idle" })];
        for (const { state, frames } of [...script, { state: "Idle", frames: 0 }]) {
          for (const { player } of [whole, sliced]) player.play(state);
          whole.player.step(frames);
          for (let slice = 0; slice < slices; slice++) sliced.player.advance(frames / 60 / slices);
        }
        expect(sliced.log).toEqual(whole.log);
        expect(
          whole.log
            .filter((line) => /^[-+!]/.test(line))
            .map((line) => (line[0] === "+" ? "(" : ")"))
            .join(""),
        ).toMatch(/^(\(\))*$/);
        const [a, b] = [travelOf(whole.player), travelOf(sliced.player)];
        expect(b).toEqual(a.map((value) => expect.closeTo(value, 4)));
      }),
      { seed: 6, numRuns: 200 },
    );
  });

  test("replay identically from a snapshot, in another player", () => {
    fc.assert(
      fc.property(commands, commands, (before, after) => {
        const perform = (player: Player, script: typeof before): void => {
          for (const { state, frames } of script) {
            player.advance(frames / 77);
            player.play(state);
            player.step(frames);
          }
        };
        const [first, second] = [
          recorded({ defaultState: "Idle", seed: 1 }),
          recorded({ defaultState: "Idle", seed: 2 }),
        ];
        perform(first.player, before);
        second.player.restore(first.player.save());
        for (const { player, log } of [first, second]) {
          log.length = 0;
          perform(player, after);
        }
        expect([second.log, second.player.save()]).toEqual([first.log, first.player.save()]);
      }),
      { seed: 6, numRuns: 200 },
    );
  });
});

describe("root motion", () => {
  const taken = (player: Player, frames: number): number[] => {
    player.step(frames);
    return travelOf(player).map((value) => Math.round(value * 1e6) / 1e6 + 0);
  };

  test("is in the character's own space, across a loop's seam", () => {
    const player = playing("Circle");
    for (let frame = 0; frame < 5; frame++) expect(taken(player, 1)).toEqual([0, 0, 1, 1.570796]);
    expect(taken(playing("Circle"), 3)).toEqual([1, 0, 0, 4.712389]);
    expect(taken(playing("Circle"), 8)).toEqual([0, 0, 0, 12.566371]);
  });

  test("stops at the end of a clip that does not loop", () => {
    const player = playing("Lunge");
    expect([taken(player, 1), taken(player, 30)]).toEqual([
      [0, 0.5, 0.25, 0],
      [0, -0.5, 0.75, 0],
    ]);
  });
});

test("a bad time, length or direction is refused, and changes nothing", () => {
  const player = playing("Idle");
  for (const bad of [
    () => player.advance(Number.NaN),
    () => player.step(-1),
    () => player.play("Launch", { length: 1.5 }),
    () => player.hit({ hitstun: 10.5 }),
    () => player.hit({ hitstun: 10 }, -1),
    () => player.hitpause(Number.NaN),
  ])
    expect(bad).toThrow(RangeError);
  expect(() => player.hit({ hitstun: 10, direction: "upp" as "up" })).toThrow('no direction "upp"');
  expect([player.state, player.frame]).toEqual(["Idle", 1]);
});
