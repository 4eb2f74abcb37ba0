import { expect, test } from "vitest";
import { baked, controlled } from "../support/controlled.js";

const comboOf = (first: string) => `
parameters: { attack: trigger, hit: bool }
layers:
  base:
    combos: [{ on: attack, chain: [${first}, Chop], bufferSeconds: 0.05, seconds: 0 }]
    states:
      Idle: Idle
      ${first}: { clip: ${first}, transitions: [{ to: Idle, seconds: 0 }] }
      Chop: { clip: Chop, transitions: [{ to: Idle }] }`;

/** The state frame of the first attack on which Chop starts, if the second press comes as frame `press` begins. */
async function cancelledOn(first: string, press: number, hit = false): Promise<number | undefined> {
  const { set, frames } = await controlled(comboOf(first));
  set("hit", hit);
  for (let frame = 1; frame < 30; frame++) {
    if (frame === 1 || frame === press) set("attack");
    if (frames(1) === "Chop") return frame;
  }
  return undefined;
}

// Poke cancels into Chop on frames 6 to 8, and on 20 to 22 when it has hit. Its recovery begins on frame 13.
test.each([
  ["a buffered press waits for the cancel to open", 4, false, 5],
  ["a press in the cancel acts at once", 8, false, 8],
  ["a press after it does nothing, even in the recovery", 9, false, undefined],
  ["a cancel with a condition stays shut", 21, false, undefined],
  ["until the parameter of that name is set", 21, true, 21],
])("%s", async (_, press, hit, frame) => {
  expect(await cancelledOn("Poke", press, hit)).toBe(frame);
});

test("an attack whose cancels lead elsewhere plays out, and the build says so", async () => {
  expect(await cancelledOn("Shove", 15)).toBeUndefined();
  expect(baked(comboOf("Shove")).findings.map(({ code }) => code)).toEqual(["cancel-into-nothing"]);
  expect(baked(comboOf("Poke")).findings).toEqual([]);
});
