import { AccessorReader, type Decoder } from "../format/accessor-reader.js";
import { readGlb } from "../format/glb.js";
import {
  type AnimationJson,
  type ChannelTarget,
  clipsOf,
  type GltfJson,
  isNodeTarget,
  MESHOPT,
  materialTarget,
} from "../format/gltf-json.js";
import { curvesOf, type TargetedCurve } from "../format/pack.js";
import { KTX2 } from "../format/texture-formats.js";
import { JOINT_PATHS } from "../math/curve.js";
import { identityTrs, SCALE, TRS } from "../math/trs.js";
import { RuntimeError } from "./errors.js";
import { materialChannels } from "./material-channels.js";
import { type Channel, MovingParts } from "./moving-parts.js";
import { PackedClip } from "./packed-clip.js";
import { trusting } from "./parsing.js";
import { idOf } from "./snapshot.js";

/** Says which numbers a pose holds, and at which offsets. */
export interface PoseLayout {
  /** The nodes, in the order of the .glb. Parents come before their children. A root's `parent` is -1. */
  readonly nodes: readonly { name: string; parent: number }[];
  /** Each mesh's morph weights, by its node. */
  readonly morphs: readonly { node: number; offset: number; count: number }[];
  /** The meshes that clips show and hide. A node's mesh is shown while the number at `offset` is more than 0.5. */
  readonly visibility: readonly { node: number; offset: number }[];
  /** The values of materials that clips change. `pointer` leads to one within the .glb's material, as `emissiveFactor`. */
  readonly materials: readonly { material: number; pointer: string; offset: number; count: number }[];
  /** @internal For each kind of channel, the nodes that any clip moves. */
  readonly moving: Readonly<Record<"translation" | "rotation" | "scale", readonly number[]>>;
}

/** A .glb's skeleton and clips. Loading the meshes is left to the engine. */
export class Bundle {
  readonly layout: PoseLayout;
  readonly rest: Float32Array;
  readonly parts: MovingParts;
  /** This id is equal for all bundles whose `parts` are the same channels of the same nodes. */
  readonly channelsId: number;
  /** Where a pose has each curve, by the curve's name. */
  readonly curves: ReadonlyMap<string, number>;
  readonly #reader: AccessorReader;
  readonly #animations: Map<string, AnimationJson>;
  readonly #clips = new Map<string, PackedClip>();
  /** @internal */
  readonly needsKtx2: boolean;

  constructor(
    readonly bytes: Uint8Array,
    private readonly path: string,
    readonly decoder?: Decoder,
  ) {
    const glb = readGlb<GltfJson>(bytes);
    const { nodes, meshes, extensionsUsed } = glb.json;
    const animations = clipsOf(glb.json);
    if (extensionsUsed?.includes(MESHOPT) && !decoder) {
      throw new RuntimeError(
        "decoder",
        `${path} is in the compact profile. Give openLibrary { meshoptDecoder: MeshoptDecoder }, from three.js or meshoptimizer.`,
      );
    }
    this.needsKtx2 = glb.json.extensionsRequired?.includes(KTX2.extension) ?? false;
    this.#reader = new AccessorReader(glb, decoder);
    this.#animations = new Map(animations.map((animation) => [animation.name, animation]));

    const rest = nodes.flatMap(({ translation = [0, 0, 0], rotation = [0, 0, 0, 1], scale = [1, 1, 1] }) => [
      ...translation,
      ...rotation,
      ...scale,
    ]);
    const morphs = nodes.flatMap(({ mesh = -1 }, node) => {
      const weights = meshes?.[mesh]?.weights ?? [];
      return weights.length > 0
        ? [{ node, offset: rest.push(...weights) - weights.length, count: weights.length }]
        : [];
    });
    const shading = materialChannels(glb.json, animations).map(({ rest: own, ...channel }) => ({
      ...channel,
      offset: rest.push(...own) - own.length,
      count: own.length,
    }));
    this.rest = Float32Array.from(rest);
    this.curves = new Map(
      nodes.flatMap(({ extras }, node) => (extras?.curve === undefined ? [] : [[extras.curve, node * TRS]])),
    );
    const hiding = new Map(
      nodes.flatMap(({ extras }, node) => (extras?.hides === undefined ? [] : [[extras.hides, node]])),
    );

    const parents = new Map(nodes.flatMap(({ children = [] }, node) => children.map((child) => [child, node])));
    const movedBy = (path: string): number[] => [
      ...new Set(
        animations.flatMap(({ channels }) =>
          channels.flatMap(({ target }) => (isNodeTarget(target) && target.path === path ? target.node : [])),
        ),
      ),
    ];
    const moving = { translation: movedBy("translation"), rotation: movedBy("rotation"), scale: movedBy("scale") };
    const posed = {
      nodes: nodes.map(({ name = "" }, node) => ({ name, parent: parents.get(node) ?? -1 })),
      morphs,
      moving,
    };
    this.layout = {
      ...posed,
      visibility: [...hiding].map(([node, leaf]) => ({ node, offset: leaf * TRS + SCALE })),
      materials: shading.map(({ material, pointer, offset, count }) => ({ material, pointer, offset, count })),
    };

    const channels = [
      ...(["translation", "scale", "rotation"] as const).flatMap((path) => {
        const { offset, width } = JOINT_PATHS[path];
        return moving[path].map((node) => {
          // The nodes that hide a mesh switch together, whichever limbs they are on.
          const hides = nodes[node].extras?.hides;
          return {
            path,
            node: hides ?? node,
            offset: node * TRS + offset,
            count: width,
            isSwitch: hides !== undefined,
          };
        });
      }),
      ...morphs.flatMap((morph) => morphChannels(morph, meshes?.[nodes[morph.node].mesh ?? -1]?.extras?.targetNodes)),
      ...shading.map((channel) => ({ ...channel, path: "pointer" })),
    ];
    const noDifference = new Float32Array(rest.length);
    for (const node of nodes.keys()) noDifference.set(identityTrs(), node * TRS);
    this.parts = new MovingParts(channels, noDifference);
    this.channelsId = idOf(shading.length > 0 ? [posed, shading] : posed);
  }

  /** A clip is packed when it is first played. */
  clip(name: string, additive: boolean): PackedClip {
    const animation = this.#animations.get(name);
    const clip =
      this.#clips.get(name) ??
      trusting(this.path, () => this.#packed(animation ? curvesOf(animation, this.#reader) : [], additive));
    this.#clips.set(name, clip);
    return clip;
  }

  /** For curves that are not the bundle's own. */
  clipOf(curves: readonly TargetedCurve[], additive: boolean): PackedClip {
    return trusting(`A pack of ${this.path}`, () => this.#packed(curves, additive));
  }

  #packed(curves: readonly TargetedCurve[], additive: boolean): PackedClip {
    const placed = curves.flatMap((curve) => {
      const offset = this.#offsetOf(curve.target);
      return offset === undefined ? [] : { ...curve, offset };
    });
    return new PackedClip(additive ? this.parts.noDifference : this.rest, placed, this.parts);
  }

  /** Visibility's pointer has no place, since the scale of the nodes that hide the mesh says the same. */
  #offsetOf(target: ChannelTarget): number | undefined {
    const { morphs, materials } = this.layout;
    if (!isNodeTarget(target)) {
      const own = materialTarget(target);
      return materials.find(({ material, pointer }) => material === own?.material && pointer === own.pointer)?.offset;
    }
    const { node, path } = target;
    return path === "weights"
      ? morphs.find((morph) => morph.node === node)?.offset
      : node * TRS + JOINT_PATHS[path].offset;
  }
}

/** The correctives of an exact skin are masked with the limbs that they correct, and not with their mesh. */
function morphChannels({ node, offset, count }: PoseLayout["morphs"][number], targetNodes?: number[]): Channel[] {
  if (!targetNodes) return [{ path: "weights", node, offset, count }];
  return targetNodes.map((own, morph) => ({ path: "weights", node: own, offset: offset + morph, count: 1 }));
}
