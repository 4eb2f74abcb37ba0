import { Euler, Matrix4, Quaternion, Vector3 } from "three";
import { expect, test } from "vitest";
import { toLocalPoses } from "../../src/clip/local-poses.js";
import { emptyMotion } from "../../src/clip/motion.js";
import type { Track } from "../../src/clip/track.js";
import { bytesOf, packerFor } from "../../src/gltf/packers.js";
import { turnCorrector, withCorrections } from "../../src/passes/correct-turns.js";
import { makeSkeleton } from "../../src/passes/make-skeleton.js";
import { jointChannels } from "../../src/passes/split-channels.js";

const packer = await packerFor("compact");
const TIMES = [...Array(12).keys()];
const SECONDS = Float32Array.from(TIMES);
const REACH = 0.25;
const UP = new Vector3(0, 1, 0);
const UNSCALED = new Vector3(1, 1, 1);

const turn = (angle: number) => new Quaternion().setFromEuler(new Euler(angle, angle * 0.7, angle * -0.4));
const affineOf = ({ elements }: Matrix4) => elements.filter((_, index) => index % 4 < 3);

/** A restless shoulder, a still elbow with the given scale, and a restless wrist, each a metre above the last. */
function arm(elbowScale: Vector3, allowance = 1e-4) {
  const poses = TIMES.map((time) => {
    const world = new Matrix4();
    return [
      new Matrix4().compose(UP, turn(Math.sin(time)), UNSCALED),
      new Matrix4().compose(UP, turn(0.5), elbowScale),
      new Matrix4().compose(UP, turn(Math.cos(time * 2)), UNSCALED),
    ].map((local) => world.multiply(local).clone());
  });
  const nodes = poses[0].map((world, index) => ({
    name: `bone${index}`,
    kind: "bone" as const,
    parent: index - 1,
    rest: affineOf(world),
    correction: affineOf(new Matrix4()),
    sampled: true,
    length: REACH,
    reach: REACH,
  }));
  const rig = { nodes, morphs: [] };
  const skeleton = makeSkeleton(rig, []);
  const motion = emptyMotion(TIMES, nodes.length, 0);
  motion.worlds.set(poses.flat().flatMap(affineOf));
  const subject = { motion, ideal: toLocalPoses(motion, skeleton.joints), rig, skeleton, fps: 1 };
  const plain = jointChannels(subject.ideal, rig, skeleton);
  const allowances = plain.map(() => allowance);
  const channels = withCorrections(plain, allowances, subject, { times: TIMES, seconds: SECONDS, keySets: [] });
  return { poses, subject, channels, rotations: channels.filter(({ path }) => path === "rotation") };
}

test("only restless rotations correct, and a lever ends at the head of the first such joint", () => {
  const { rotations } = arm(UNSCALED);
  expect(rotations.map(({ corrects }) => corrects ?? false)).toEqual([true, false, true]);
  // A quaternion moves by half the angle, and the wrist's reach is left out.
  expect(rotations[1].levers[0]).toBeCloseTo(2);
});

test("a lever stays whole if the allowance has no room for a 16-bit quaternion's length", () => {
  expect(arm(UNSCALED, 1e-5).rotations[1].levers[0]).toBeCloseTo(2 * (1 + REACH));
});

test.each([
  ["plain", UNSCALED],
  ["mirrored", new Vector3(-1, 1, 1)],
])("a wrist faces the right way under a shoulder that is off, through a %s elbow", (_, elbowScale) => {
  const { poses, subject, channels, rotations } = arm(elbowScale);
  const shoulder = TIMES.map((time) => turn(Math.sin(time) + 0.01));
  const bytes = bytesOf(Float32Array.from(shoulder.flatMap((rotation) => rotation.toArray())));
  const track: Track = { target: 0, path: "rotation", stepped: false, seconds: SECONDS, storage: "float", bytes };
  const tracks = channels.map((channel) => (channel === rotations[0] ? track : undefined));
  const { values } = turnCorrector(channels, tracks, subject, packer)(rotations[2]);

  const wristScale = new Vector3().fromArray(subject.skeleton.joints[2].rest, 7);
  for (const time of TIMES) {
    const { elements } = new Matrix4()
      .compose(UP, shoulder[time], UNSCALED)
      .multiply(new Matrix4().compose(UP, turn(0.5), elbowScale))
      .multiply(new Matrix4().compose(UP, new Quaternion().fromArray(values, time * 4), wristScale));
    for (let at = 0; at < 12; at++) expect(elements[at]).toBeCloseTo(poses[time][2].elements[at], 5);
  }
});
