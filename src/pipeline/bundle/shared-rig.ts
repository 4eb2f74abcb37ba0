import { digestOf } from "../../cache/digest.js";
import { Digested } from "../../cache/step-inputs.js";
import type { Rig } from "../../clip/rig.js";
import { POSITION } from "../../math/affine.js";

/**
 * Keys are reduced by how far each bone's skin reaches, so two bodies on one skeleton would get different keys. For a
 * pack, each bone is taken to reach as far as the skeleton is long, or a few times that. Most bodies then agree.
 */
export function sharedRig(rig: Digested<Rig>): Digested<Rig> {
  const bones = rig.value.nodes.filter(({ kind }) => kind === "bone");
  const extents = [0, 1, 2].map((axis) => {
    const places = bones.map(({ rest }) => rest[POSITION + axis]);
    return Math.max(...places) - Math.min(...places);
  });
  const size = Math.max(...extents, ...bones.map(({ length }) => length));
  if (!(size > 0)) return rig;
  const nodes = rig.value.nodes.map((node) =>
    node.kind === "object"
      ? node
      : { ...node, reach: size * 2 ** Math.max(0, Math.ceil(Math.log2(node.reach / size))) },
  );
  return new Digested({ ...rig.value, nodes, isShared: true }, digestOf([rig, "shared"]));
}
