import { describe, expect, test } from "vitest";
import { BoxBuffer, Player } from "../../src/runtime/index.js";
import { combatProject, framesTo, framesWith } from "../support/combat.js";
import { near } from "../support/scenes.js";

const { scene, expectAsRecorded } = combatProject();
const WINDOWS = "windows: [{ startup: 3 }, { active: 2 }, { recovery: 16 }]";
const MARKERS = '[("startup", 1), ("active", 4), ("recovery", 7)]';
const QUIET = "checks: { skin-uncovered: off, hitbox-off-skin: off }";

describe("boxes in character.yaml", () => {
  const written = scene(
    "written",
    `rig.scale = (0.01, 0.01, 0.01)
  rig.data.transform(__import__("mathutils").Matrix.Scale(100, 4))
  body.data.transform(__import__("mathutils").Matrix.Scale(100, 4))
  tip = add_box(rig, "Tip")
  tip.rotation_euler = (0.4, 0.2, 1)
  swing(rig, "Jab")
  record("fist", range(1, 22), on_bone(rig, "hand", 5, 50, -10))
  record("wrist", range(1, 22), on_bone(rig, "hand"))
  record("fingers", range(1, 22), on_bone(rig, "hand", 0, 100, 0))
  record("blade", [4, 5], lambda: tip.matrix_world @ Vector((10, 20, 30)))
  record("quick", [1, 1 + 10 / 3, 1 + 20 / 3, 11, 11.25, 11.5, 11.75, 12, 13], on_bone(rig, "hand", 0, 100, 0))
  slide(rig, "Jab2")`,
    `${QUIET}
sockets: { weapon: Tip }
hurtboxes:
  body: { bone: root, to: hand, radius: 0.2, data: { armour: 1 } }
  paw: { bone: hand, radius: 0.15 }
attacks:
  Jab:
    windows: [{ startup: 3 }, { active: 2, data: { sound: whoosh } }, { recovery: 16 }]
    data: { group: normals, list: [1, null, "x"] }
    hitboxes:
      fist: { bone: hand, offset: [0.05, 0.5, -0.1], radius: 0.15, during: active, data: { damage: 3 } }
      blade: { bone: weapon, offset: [0.1, 0.2, 0.3], radius: 0.1, group: edge }
    cancels: [{ during: [6, 14], into: [Jab2] }, { during: active, into: [Quick], when: hit }]
  Long: { clip: Jab, windows: [{ active: 21 }], hitboxes: { fist: { bone: hand, offset: [0.05, 0.5, -0.1], radius: 0.15 } } }
  Quick:
    clip: Jab
    windows: [{ startup: 3, clipFrames: 10 }, { active: 4, clipFrames: 1 }, { recovery: 10 }]
    hitboxes: { fist: { bone: hand, radius: 0.2 } }
states:
  Dodge:
    clip: Jab
    ${WINDOWS}
    hurtboxes:
      "*": { off: true, during: active }
      body: { radius: 0.1, during: [8, 9] }
      tail: { bone: root, shape: sphere, radius: 0.3, during: 12 }`,
  );

  test("are where Blender has their bones on every frame, on a rig in centimetres", async () => {
    const hero = await written.load();
    const each = framesTo(21);
    expectAsRecorded(
      "fist",
      each.map((frame) => hero.hitboxesAt("Long", frame)[0].from),
    );
    expectAsRecorded(
      "wrist",
      each.map((frame) => hero.hurtboxesAt("Jab", frame)[0].to),
    );
    expectAsRecorded(
      "wrist",
      each.map((frame) => hero.hurtboxesAt("Jab", frame)[1].from),
    );
    expectAsRecorded(
      "fingers",
      each.map((frame) => hero.hurtboxesAt("Jab", frame)[1].to),
    );
    expectAsRecorded(
      "blade",
      [4, 5].map((frame) => hero.hitboxesAt("Jab", frame)[1].from),
    );
  });

  test("a retimed attack has Blender's own poses between the frames", async () => {
    const hero = await written.load();
    expectAsRecorded(
      "quick",
      framesTo(9).map((frame) => hero.hurtboxesAt("Quick", frame)[1].to),
    );
  });

  test("a hitbox is a sphere with its data, on its own frames, and sweeps from the second of them", async () => {
    const hero = await written.load();
    const [[first, blade], [second]] = [4, 5].map((frame) => hero.hitboxesAt("Jab", frame));
    expect(first).toMatchObject({
      name: "fist",
      to: first.from,
      lastFrom: first.from,
      radius: 0.15,
      data: { damage: 3 },
    });
    expect([blade.group, blade.data, second.lastFrom]).toEqual(["edge", undefined, first.from]);
    expect(framesWith("fist", 40, (frame) => hero.hitboxesAt("Jab", frame))).toEqual([4, 5]);
    expect(hero.hitboxesAt("Long", 22)).toEqual([]);
    expect(hero.hurtboxesAt("Jab", 500)[0].to).toEqual(hero.hurtboxesAt("Jab", 21)[0].to);
    expect(() => hero.hitboxesAt("Jab", 0)).toThrow(RangeError);
  });

  test("a state turns off, resizes and adds hurtboxes, and a clip with no state has them too", async () => {
    const hero = await written.load();
    const on = (frame: number) => hero.hurtboxesAt("Dodge", frame).map(({ name, radius }) => `${name} ${radius}`);
    const usual = ["body 0.2", "paw 0.15"];
    expect([3, 4, 5, 6, 8, 12].map(on)).toEqual([
      usual,
      [],
      [],
      usual,
      ["body 0.1", "paw 0.15"],
      [...usual, "tail 0.3"],
    ]);
    expect(hero.hurtboxesAt("Dodge", 8)[0].data).toEqual({ armour: 1 });
    expect(hero.hurtboxesAt("Jab2", 11)[1].from).toEqual(near(0, 2, 0).with(0, expect.closeTo(0.01, 3)));
  });

  test("the player gives the boxes, the cancels and the data", async () => {
    const hero = await written.load();
    const [player, buffer] = [new Player(hero), new BoxBuffer()];
    player.play("Jab");
    const seen = framesTo(22).map(() => {
      const now = [
        player.hitboxes(buffer).length,
        player.canCancel("Jab2"),
        player.canCancel("Quick"),
        player.canCancel("Quick", "hit"),
      ];
      player.step();
      return now;
    });
    const where = (column: number) => framesTo(22).filter((frame) => seen[frame - 1][column]);
    expect([0, 1, 2, 3].map(where)).toEqual([[4, 5], framesTo(14, 6), [], [4, 5]]);
    expect(hero.hitboxesAt("Jab", 4, buffer)).toBe(hero.hitboxesAt("Jab", 5, buffer));
    expect([hero.stateData("Jab"), hero.windowData("Jab", 4)]).toEqual([
      { group: "normals", list: [1, null, "x"] },
      { sound: "whoosh" },
    ]);
    expect(() => player.canCancel("Jab3")).toThrow('"Jab3"');
  });
});

const moving = scene(
  "moving",
  `swing(rig, "Lunge", more={"root:location": {1: (0, 0, 0), 21: (0, 0, 3)}})
  record("lunge", range(1, 22), on_bone(rig, "hand"))
  add_action(rig, "Run", {"arm:location": {1: (0, 0, 0), 3: (1, 0, 0), 5: (2, 0, 0), 7: (1, 0, 0)}})
  slide(rig, "Run_Air", 5)
  slide(rig, "Stun", 1)`,
  `${QUIET}
clips: { Lunge: { rootMotion: extract }, Run: { loop: closed, leadIn: 2 } }
hurtboxes: { paw: { bone: hand, radius: 0.1 } }
states:
  Run: { play: loop, hurtboxes: { paw: { off: true, during: 4 } } }
  Stun: { play: stretch }
  Taunt: { play: free }
  Vanish: { clip: Stun, hurtboxes: { paw: off } }`,
);

test("root motion is taken out of the boxes, so a game's place and a box add up to Blender's", async () => {
  const hero = await moving.load("missing-states");
  const keys = hero.data.clips.Lunge.rootMotion?.keys ?? [];
  expect(keys[20][2]).toBeCloseTo(3);
  expectAsRecorded(
    "lunge",
    framesTo(21).map((frame) =>
      hero.hurtboxesAt("Lunge", frame)[0].from.map((value, axis) => value + keys[frame - 1][axis]),
    ),
  );
});

test("boxes follow a loop, an aerial clip and a stretched state, and a state with no clip rests", async () => {
  const hero = await moving.load("missing-states");
  const xs = framesTo(15).map((frame) => hero.hurtboxesAt("Run", frame)[0]?.from[0]);
  expect(xs).toEqual([0, 0.5, 1, undefined, 2, 1.5, 1, 1.5, 2, 1.5, 1, 1.5, 2, 1.5, 1]);
  const player = new Player(hero);
  player.airborne = true;
  player.play("Run", { frame: 3 });
  expect(player.hurtboxes()[0].from[0]).toBe(1);
  player.step(2);
  expect(player.hurtboxes()[0].from[0]).toBe(2);
  player.step();
  expect(player.hurtboxes()[0].from[0]).toBe(2.5);
  player.play("Stun", { length: 22, frame: 9 });
  expect(player.hurtboxes()[0].from[0]).toBe(0.4);
  expect(hero.hurtboxesAt("Vanish", 1)).toEqual([]);
  expect(hero.hurtboxesAt("Taunt", 9)[0].from).toEqual([0, 2, 0]);
});

describe("empties in Blender", () => {
  const drawn = scene(
    "drawn",
    `fist = add_box(rig, "HIT_fist", damage=3.0, element="fire", launch=[1.0, 2.0], group="punch")
  blade = add_box(rig, "HIT_blade", size=0.1)
  blade.scale = (1, 4, 1)
  head = add_box(rig, "HURT_head", "arm", 0.3)
  add_action(fist, "Jab_fist", {"location": {1: (0, 0, 0), 21: (0.4, 0, 0)}, '["damage"]': {1: 0.1, 5: 0.1, 6: 7.0}}, "CONSTANT")
  swing(rig, "Jab", markers=${MARKERS})
  record("empty", [4, 5, 6], lambda: fist.matrix_world.translation)
  add_action(blade, "Cut_blade", {"hide_viewport": {1: True, 4: False, 6: True}, "empty_display_size": {1: 0.1, 4: 0.1, 5: 0.2}}, "CONSTANT")
  add_action(head, "Cut_head", {"hide_render": {1: False, 8: True, 10: False}}, "CONSTANT")
  add_action(rig, "Cut", {"root:location": {1: (0, 0, 0), 12: (0, 0, 0)}}, markers=${MARKERS})
  slide(rig, "Walk")
  for box in (fist, blade, head):
      box.animation_data.action = None`,
    `checks: { skin-uncovered: off, hitbox-off-skin: off, unkeyed-channel: off }
attacks: { Jab: {}, Heavy: { clip: Jab, hitboxes: { fist: { during: [4, 5], data: { damage: 20 } } } } }`,
  );

  test("a keyed empty hits in the active window of its own clips, with its place and its properties", async () => {
    const hero = await drawn.load();
    expectAsRecorded(
      "empty",
      [4, 5, 6].map((frame) => hero.hitboxesAt("Jab", frame)[0].from),
    );
    const data = { damage: 0.1, element: "fire", launch: [1, 2] };
    const [[early], [late]] = [5, 6].map((frame) => hero.hitboxesAt("Jab", frame));
    expect([early, late]).toMatchObject([
      { name: "fist", radius: 0.2, group: "punch", data },
      { data: { damage: 7 }, lastFrom: early.from },
    ]);
    expect(early.data).toEqual(data);
    expect(
      ["Jab", "Cut", "Walk"].map((state) => framesWith("fist", 21, (frame) => hero.hitboxesAt(state, frame))),
    ).toEqual([[4, 5, 6], [], []]);
    expect(hero.hitboxesAt("Heavy", 4)).toMatchObject([{ data: { ...data, damage: 20 } }]);
  });

  test("keyed visibility turns a box on and off, and its scale and size give its shape", async () => {
    const hero = await drawn.load();
    expect(["Cut", "Jab"].map((state) => framesWith("blade", 21, (frame) => hero.hitboxesAt(state, frame)))).toEqual([
      [4, 5],
      [],
    ]);
    expect(framesWith("head", 12, (frame) => hero.hurtboxesAt("Cut", frame))).toEqual([...framesTo(7), 10, 11, 12]);
    expect(hero.hurtboxesAt("Walk", 1)).toMatchObject([{ name: "head", from: near(0, 2, 0), radius: 0.3 }]);
    expect([4, 5].map((frame) => hero.hitboxesAt("Cut", frame)[0])).toMatchObject([
      { from: near(0, 2.7, 0), to: near(0, 3.3, 0), radius: 0.1 },
      { from: near(0, 2.4, 0), to: near(0, 3.6, 0), radius: 0.2 },
    ]);
  });

  const sided = scene(
    "sided",
    `rig, body = new_character(bones=[THREE_BONES[0], ("arm.L", "root", (1, 0, 1), (2, 0, 1)), ("arm.R", "root", (-1, 0, 1), (-2, 0, 1))])
  fist = add_box(rig, "HIT_fist.L", "arm.L")
  swing(rig, "Jab", "arm.L", markers=${MARKERS})
  record("mirrored", [4, 5, 6], lambda: fist.matrix_world.translation * Vector((-1, 1, 1)))
  slide(rig, "Walk", path="root:location")`,
    `${QUIET}
clips: { Other: { from: Jab, mirror: true } }
attacks: { Other: {}, Tuned: { clip: Other, hitboxes: { fist.R: { during: [4, 6], radius: 0.5 }, "*": { off: true, during: 6 } } }, Written: { clip: Other, windows: [{ startup: 3 }, { active: 3 }, { recovery: 15 }], hitboxes: { own: { bone: arm.R, offset: [0, 1, 0], radius: 0.1 } } } }`,
  );

  test("an empty that nothing keys hits in every attack, and changes hands in a mirrored one", async () => {
    const hero = await sided.load();
    expect(["Jab", "Other", "Walk"].map((state) => hero.hitboxesAt(state, 4).map(({ name }) => name))).toEqual([
      ["fist.L"],
      ["fist.R"],
      [],
    ]);
    expectAsRecorded(
      "mirrored",
      [4, 5, 6].map((frame) => hero.hitboxesAt("Other", frame)[0].from),
    );
    expectAsRecorded(
      "mirrored",
      [4, 5, 6].map((frame) => hero.hitboxesAt("Written", frame)[1].from),
    );
  });

  test("a mirrored state's settings change the empty and turn it off, on the side where it shows", async () => {
    const hero = await sided.load();
    expect([4, 6].map((frame) => hero.hitboxesAt("Tuned", frame))).toMatchObject([
      [{ name: "fist.R", radius: 0.5, from: hero.hitboxesAt("Other", 4)[0].from }],
      [],
    ]);
  });
});

describe("checks", () => {
  const doubtful = scene(
    "doubtful",
    `add_object("HIT_loose")
  for name in ("Jab", "Kick", "Far"):
      slide(rig, name, 0.1, (1, 21))`,
    `hurtboxes: { low: { bone: root, to: hand, radius: 0.2 } }
attacks:
  Jab: { ${WINDOWS} }
  Kick:
    ${WINDOWS}
    hitboxes: { foot: { bone: root, offset: [0, 0.5, 0], radius: 0.2, during: [5, 30] } }
    cancels: [{ during: recovery, into: [Jbb, Far] }]
  Far: { ${WINDOWS}, hitboxes: { fist: { bone: hand, offset: [0, 0.5, 2], radius: 0.1 } } }
clips: { Other: { from: Far, mirror: true } }`,
  );

  test("each names its cause", async () => {
    const codes =
      "cancel-into-nothing hitbox-off-skin hitbox-outside-window no-hitbox object-left-out outside-state skin-uncovered";
    const hero = await doubtful.load(...codes.split(" "), "no-hitbox");
    const found = (code: string) => doubtful.findings(code)[0];
    const unarmed = (name: string) => doubtful.findings("no-hitbox").find(({ clip }) => clip === name);
    expect([unarmed("Jab"), unarmed("Other")]).toMatchObject([{ frame: 4 }, { line: 8 }]);
    expect(found("hitbox-outside-window")).toMatchObject({ clip: "Kick", frame: 6 });
    expect(found("hitbox-off-skin")).toMatchObject({ clip: "Far", measured: expect.closeTo(1800, -1) });
    expect(found("skin-uncovered")).toMatchObject({ bone: "hand", measured: 33, line: 1 });
    expect(found("cancel-into-nothing")).toMatchObject({ line: 7, fix: expect.stringContaining('"Jab"') });
    expect(found("outside-state").line).toBe(6);
    expect(found("object-left-out").message).toContain("HIT_loose");
    expect(hero.data.states.Kick.cancels).toEqual([{ first: 6, last: 21, into: ["Far"] }]);
  });

  test.each(
    [
      ["hitboxes: { a: { bone: hnad, radius: 0.1 } }", 'names "hnad"', '"hand"'],
      ["hitboxes: { a: { bone: hand, radius: 0.1, during: actve } }", 'no window "actve"', '"active"'],
      ["hitboxes: { a: { bone: hand } }", "has no radius", "a radius"],
      ["hitboxes: { a: { bone: hand, radius: 0.1, shape: sphere, to: arm } }", "is a sphere", "Remove"],
      ["hurtboxes: { boby: { off: true } }", 'no hurtbox "boby"', '"body"'],
    ].map(([setting, ...words], at) => {
      const yaml = `hurtboxes: { body: { bone: root, radius: 3 } }\nattacks:\n  Jab:\n    ${WINDOWS}\n    ${setting}`;
      return [setting, scene(`mistake${at}`, 'slide(rig, "Jab", 1, (1, 21))', yaml), ...words] as const;
    }),
  )("%s is refused with its line", (_, made, message, fix) => {
    expect(made.refusal()).toMatchObject({
      line: 5,
      message: expect.stringContaining(message),
      fix: expect.stringContaining(fix),
    });
  });
});
