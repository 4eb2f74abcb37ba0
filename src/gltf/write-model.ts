import { Document, Logger, type mat4, type Node, NodeIO, type Skin, type vec3, type vec4 } from "@gltf-transform/core";
import { ALL_EXTENSIONS, EXTMeshoptCompression, KHRMeshQuantization } from "@gltf-transform/extensions";
import type { Skinning, SourceMesh } from "../clip/mesh.js";
import { morphGroups, type Rig } from "../clip/rig.js";
import type { Skeleton } from "../clip/skeleton.js";
import { affine, inverse, product } from "../math/affine.js";
import { ROTATION, SCALE } from "../math/trs.js";
import { Z_UP_TO_Y_UP } from "../passes/to-game-space.js";
import { withPositionsOnGrid } from "./grid-views.js";
import { packPrimitive } from "./pack-primitive.js";
import type { Encoder } from "./packers.js";
import { withOwnSparseViews } from "./sparse-views.js";
import { Placement } from "./vertex-columns.js";

export interface ModelInput {
  name: string;
  /** What Blender's exporter wrote. Empty for a character with no mesh. */
  exported: Uint8Array;
  meshes: readonly { mesh: SourceMesh; skinning?: Skinning }[];
  rig: Rig;
  skeleton: Skeleton;
  toleranceMetres: number;
  keepCustomAttributes: boolean;
  /** Present for the compact profile. */
  encoder?: Encoder;
}

export interface WrittenModel {
  glb: Uint8Array;
  /** For each mesh: its node, and Blender's vertex for each of its vertices, primitive after primitive. */
  meshes: { node: number; vertices: Uint32Array }[];
  morphNodes: number[];
}

// Rounding to this grid moves a vertex by at most 0.87 of the grid's step.
const GRID_SHARE_OF_TOLERANCE = 0.125;

/** The exporter's meshes and materials on the game skeleton, with no clips yet. */
export async function writeModel(input: ModelInput): Promise<WrittenModel> {
  const { rig, skeleton, encoder } = input;
  const io = new NodeIO().setLogger(new Logger(Logger.Verbosity.SILENT)).registerExtensions(ALL_EXTENSIONS);
  const document = input.exported.length > 0 ? await io.readBinary(input.exported) : new Document();
  const root = document.getRoot();
  if (root.listBuffers().length === 0) document.createBuffer();
  const exportedMeshes = new Map(root.listNodes().map((node) => [node.getName(), node.getMesh()]));
  for (const old of [...root.listNodes(), ...root.listScenes()]) old.dispose();

  const joints = addJoints(document, skeleton);
  const scene = document.createScene(input.name).addChild(joints[0]);
  root.setDefaultScene(scene);
  const skinJoints = [...skeleton.joints.keys()].filter(
    (joint) => rig.nodes[skeleton.joints[joint].node].kind !== "object",
  );
  const skin = addSkin(document, skinJoints, joints, input);
  const jointOf = skeleton.carriers.map((joint) => skinJoints.indexOf(joint));
  const gridExponent = Math.floor(Math.log2(input.toleranceMetres * GRID_SHARE_OF_TOLERANCE));
  const grid = encoder ? 2 ** gridExponent : 0;

  const meshes = input.meshes.map(({ mesh: source, skinning }) => {
    const mesh = exportedMeshes.get(source.exportedNode);
    if (!mesh) throw new Error(`Blender's exporter left out ${source.name}.`);
    const node = skinning ? document.createNode(source.name).setSkin(skin) : joints[skeleton.carriers[source.node]];
    if (skinning) scene.addChild(node);
    const morphs = rig.morphs.filter((morph) => morph.object === source.name);
    node.setMesh(mesh.setName(source.name).setWeights(morphs.map((morph) => morph.rest)));
    const placement = new Placement(product(source.bake, inverse(Z_UP_TO_Y_UP)), grid);
    const options = { placement, skinning, jointOf, keepCustomAttributes: input.keepCustomAttributes, encoder };
    const vertices = mesh.listPrimitives().flatMap((primitive) => [...packPrimitive(document, primitive, options)]);
    return { node: root.listNodes().indexOf(node), vertices: Uint32Array.from(vertices) };
  });

  for (const accessor of root.listAccessors()) if (accessor.listParents().length === 1) accessor.dispose();
  if (encoder) {
    const method = EXTMeshoptCompression.EncoderMethod.FILTER;
    document.createExtension(EXTMeshoptCompression).setRequired(true).setEncoderOptions({ method });
    if (meshes.length > 0) document.createExtension(KHRMeshQuantization).setRequired(true);
    io.registerDependencies({ "meshopt.encoder": encoder });
  }
  root.getAsset().generator = "Clipwright";
  const nodeOf = (object: string): number => meshes[input.meshes.findIndex(({ mesh }) => mesh.name === object)].node;
  const glb = await io.writeBinary(document);
  return {
    glb: encoder ? await withPositionsOnGrid(glb, gridExponent) : withOwnSparseViews(glb),
    meshes,
    morphNodes: morphGroups(rig.morphs).map(({ object }) => nodeOf(object)),
  };
}

function addJoints(document: Document, skeleton: Skeleton): Node[] {
  const nodes: Node[] = [];
  for (const { name, parent, rest } of skeleton.joints) {
    const node = document.createNode(name);
    node
      .setTranslation(rest.slice(0, ROTATION) as vec3)
      .setRotation(rest.slice(ROTATION, SCALE) as vec4)
      .setScale(rest.slice(SCALE) as vec3);
    nodes[parent]?.addChild(node);
    nodes.push(node);
  }
  return nodes;
}

/** Vertices are stored in world space at rest, so a joint's inverse bind matrix is the inverse of its rest matrix. */
function addSkin(
  document: Document,
  skinJoints: readonly number[],
  joints: readonly Node[],
  { name }: ModelInput,
): Skin {
  const matrices = skinJoints.flatMap((joint) => {
    const world: mat4 = joints[joint].getWorldMatrix();
    const m = inverse(affine(world.filter((_, index) => index % 4 < 3)));
    return [m[0], m[1], m[2], 0, m[3], m[4], m[5], 0, m[6], m[7], m[8], 0, m[9], m[10], m[11], 1];
  });
  const accessor = document
    .createAccessor()
    .setType("MAT4")
    .setArray(Float32Array.from(matrices))
    .setBuffer(document.getRoot().listBuffers()[0]);
  const skin = document.createSkin(name).setSkeleton(joints[0]).setInverseBindMatrices(accessor);
  for (const joint of skinJoints) skin.addJoint(joints[joint]);
  return skin;
}
