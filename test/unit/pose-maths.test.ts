import { Euler, Object3D, Quaternion, Vector3 } from "three";
import { describe, expect, test } from "vitest";
import { Skeleton } from "../../src/controller/body/skeleton.js";
import { Rotation, Vector } from "../../src/controller/body/space.js";
import { figure, watched } from "../support/figure.js";

const { character } = await figure("{}");
const { nodes } = character.layout;
const SPINE = nodes.findIndex(({ name }) => name === "spine");

/** The same scattered numbers from -1 to 1 in every run. */
function scatter(): () => number {
  let count = 0;
  return () => Math.sin(++count * count);
}

const turnBy = (next: () => number) => new Quaternion().setFromEuler(new Euler(3 * next(), 3 * next(), 3 * next()));

test.each([0.01, 0.3, 0.5, 0.99, 1, 1.6, -0.5])("a blend by %f follows the arc, however wide that is", (weight) => {
  const next = scatter();
  for (let degrees = 0; degrees < 180; degrees += 2.5) {
    const from = turnBy(next);
    const axis = new Vector3(next(), next(), next()).normalize();
    const along = (share: number) =>
      new Quaternion().setFromAxisAngle(axis, (share * degrees * Math.PI) / 180).multiply(from);
    const [pose, other] = [character.createPose(), character.createPose()];
    const sign = Math.sign(next());
    from.toArray(pose, SPINE * 10 + 3);
    other.set(
      along(1)
        .toArray()
        .map((value) => value * sign),
      SPINE * 10 + 3,
    );
    character.blend(pose, other, weight);
    const blended = new Quaternion().fromArray(pose, SPINE * 10 + 3);
    const side = Math.sign(blended.dot(along(weight)));
    const expected = along(weight).toArray();
    expect(Math.hypot(...blended.toArray().map((value, k) => value * side - expected[k]))).toBeLessThan(1e-6);
  }
});

test.each(["blend", "add"] as const)("%s gives unit length to a rotation that a game wrote too long", (method) => {
  const [pose, other] = [character.createPose(), character.createPose()];
  other.set([0, 0.9, 0, 1.2], SPINE * 10 + 3);
  for (const weight of [0.5, 1]) {
    character[method](pose, other, weight);
    expect(new Quaternion().fromArray(pose, SPINE * 10 + 3).length()).toBeCloseTo(1, 6);
  }
});

describe("a skeleton", () => {
  const SCALES: Record<string, (next: () => number) => number[]> = {
    no: () => [1, 1, 1],
    even: (next) => Array(3).fill(1 + next() / 4),
    uneven: (next) => (next() > 0.5 ? [1 + next() / 4, 1, 1 - next() / 4] : [1, 1, 1]),
  };

  function positionInThree(pose: Float32Array, node: number): Vector3 {
    const objects = nodes.map(() => new Object3D());
    for (const [index, object] of objects.entries()) {
      object.position.fromArray(pose, index * 10);
      object.quaternion.fromArray(pose, index * 10 + 3);
      object.scale.fromArray(pose, index * 10 + 7);
      objects[nodes[index].parent]?.add(object);
    }
    return objects[node].getWorldPosition(new Vector3());
  }

  test.each(Object.keys(SCALES))("with %s scales knows where its nodes are after each change", (kind) => {
    const next = scatter();
    const anyNode = () => Math.floor(Math.abs(next()) * nodes.length) % nodes.length;
    const pose = character.createPose();
    for (const node of nodes.keys()) pose.set(SCALES[kind](next), node * 10 + 7);
    const skeleton = Skeleton.of(character).take(pose);
    for (let change = 0; change < 200; change++) {
      const turn = new Rotation().read(turnBy(next).toArray(), 0);
      if (change % 3 === 0) skeleton.turn(anyNode(), turn);
      else if (change % 3 === 1) skeleton.setRotation(anyNode(), turn);
      else skeleton.move(anyNode(), new Vector().set(next() / 10, next() / 10, next() / 10));
      const node = anyNode();
      expect(positionInThree(pose, node).distanceTo(skeleton.position(node, new Vector()))).toBeLessThan(2e-5);
    }
  });

  test("goes back to its pose if the ground's function has worked on another", async () => {
    const [plain, busy] = [await figure("feet: {}\nlookAt: {}"), await figure("feet: {}\nlookAt: {}")];
    const bystander = watched(busy.character);
    for (const { body } of [plain, busy]) {
      body.ground = (point) => {
        if (body === busy.body) bystander.frames(1);
        point.y = 0.6;
      };
    }
    for (const hero of [plain, busy]) hero.frames(30);
    expect(busy.at("foot.L").distanceTo(plain.at("foot.L"))).toBeLessThan(1e-5);
    expect(busy.at("foot.L").y).toBeCloseTo(0.68, 3);
  });
});
