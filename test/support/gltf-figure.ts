/** A small skinned figure that tests change and write as glTF, and a comparison of two files in three.js. */

import { type Accessor, type Animation, Document, type GLTF, type Node, NodeIO, type vec3 } from "@gltf-transform/core";
import { ALL_EXTENSIONS } from "@gltf-transform/extensions";
import { PNG } from "pngjs";
import { Matrix4, type Mesh, Quaternion, Vector3 } from "three";
import { readGlb, writeGlb } from "../../src/format/glb.js";
import type { ThreePlayer } from "./three-player.js";

export const io = new NodeIO().registerExtensions(ALL_EXTENSIONS);

/** The environment of a machine that has no Blender. */
export const NO_BLENDER = { CLIPWRIGHT_BLENDER: "no-such-blender" };

export function turn(axis: vec3, degrees: number): [number, number, number, number] {
  return new Quaternion().setFromAxisAngle(new Vector3(...axis), (degrees * Math.PI) / 180).toArray();
}

export function pixel(red: number): Buffer {
  const png = new PNG({ width: 1, height: 1 });
  png.data.set([red, 0, 0, 255]);
  return PNG.sync.write(png);
}

/** Hips at a height of 1 m, a spine and a head above them, a skinned body with a morph, a hat and a socket. */
export class Figure {
  readonly document = new Document();
  readonly #buffer = this.document.createBuffer();
  readonly scene = this.document.createScene();
  readonly armature = this.document.createNode("Rig");
  readonly hips = this.node("hips", this.armature, [0, 1, 0]);
  readonly spine = this.node("spine", this.hips, [0, 0.4, 0]).setRotation(turn([0, 1, 0], 90));
  readonly head = this.node("head", this.spine, [0, 0.3, 0]);
  readonly material = this.document
    .createMaterial("Cloth")
    .setBaseColorTexture(
      this.document.createTexture("red").setImage(pixel(200)).setMimeType("image/png").setURI("red skin.png"),
    );
  readonly body = this.skinned("Body", [this.hips, this.spine, this.head]);
  readonly hat = this.node("Hat", this.head, [0, 0.2, 0.1]).setScale([0.2, 0.1, 0.2]).setMesh(this.mesh());
  readonly socket = this.node("Grip", this.spine, [0.3, 0, 0]).setRotation(turn([1, 0, 0], 40));
  readonly wave = this.document.createAnimation("Wave");

  constructor() {
    this.scene.addChild(this.armature);
    this.key(
      this.spine,
      "rotation",
      [0, 0.5, 1],
      [turn([0, 1, 0], 90), turn([0, 0, 1], 50), turn([1, 0, 0], -30)].flat(),
    );
    this.key(this.hips, "translation", [0, 1], [0, 1, 0, 0.2, 0.9, 0.5]);
    this.key(this.body, "weights", [0, 1], [0, 1]);
  }

  node(name: string, parent: Node, translation: vec3 = [0, 0, 0]): Node {
    const node = this.document.createNode(name).setTranslation(translation);
    parent.addChild(node);
    return node;
  }

  accessor(type: GLTF.AccessorType, values: number[] | Uint8Array<ArrayBuffer>): Accessor {
    const array = Array.isArray(values) ? new Float32Array(values) : values;
    return this.document.createAccessor().setType(type).setArray(array).setBuffer(this.#buffer);
  }

  /** One triangle. */
  mesh() {
    const primitive = this.document
      .createPrimitive()
      .setAttribute("POSITION", this.accessor("VEC3", [-0.3, 1, 0, 0.3, 1.4, 0, 0, 1.9, 0]))
      .setAttribute("NORMAL", this.accessor("VEC3", [0, 0, 1, 0, 0, 1, 0, 0, 1]))
      .setAttribute("TANGENT", this.accessor("VEC4", [1, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 1]))
      .setAttribute("TEXCOORD_0", this.accessor("VEC2", [0, 0, 1, 0, 0.5, 1]))
      .setAttribute("COLOR_0", this.accessor("VEC3", [1, 0, 0, 0, 1, 0, 0, 0, 1]))
      .setMaterial(this.material);
    return this.document.createMesh().addPrimitive(primitive);
  }

  /** A mesh that is bound to three joints, in the pose that they have now. */
  skinned(name: string, joints: Node[]): Node {
    const mesh = this.mesh().setWeights([0.25]);
    const bulge = this.document.createPrimitiveTarget("Bulge");
    mesh
      .listPrimitives()[0]
      .setAttribute("JOINTS_0", this.accessor("VEC4", Uint8Array.of(0, 0, 0, 0, 0, 1, 0, 0, 2, 1, 0, 0)))
      .setAttribute("WEIGHTS_0", this.accessor("VEC4", [1, 0, 0, 0, 0.4, 0.6, 0, 0, 0.8, 0.2, 0, 0]))
      .addTarget(bulge.setAttribute("POSITION", this.accessor("VEC3", [0, 0, 0, 0, 0, 0.2, 0, 0, 0])));
    const binds = joints.flatMap((joint) => new Matrix4().fromArray(joint.getWorldMatrix()).invert().toArray());
    const skin = this.document.createSkin().setInverseBindMatrices(this.accessor("MAT4", binds));
    for (const joint of joints) skin.addJoint(joint);
    return this.node(name, this.armature).setMesh(mesh).setSkin(skin);
  }

  key(
    node: Node,
    path: GLTF.AnimationChannelTargetPath,
    times: number[],
    values: number[],
    {
      interpolation = "LINEAR",
      animation = this.wave,
    }: { interpolation?: GLTF.AnimationSamplerInterpolation; animation?: Animation } = {},
  ): void {
    const sampler = this.document
      .createAnimationSampler()
      .setInput(this.accessor("SCALAR", times))
      .setOutput(this.accessor(path === "weights" ? "SCALAR" : path === "rotation" ? "VEC4" : "VEC3", values))
      .setInterpolation(interpolation);
    const channel = this.document.createAnimationChannel().setTargetNode(node).setTargetPath(path).setSampler(sampler);
    animation.addSampler(sampler).addChannel(channel);
  }

  /** `edit` changes the JSON, for what a document cannot hold. */
  async glb(edit: (json: Required<GLTF.IGLTF>) => unknown = () => {}): Promise<Uint8Array> {
    const { json, binary } = readGlb<Required<GLTF.IGLTF>>(await io.writeBinary(this.document));
    edit(json);
    return writeGlb(JSON.stringify(json), [binary]);
  }
}

/** In metres: how far the worst vertex of either file is from every vertex of the other, in their present poses. */
export function distanceBetween(a: ThreePlayer, b: ThreePlayer): number {
  const [first, second] = [a, b].map(({ gltf }) => {
    const points: Vector3[] = [];
    gltf.scene.traverse((item) => {
      const mesh = item as Mesh;
      for (let at = 0; mesh.isMesh && at < mesh.geometry.attributes.position.count; at++)
        points.push(mesh.getVertexPosition(at, new Vector3()).applyMatrix4(mesh.matrixWorld));
    });
    return points;
  });
  const furthest = (from: Vector3[], to: Vector3[]): number =>
    from.reduce(
      (worst, point) =>
        Math.max(
          worst,
          to.reduce((least, other) => Math.min(least, point.distanceToSquared(other)), Infinity),
        ),
      0,
    );
  return Math.sqrt(Math.max(furthest(first, second), furthest(second, first)));
}
