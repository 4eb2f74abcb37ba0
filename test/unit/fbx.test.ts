import fc from "fast-check";
import { Euler, Matrix4 } from "three";
import { describe, expect, test } from "vitest";
import { fbxSchema, resolveFbx } from "../../src/config/fbx-schema.js";
import { eulerAngles } from "../../src/math/euler.js";
import { fbxNames } from "../../src/output/fbx/file-names.js";

describe("the names of FBX files", () => {
  const bare = resolveFbx({ engine: "unity", meshName: "{character}", clipName: "{clip}" });

  test("follow the patterns, and keep letters of any script", () => {
    expect(fbxNames(resolveFbx("unreal"), "hero", ["Walk", "../歩く: é", "{character}"])).toEqual({
      mesh: "SK_hero",
      clips: ["AN_hero_Walk", "AN_hero____歩く__é", "AN_hero__character_"],
    });
  });

  test("avoid Windows's devices, and mark only those that would meet", () => {
    const marked = (name: string) => expect.stringMatching(new RegExp(`^${name}~[\\da-f]{12}$`));
    expect(fbxNames(bare, "hero", ["NUL", "com1", "Run", "run", "Hero", "Idle"])).toEqual({
      mesh: "hero",
      clips: ["NUL_", "com1_", marked("Run"), marked("run"), marked("Hero"), "Idle"],
    });
  });

  test("are safe and distinct for any clips", () => {
    const unit = fc.constantFrom(..."aAéß /\\:*?.~_\0😀", "e\u0301", "SS", "歩".repeat(40));
    const clips = fc.uniqueArray(fc.oneof(fc.string({ unit, maxLength: 3 }), fc.string({ unit: "binary" })), {
      maxLength: 40,
    });
    const property = fc.property(clips, (list) => {
      const { mesh, clips: names } = fbxNames(bare, "a", list);
      const asOnDisk = [mesh, ...names].map((name) => name.normalize("NFD").toUpperCase());
      expect(new Set(asOnDisk).size).toBe(list.length + 1);
      for (const name of names) {
        expect(name).toMatch(/^[^\p{C}<>:"/\\|?*. ]+$/u);
        expect(Buffer.byteLength(name)).toBeLessThan(128);
      }
    });
    fc.assert(property, { seed: 1 });
  });

  test.each([{ clipName: "AN_{character}" }, { clipName: "../{clip}" }, { meshName: "{clip}" }, { meshName: "a.fbx" }])(
    "cannot be set to %j",
    (names) => expect(fbxSchema.safeParse({ engine: "unreal", ...names }).success).toBe(false),
  );
});

test("angles give the rotation back, in and near gimbal lock too, and stay near the last ones", () => {
  const matrixOf = (x: number, y: number, z: number) =>
    Float64Array.from(new Matrix4().makeRotationFromEuler(new Euler(x, y, z, "ZYX")).elements).filter(
      (_, index) => index % 4 < 3,
    );
  const angle = fc.double({ min: -20, max: 20, noNaN: true });
  const locked = fc.constantFrom(0, 1e-12, 1e-8, 1e-5).map((off) => Math.PI / 2 + off);
  const property = fc.property(angle, fc.oneof(angle, locked), angle, (x, y, z) => {
    const found = eulerAngles(matrixOf(x, y, z), [x + 0.1, y - 0.1, z + 0.1]);
    expect([...matrixOf(...found)]).toEqual([...matrixOf(x, y, z)].map((value) => expect.closeTo(value, 7)));
    expect(found).toEqual([x, y, z].map((value) => expect.closeTo(value, 0)));
  });
  fc.assert(property, { seed: 1 });
});
