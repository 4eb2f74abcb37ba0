import fc from "fast-check";
import { Euler, Object3D, Quaternion, QuaternionKeyframeTrack, Vector3, VectorKeyframeTrack } from "three";
import { describe, expect, test } from "vitest";
import { emptyMotion } from "../../src/clip/motion.js";
import type { Rig } from "../../src/clip/rig.js";
import type { Packer } from "../../src/clip/track.js";
import { runSliced } from "../../src/concurrency/slices.js";
import { packerFor } from "../../src/gltf/packers.js";
import { makeSkeleton } from "../../src/passes/make-skeleton.js";
import { reduceClip } from "../../src/passes/reduce-clip.js";

const FPS = 60;
const REACH = 0.3;
const POINTS = [[], [REACH], [0, REACH], [0, 0, REACH], [-REACH]].map((point) => new Vector3(...point));

const between = (min: number, max: number) => fc.integer({ min: min * 1000, max: max * 1000 }).map((n) => n / 1000);
const wave = (most: number) => fc.record({ size: fc.oneof(fc.constant(0), between(0, most)), speed: between(0, 0.6) });
const bone = fc.record({ up: fc.nat(2), length: between(0.05, 0.6), turn: wave(3), slide: wave(2), grow: wave(0.2) });
type Bone = typeof bone extends fc.Arbitrary<infer Value> ? Value : never;

const parentOf = (bones: Bone[], index: number) => (index === 0 ? -1 : Math.max(0, index - 1 - bones[index].up));
const worldOf = (object: Object3D) => object.matrixWorld.elements.filter((_, index) => index % 4 < 3);

/** The hierarchy in three.js. Frame 0 is the rest pose. */
function posed(bones: Bone[], frame: number): Object3D[] {
  const objects = bones.map(() => new Object3D());
  const at = ({ size, speed }: Bone["turn"], rate = 1) => size * Math.sin(speed * rate * frame);
  for (const [index, { length, turn, slide, grow }] of bones.entries()) {
    objects[index].position.set(at(slide), length, at(slide, 0.3));
    objects[index].setRotationFromEuler(new Euler(at(turn), at(turn, 0.7), at(turn, 0.2)));
    objects[index].scale.setScalar(1 + at(grow));
    objects[parentOf(bones, index)]?.add(objects[index]);
  }
  objects[0].updateMatrixWorld();
  return objects;
}

/** Reduces the motion, plays the result with three.js's interpolants, and measures it against the original. */
async function reduceAndPlay(bones: Bone[], frames: number, toleranceMetres: number, packer: Packer) {
  const nodes = posed(bones, 0).map((object, index) => ({
    name: `bone${index}`,
    kind: "bone" as const,
    parent: parentOf(bones, index),
    rest: worldOf(object),
    correction: [1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0],
    sampled: true,
    length: REACH,
    reach: REACH,
  }));
  const rig: Rig = { nodes, morphs: [], properties: [] };
  const poses = Array.from({ length: frames }, (_, frame) => posed(bones, frame));
  const motion = emptyMotion([...poses.keys()], bones.length, 0);
  motion.worlds.set(poses.flat().flatMap(worldOf));
  const clip = await runSliced(
    reduceClip(motion, { rig, skeleton: makeSkeleton(rig, []), fps: FPS, toleranceMetres, packer }),
  );

  const played = posed(bones, 0);
  const curves = clip.tracks.map(({ target, path, seconds, storage, bytes }) => {
    const Track = path === "rotation" ? QuaternionKeyframeTrack : VectorKeyframeTrack;
    const { position, quaternion, scale } = played[target];
    const property = path === "rotation" ? quaternion : path === "scale" ? scale : position;
    return { property, curve: new Track(path, seconds, packer.unpack(storage, bytes)).createInterpolant() };
  });
  const distances = poses.flatMap((pose, frame) => {
    for (const { property, curve } of curves) {
      property.fromArray(curve.evaluate(frame / FPS));
      if (property instanceof Quaternion) property.normalize();
    }
    played[0].updateMatrixWorld();
    return pose.flatMap((object, index) =>
      POINTS.map((point) => object.localToWorld(point.clone()).distanceTo(played[index].localToWorld(point.clone()))),
    );
  });
  return { clip, worst: Math.max(...distances) };
}

describe.each([
  ["standard", await packerFor("standard")],
  ["compact", await packerFor("compact")],
])("the %s profile", (_, packer) => {
  test("keeps random hierarchies in random motion within the tolerance", async () => {
    const bones = fc.array(bone, { minLength: 1, maxLength: 10 });
    const tolerance = fc.constantFrom(0.0001, 0.0005, 0.005);
    const property = fc.asyncProperty(
      bones,
      fc.integer({ min: 1, max: 40 }),
      tolerance,
      async (bones, frames, metres) => {
        const { clip, worst } = await reduceAndPlay(bones, frames, metres, packer);
        expect(worst).toBeLessThanOrEqual(metres);
        expect(clip.error.metres).toBeLessThanOrEqual(metres);
      },
    );
    await fc.assert(property, { seed: 1, numRuns: 40 });
  });

  test("stores nothing for what is still, and few keys for what is slow", async () => {
    const still = { size: 0, speed: 0 };
    const bones = [still, { size: 0.3, speed: 0.02 }].map((turn) => ({
      up: 0,
      length: 0.3,
      turn,
      slide: still,
      grow: still,
    }));
    const { tracks } = (await reduceAndPlay(bones, 60, 0.0005, packer)).clip;
    expect(tracks).toMatchObject([{ target: 1, path: "rotation" }]);
    expect(tracks[0].seconds.length).toBeLessThan(20);
  });
});
