import fc from "fast-check";
import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { expect, test } from "vitest";
import { affine, determinant, inverse, invert, product, transformPoint } from "../../src/math/affine.js";
import { slerp } from "../../src/math/interpolate.js";
import { compose, decompose, identityTrs } from "../../src/math/trs.js";

fc.configureGlobal({ seed: 1, numRuns: 200 });

const between = (min: number, max: number) => fc.integer({ min: min * 1000, max: max * 1000 }).map((n) => n / 1000);
const triple = (part: fc.Arbitrary<number>) => fc.tuple(part, part, part);
const angle = fc.oneof(between(-4, 4), fc.constantFrom(0, Math.PI / 2, Math.PI));
const rotation = triple(angle).map((angles) => new Quaternion().setFromEuler(new Euler(...angles)));
const mirrorable = fc.oneof(between(0.1, 4), between(-4, -0.1));

const transform = (scale: fc.Arbitrary<number>) =>
  fc.tuple(triple(between(-10, 10)), rotation, triple(scale)).map(([t, r, s]) => ({
    trs: Float64Array.of(...t, ...r.toArray(), ...s),
    matrix: new Matrix4().compose(new Vector3(...t), r, new Vector3(...s)),
  }));
const sheared = fc.tuple(transform(mirrorable), transform(mirrorable)).map(([a, b]) => a.matrix.multiply(b.matrix));

const ours = (matrix: Matrix4) => affine(matrix.elements.filter((_, index) => index % 4 < 3));

function expectNear(actual: ArrayLike<number>, expected: ArrayLike<number>, within = 1e-8): void {
  expect(Math.max(...Array.from(expected, (value, index) => Math.abs(value - actual[index])))).toBeLessThan(within);
}

function recomposed(matrix: Matrix4): Float64Array {
  const [trs, out] = [identityTrs(), affine()];
  decompose(trs, 0, ours(matrix), 0);
  compose(out, 0, trs, 0);
  return out;
}

test("products, inverses, determinants and points agree with three.js", () => {
  fc.assert(
    fc.property(sheared, sheared, triple(between(-5, 5)), (a, b, point) => {
      expectNear(product(ours(a), ours(b)), ours(a.clone().multiply(b)));
      expectNear(inverse(ours(a)), ours(a.clone().invert()));
      expectNear([determinant(ours(a), 0)], [a.determinant()]);
      expectNear(transformPoint(ours(a), 0, ...point), new Vector3(...point).applyMatrix4(a).toArray());
    }),
  );
});

test("a flat matrix has no inverse", () => {
  expect(invert(affine(), 0, ours(new Matrix4().makeScale(1, 0, 1)), 0)).toBe(false);
});

test("compose agrees with three.js", () => {
  fc.assert(
    fc.property(transform(mirrorable), ({ trs, matrix }) => {
      const out = affine();
      compose(out, 0, trs, 0);
      expectNear(out, ours(matrix));
    }),
  );
});

test("decompose loses nothing of a mirrored transform, or of one with axes scaled to nothing", () => {
  fc.assert(
    fc.property(transform(fc.oneof(mirrorable, fc.constant(0))), ({ matrix }) => {
      expectNear(recomposed(matrix), ours(matrix));
    }),
  );
});

test("decompose keeps a sheared bone's head and tail", () => {
  const headAndY = (m: Float64Array) => [...m.subarray(3, 6), ...m.subarray(9)];
  fc.assert(fc.property(sheared, (matrix) => expectNear(headAndY(recomposed(matrix)), headAndY(ours(matrix)))));
});

test("slerp agrees with three.js", () => {
  fc.assert(
    fc.property(rotation, rotation, between(0, 1), (a, b, t) => {
      // Half a turn apart, either way round is right.
      fc.pre(Math.abs(a.dot(b)) > 1e-4);
      const out = new Float64Array(4);
      const keys = Float32Array.of(...a.toArray(), ...b.toArray());
      slerp(out, 0, keys, 0, 4, t);
      // Its length counts too: the error bound holds only if we play keys as three's mixer does.
      const expected = [0, 0, 0, 0];
      Quaternion.slerpFlat(expected, 0, [...keys], 0, [...keys], 4, t);
      expectNear([...out], expected, 1e-10);
    }),
  );
});
