import { emptyMotion, type Motion, worldOffset } from "../clip/motion.js";
import { propertyOffsets, type RigProperty } from "../clip/properties.js";
import type { Morph, Rig, RigNode } from "../clip/rig.js";
import { swapSides } from "../clip/sides.js";
import { affine, inverse, invert, multiply, POSITION, product, transformPoint } from "../math/affine.js";
import { distance } from "../math/vector.js";

/**
 * Moves each node by the mirror image, across X, of its twin's movement from rest.
 *
 * This does not depend on the bones' own axes, so their rolls need not match.
 */
export function mirrorMotion(motion: Motion, { nodes, morphs, properties }: Rig): Motion {
  const mirrored = emptyMotion(motion.times, motion.nodeCount, motion.morphCount, motion.propertyWidth);
  const [inverted, first, second] = [affine(), affine(), affine()];

  for (const [index, { twin, rides, flip, toTwin: after }] of twinAxes(nodes).entries()) {
    const node = nodes[index];
    const rest = affine(node.rest);
    const parentRest = rides ? affine(nodes[node.parent].rest) : affine();
    const offset = product(inverse(parentRest), rest);
    const before = product(inverse(parentRest), flip, parentRest);

    for (let pose = 0; pose < motion.times.length; pose++) {
      const [from, to] = [worldOffset(motion, pose, twin), worldOffset(motion, pose, index)];
      if (!rides) {
        multiply(first, 0, flip, 0, motion.worlds, from);
        multiply(mirrored.worlds, to, first, 0, after, 0);
        continue;
      }
      const parentAt = worldOffset(motion, pose, node.parent);
      if (invert(inverted, 0, motion.worlds, parentAt)) {
        multiply(first, 0, inverted, 0, motion.worlds, from);
        multiply(second, 0, before, 0, first, 0);
        multiply(first, 0, second, 0, after, 0);
      } else {
        first.set(offset);
      }
      multiply(mirrored.worlds, to, mirrored.worlds, parentAt, first, 0);
    }
  }

  for (const [index, twin] of twinMorphs(morphs).entries()) {
    for (let at = 0; at < motion.weights.length; at += motion.morphCount) {
      mirrored.weights[at + index] = motion.weights[at + twin];
    }
  }
  const offsets = propertyOffsets(properties);
  for (const [index, twin] of twinProperties(properties).entries()) {
    for (let at = 0; at < motion.properties.length; at += motion.propertyWidth)
      mirrored.properties.set(
        motion.properties.subarray(at + offsets[twin], at + offsets[twin + 1]),
        at + offsets[index],
      );
  }
  return mirrored;
}

/** For each node: its twin, the mirror in the world, and that mirror from the node's own space to the twin's. */
export function twinAxes(nodes: readonly RigNode[]) {
  return twinNodes(nodes).map((twin, index) => {
    const node = nodes[index];
    // A node with no twin is mirrored relative to its parent, so that a sword stays in its hand.
    const rides = twin === index && node.parent >= 0;
    const flip = reflection(rides ? node : nodes[0]);
    return { twin, rides, flip, toTwin: product(inverse(affine(nodes[twin].rest)), flip, affine(node.rest)) };
  });
}

/** The pair of bones whose heads or tails are furthest from being each other's mirror images at rest. */
export function worstAsymmetry(nodes: readonly RigNode[]): { bone: string; twin: string; metres: number } | undefined {
  const flip = reflection(nodes[0]);
  const pairs = twinNodes(nodes).flatMap((twin, index) => {
    const [own, other] = [nodes[index], nodes[twin]];
    if (twin <= index || own.kind !== "bone") return [];
    const image = product(flip, affine(other.rest));
    const gaps = [0, 1].map((end) =>
      distance(
        transformPoint(affine(own.rest), 0, 0, own.length * end, 0),
        transformPoint(image, 0, 0, other.length * end, 0),
      ),
    );
    return [{ bone: own.name, twin: other.name, metres: Math.max(...gaps) }];
  });
  return pairs.sort((a, b) => b.metres - a.metres).at(0);
}

/** The matrix that mirrors X about the node's rest position. */
function reflection({ rest }: RigNode): Float64Array {
  return affine([-1, 0, 0, 0, 1, 0, 0, 0, 1, 2 * rest[POSITION], 0, 0]);
}

/**
 * Each node's twin on the other side. An object that is fixed to its parent has no motion to swap, so it is its own
 * twin.
 */
function twinNodes(nodes: readonly RigNode[]): number[] {
  const indices = new Map(nodes.map(({ kind, name }, index) => [`${kind}:${name}`, index]));
  return nodes.map(({ kind, name, sampled }, index) => {
    const twin = indices.get(`${kind}:${swapSides(name)}`) ?? index;
    return sampled && nodes[twin].sampled ? twin : index;
  });
}

function twinMorphs(morphs: readonly Morph[]): number[] {
  return morphs.map(({ object, name }, index) => {
    const on = (holder: string): number =>
      morphs.findIndex((other) => other.object === holder && other.name === swapSides(name));
    return [on(swapSides(object)), on(object)].find((twin) => twin >= 0) ?? index;
  });
}

function twinProperties(properties: readonly RigProperty[]): number[] {
  const keyOf = (property: RigProperty, holder: string): string =>
    JSON.stringify([
      property.kind,
      holder,
      "pointer" in property && property.pointer,
      "part" in property && [property.part, property.name],
    ]);
  const indices = new Map(properties.map((property, index) => [keyOf(property, property.holder), index]));
  return properties.map((property, index) => indices.get(keyOf(property, swapSides(property.holder))) ?? index);
}
