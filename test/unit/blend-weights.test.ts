import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { type BlendKind, blendWeights } from "../../src/controller/index.js";

function weightsAt(kind: BlendKind, points: number[][], ...at: number[]): number[] {
  const weights = new Float64Array(points.length).fill(Number.NaN);
  blendWeights(kind, points, at, weights);
  return [...weights];
}

const near = (...values: number[]) => values.map((value) => expect.closeTo(value, 9));
// The centre, then forward, right, back and left.
const CROSS = [
  [0, 0],
  [0, 1],
  [1, 0],
  [0, -1],
  [-1, 0],
];
const TWO_SPEEDS = [...CROSS, ...CROSS.slice(1).map(([x, y]) => [3 * x, 3 * y])];
const KINDS: BlendKind[] = ["1d", "simpleDirectional", "freeformDirectional", "freeformCartesian"];

test("1d goes straight between neighbours, and holds at the ends", () => {
  const points = [[0], [2], [6]];
  expect([-1, 0.5, 5, 9].map((x) => weightsAt("1d", points, x))).toEqual([
    [1, 0, 0],
    [0.75, 0.25, 0],
    [0, 0.25, 0.75],
    [0, 0, 1],
  ]);
});

test("simpleDirectional mixes the two directions on either side with the centre", () => {
  expect(weightsAt("simpleDirectional", CROSS, 0.25, 0.5)).toEqual(near(0.25, 0.5, 0.25, 0, 0));
  expect(weightsAt("simpleDirectional", CROSS, -3, -1)).toEqual(near(0, 0, 0, 0.25, 0.75));
  expect(weightsAt("simpleDirectional", CROSS.slice(1), 0, 0.6)).toEqual(near(0.7, 0.1, 0.1, 0.1));
});

test("freeformDirectional keeps the speed between two directions, which freeformCartesian does not", () => {
  const diagonal = Math.SQRT1_2 * 3;
  expect(weightsAt("freeformDirectional", TWO_SPEEDS, diagonal, diagonal)).toEqual(near(0, 0, 0, 0, 0, 0.5, 0.5, 0, 0));
  expect(weightsAt("freeformDirectional", TWO_SPEEDS, 0, 2)).toEqual(near(0, 0.5, 0, 0, 0, 0.5, 0, 0, 0));
  expect(weightsAt("freeformCartesian", TWO_SPEEDS, diagonal, diagonal)[1]).toBeGreaterThan(0.1);
});

test("freeformCartesian is straight along a side of a square, and even in its middle", () => {
  const square = [
    [0, 0],
    [1, 0],
    [0, 1],
    [1, 1],
  ];
  expect(weightsAt("freeformCartesian", square, 0.25, 0)).toEqual(near(0.75, 0.25, 0, 0));
  expect(weightsAt("freeformCartesian", square, 0.5, 0.5)).toEqual(near(0.25, 0.25, 0.25, 0.25));
});

describe.each(KINDS)("%s", (kind) => {
  const coordinate = fc.integer({ min: -40, max: 40 }).map((tenths) => tenths / 10);
  const placeOf = ([x, y]: number[]): string => {
    if (kind === "simpleDirectional" && (x !== 0 || y !== 0)) return Math.atan2(y, x).toFixed(9);
    return kind === "1d" ? `${x}` : `${x} ${y}`;
  };
  const layouts = fc
    .uniqueArray(
      fc.oneof(
        { arbitrary: fc.constant([0, 0]), weight: 1 },
        { arbitrary: fc.tuple(coordinate, coordinate), weight: 5 },
      ),
      { minLength: 1, maxLength: 9, selector: placeOf },
    )
    .map((points) => points.toSorted((a, b) => a[0] - b[0]));

  test("weights are never negative, and sum to 1", () => {
    const property = fc.property(layouts, coordinate, coordinate, (points, x, y) => {
      const weights = weightsAt(kind, points, 2 * x, 2 * y);
      expect(Math.min(...weights)).toBeGreaterThanOrEqual(0);
      expect(weights.reduce((sum, weight) => sum + weight)).toBeCloseTo(1, 12);
    });
    fc.assert(property, { seed: 10, numRuns: 500 });
  });

  test("at its own point a motion plays alone", () => {
    const property = fc.property(layouts, (points) => {
      for (const [own, point] of points.entries()) {
        expect(weightsAt(kind, points, ...point)).toEqual(points.map((_, k) => Number(k === own)));
      }
    });
    fc.assert(property, { seed: 10, numRuns: 500 });
  });

  test("weights do not jump, round a circle or through the origin", () => {
    const points = kind === "1d" ? [[-1], [0], [2]] : kind === "simpleDirectional" ? CROSS : TWO_SPEEDS;
    const paths = [0.4, 1, 2.2, 5].map((radius) => (t: number) => [radius * Math.cos(7 * t), radius * Math.sin(7 * t)]);
    paths.push((t) => [8 * (t - 0.5), 3 * (t - 0.5)]);
    for (const path of paths) {
      const all = Array.from({ length: 2001 }, (_, k) => weightsAt(kind, points, ...path(k / 2000)));
      const jumps = all
        .slice(1)
        .map((weights, k) => Math.max(...weights.map((weight, i) => Math.abs(weight - all[k][i]))));
      expect(Math.max(...jumps)).toBeLessThan(0.03);
    }
  });
});
