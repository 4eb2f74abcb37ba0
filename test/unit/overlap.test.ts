import { Line3, Vector3 } from "three";
import { expect, test } from "vitest";
import { decodeTrack, encodeTrack } from "../../src/format/box-tracks.js";
import { findHit, overlaps, type Stance } from "../../src/runtime/index.js";
import { seeded } from "../support/random.js";

type Point = [number, number, number];
const HERE = { x: 0, y: 0, z: 0 };
const ball = (at: Point, radius = 0.1) => ({ from: at, to: at, radius });

test("a track is Base64 VLQ, as in a source map, of each number's difference from a straight line", () => {
  const xs = [16, 15, 14, 1013];
  expect(encodeTrack(xs.flatMap((x) => [x, 0, 2, 0, 0, 0, 0]))).toBe("gBDAw+B,,E");
});

test("any track reads back whole", () => {
  const random = seeded(1);
  for (let round = 0; round < 200; round++) {
    const steps = Array.from(
      { length: 7 * (1 + (round % 9)) },
      () => Math.round((random() - 0.5) * 10 ** (random() * 8)) + 0,
    );
    expect([...decodeTrack(encodeTrack(steps), steps.length / 7)]).toEqual(steps);
  }
});

test("a fast fist does not pass through, whether the arm or the whole character moves", () => {
  const [target, past] = [ball([0, 1, 1]), ball([0, 1, 2])];
  expect(overlaps(past, HERE, target, HERE)).toBe(false);
  expect(overlaps({ ...past, lastFrom: [0, 1, 0], lastTo: [0, 1, 0] }, HERE, target, HERE)).toBe(true);
  expect(overlaps(past, { ...HERE, last: { ...HERE, z: -2 } }, target, HERE)).toBe(true);
  expect(overlaps(past, { ...HERE, facing: -1, last: HERE }, ball([0, 1, 0]), HERE)).toBe(false);
  expect(() => overlaps(past, { ...HERE, x: Number.NaN }, target, HERE)).toThrow(RangeError);
});

test("a hit is the first hitbox whose group has not hit yet", () => {
  const hitboxes = [
    ["early", "kick"],
    ["late", "kick"],
    ["toe", undefined],
  ].map(([name = "", group]) => ({ ...ball([0, 0, 1]), name, group }));
  const hit = (spent: string[], facing = 1) =>
    findHit(hitboxes, { ...HERE, facing }, [ball([5, 0, 0]), ball([0, 0, 0])], { ...HERE, z: 1 }, spent)?.name;
  expect([hit([]), hit(["kick"]), hit(["kick", "toe"]), hit([], -1)]).toEqual(["early", "toe", undefined, undefined]);
});

test("swept capsules in any stance agree with a search along the sweep, by three.js's geometry", () => {
  const random = seeded(2);
  const point = (): Point => [random() * 2 - 1, random() * 2 - 1, random() * 2 - 1];
  const stance = (): Stance => ({
    x: random(),
    y: random(),
    z: random(),
    yaw: random() * 7,
    facing: random() < 0.5 ? -1 : 1,
  });
  const placed = (at: Point, { x, y, z, yaw = 0, facing }: Stance) =>
    new Vector3(...at)
      .applyAxisAngle(new Vector3(0, 1, 0), yaw + (facing === 1 ? 0 : Math.PI))
      .add(new Vector3(x, y, z));
  const outcomes = { true: 0, false: 0 };
  for (let round = 0; round < 400; round++) {
    const [from, lastFrom, start] = [point(), point(), point()];
    const [to, lastTo] = round % 3 ? [point(), point()] : [from, lastFrom];
    const end: Point =
      round % 4 === 0
        ? start
        : round % 4 === 1
          ? [start[0] + to[0] - from[0], start[1] + to[1] - from[1], start[2] + to[2] - from[2]]
          : point();
    const [last, victim] = [stance(), stance()];
    const attacker = { ...(round % 4 === 1 ? victim : stance()), last };
    const target = new Line3(placed(start, victim), placed(end, victim));
    let least = Number.POSITIVE_INFINITY;
    for (let step = 0; step <= 500; step++) {
      const [a, b] = [
        [from, lastFrom],
        [to, lastTo],
      ].map(([now, before]) => placed(now, attacker).lerp(placed(before, last), step / 500));
      least = Math.min(least, Math.sqrt(new Line3(a, b).distanceSqToLine3(target)));
    }
    if (Math.abs(least - 0.4) < 0.005) continue;
    const found = overlaps(
      { from, to, lastFrom, lastTo, radius: 0.3 },
      attacker,
      { from: start, to: end, radius: 0.1 },
      victim,
    );
    expect(found, `round ${round}`).toBe(least < 0.4);
    outcomes[`${found}`]++;
  }
  expect(Math.min(outcomes.true, outcomes.false)).toBeGreaterThan(80);
});
