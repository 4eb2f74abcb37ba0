import { type Body, type BodyPart, recogniseBody } from "../../clip/body-parts.js";
import { ancestorsOf, nodeNamed, type RigNode } from "../../clip/rig.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import { failure } from "../../diagnostics/failure.js";
import { suggest } from "../../diagnostics/wording.js";
import type { CharacterData, LimbData } from "../../format/character-data.js";
import { affine, positionDistance } from "../../math/affine.js";
import { type MaskParts, presetMask, subtreeMask } from "../../passes/make-mask.js";
import type { BundleSummary } from "../bundle/bundle.js";
import { bodyNode } from "../plan/clip-baking.js";
import type { CharacterSource } from "../sources/common/source.js";

export type RigDataSettings = Pick<CharacterSettings, "masks" | "sockets" | "limbs" | "body" | "placeOf">;

/** Bakes the masks, sockets and limbs. A key is left out if the character has none of that kind. */
export function bakeRigData(
  { masks, sockets, limbs, body, placeOf }: RigDataSettings,
  { rig: { nodes }, boneNames }: CharacterSource,
  { joints, nodeOf }: BundleSummary,
): Pick<CharacterData, "masks" | "sockets" | "limbs"> {
  const named = (name: string, ...path: string[]): number => {
    const found = nodeNamed(nodes, name);
    if (found >= 0) return found;
    const message = `${path.join(".")} names "${name}", but the character has no such bone or attached object.`;
    const choices = new Set([...boneNames, ...nodes.map((node) => node.name)]);
    throw failure("content", "unknown-name", message, suggest(name, choices), placeOf(path));
  };

  const baked = {
    masks: mapValues(masks, (mask, name) => {
      const weights =
        typeof mask === "string"
          ? presetMask(nodes, mask, maskParts(body, nodes, `masks.${name}`))
          : subtreeMask(
              nodes,
              new Map(Object.entries(mask.bones).map(([bone, weight]) => [named(bone, "masks", name), weight])),
            );
      return joints.map(({ node, scaleOf, segmentOf }) => weights[nodeOf.indexOf(scaleOf ?? segmentOf ?? node)]);
    }),
    sockets: mapValues(sockets, (target, name) => ({ node: nodeOf[named(target, "sockets", name)] })),
    limbs: mapValues(limbs, ({ from, to }, name): LimbData => {
      const [top, end] = [from, to].map((bone) => named(bone, "limbs", name));
      const line = [end, ...ancestorsOf(nodes, end)];
      if (line.indexOf(top) < 1) {
        const message = `limbs.${name} runs from "${from}" to "${to}", which is not below it in the game skeleton.`;
        const fix = "Start at the shoulder or the hip, or join the bones up with export.bones.parents.";
        throw failure("content", "broken-limb", message, fix, placeOf(["limbs", name]));
      }
      const chain = line.slice(0, line.indexOf(top) + 1).reverse();
      const rests = chain.map((node) => affine(nodes[node].rest));
      const reach = rests.slice(1).reduce((sum, rest, index) => sum + positionDistance(rest, 0, rests[index], 0), 0);
      return { nodes: chain.map((node) => nodeOf[node]), reach: Math.round(reach * 1e6) / 1e6 };
    }),
  };
  return Object.fromEntries(Object.entries(baked).filter(([, entries]) => Object.keys(entries).length > 0));
}

function maskParts(named: Body, nodes: readonly RigNode[], setting: string): MaskParts {
  const body = recogniseBody(nodes, named);
  const nodeOf = (part: BodyPart): number => bodyNode(named, nodes, part, setting);
  const known = (...parts: BodyPart[]): number[] => parts.filter((part) => body[part] !== undefined).map(nodeOf);
  const upper = known("chest", "head", "leftHand", "rightHand");
  return {
    hips: nodeOf("hips"),
    upper: upper.length > 0 ? upper : [nodeOf("chest")],
    feet: known("leftFoot", "rightFoot"),
  };
}

function mapValues<From, To>(
  record: Readonly<Record<string, From>>,
  change: (value: From, name: string) => To,
): Record<string, To> {
  return Object.fromEntries(Object.entries(record).map(([name, value]) => [name, change(value, name)]));
}
