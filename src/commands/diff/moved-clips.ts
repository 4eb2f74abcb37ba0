import { sha256 } from "../../cache/digest.js";
import { nodeError } from "../../clip/error-measure.js";
import type { CharacterData } from "../../format/character-data.js";
import type { BundlePlayer } from "../../gltf/bundle-player.js";
import { bytesOf } from "../../gltf/packers.js";
import { AFFINE } from "../../math/affine.js";

/** @internal */
export interface Side {
  data: CharacterData;
  player: BundlePlayer;
}

/** The bone and frame at which a clip differs most from its old version. */
export interface MovedClip {
  clip: string;
  distanceMm: number;
  /** A bone, or the object whose morph or transform changed. */
  bone: string;
  frame: number;
}

// Two bundles of the same motion differ by their own errors, and also by this much rounding in their floats.
const NOISE_MM = 0.01;

/** Compares the clips that both sides have, on the frames that both have. @internal */
export function movedClips(before: Side, after: Side): MovedClip[] {
  const [oldNodes, newNodes] = [before, after].map(carriers);
  const reaches = after.player.reaches();
  const pairs = [...newNodes].flatMap(([key, { name, node }]) => {
    const old = oldNodes.get(key)?.node;
    return old === undefined
      ? []
      : [{ name, old, node, extent: { reach: reaches[node], length: 0 }, morphs: after.player.morphReaches(node) }];
  });
  const sameNodes = JSON.stringify(before.player.json.nodes) === JSON.stringify(after.player.json.nodes);

  return Object.keys(after.data.clips)
    .filter((clip) => Object.hasOwn(before.data.clips, clip))
    .flatMap((clip) => {
      if (sameNodes && keysDigest(before, clip) === keysDigest(after, clip)) return [];
      const [old, now] = [before.data.clips[clip], after.data.clips[clip]];
      let worst: MovedClip = { clip, distanceMm: 0, bone: "", frame: 1 };
      for (let frame = 1; frame <= Math.min(old.frames, now.frames); frame++) {
        const [a, b] = [before, after].map(({ data, player }) =>
          player.pose(clip, (frame - 1) / after.data.fps, data.clips[clip].additive !== undefined),
        );
        for (const { name, old: oldNode, node, extent, morphs } of pairs) {
          const [oldWeights, weights] = [a.morphWeights.get(oldNode), b.morphWeights.get(node)];
          const morphed = morphs.reduce(
            (sum, reach, morph) => sum + Math.abs((oldWeights?.[morph] ?? 0) - (weights?.[morph] ?? 0)) * reach,
            0,
          );
          const distanceMm = (nodeError(a.worlds, oldNode * AFFINE, b.worlds, node * AFFINE, extent) + morphed) * 1000;
          if (distanceMm > worst.distanceMm + NOISE_MM) worst = { clip, distanceMm, bone: name, frame };
        }
      }
      return worst.distanceMm > errorOf(before, clip) + errorOf(after, clip) + NOISE_MM
        ? [{ ...worst, distanceMm: Math.round(worst.distanceMm * 100) / 100 }]
        : [];
    });
}

/** An additive clip is stored as differences from its stored reference, so it carries the reference's error too. */
function errorOf({ data: { clips } }: Side, clip: string): number {
  const reference = clips[clip].additive?.reference;
  return clips[clip].errorMm + (typeof reference === "object" ? clips[reference.clip].errorMm : 0);
}

/** Finds the node that holds each bone's or object's whole matrix. For a stretched bone, that is its scale joint. */
function carriers({ data, player }: Side): Map<string, { name: string; node: number }> {
  const joints = new Map(data.joints.map((joint) => [joint.node, joint]));
  return new Map(
    player.json.nodes.map(({ name: own = "" }, node) => {
      const name = joints.get(joints.get(node)?.scaleOf ?? -1)?.name ?? own;
      return [`${joints.has(node)} ${name}`, { name, node }];
    }),
  );
}

function keysDigest({ player }: Side, clip: string): string {
  return sha256(...[...player.keysOf(clip)].map((part) => (typeof part === "string" ? part : bytesOf(part))));
}
