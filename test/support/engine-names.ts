import { Document, NodeIO } from "@gltf-transform/core";
import { engineNameFindings, type NodeNames } from "../../src/gltf/engine-names.js";

export const NO_NODES: NodeNames = { scene: "hero", bones: [], holders: [], objects: [], skinned: [] };

/** No name ends in a digit, so one that does after loading was numbered by the engine. */
export const NAME_CASES: NodeNames[] = [
  ...[...'.:@/"% -['].map((mark) => ({ skinned: [`Sword${mark}L`, "Sword_L"] })),
  { skinned: ["Sword.L", "SwordL"] },
  { skinned: ["Sword", "sword"] },
  { objects: ["Sword.L", "Sword_L"] },
  { objects: ["Sword.L"], skinned: ["Sword_L"] },
  { bones: ["hand.L", "hand_L"] },
  { bones: ["hand"], skinned: ["hand"] },
  { bones: ["hand"], objects: ["hand"] },
  { bones: ["hand_L"], skinned: ["hand.L"] },
  { bones: ["hand.L"], skinned: ["hand_L"] },
  { bones: ["hand.L"], holders: ["hand.L"], objects: ["Sword"], skinned: ["hand_L"] },
  { bones: ["hand.L"], holders: ["hand.L"], objects: ["hand_L"] },
  { skinned: ["hero"] },
  { skinned: ["Hero"] },
  { objects: ["hero"] },
  { bones: ["hero"] },
  { scene: "old hero", skinned: ["old_hero"] },
  { skinned: ["Skeleton3D"] },
  { bones: ["Skeleton3D"] },
].map((names) => ({ ...NO_NODES, ...names }));

export function warnsOf(names: NodeNames, engine: string): boolean {
  return engineNameFindings(names, []).some(({ message }) => message.split(",")[0].includes(engine));
}

/** A .glb that is laid out as a bundle is. Each object is a mesh on the first holder, or else on the root. */
export function nodesFile({ scene: id, bones, holders, objects, skinned }: NodeNames): Promise<Uint8Array> {
  const document = new Document();
  const buffer = document.createBuffer();
  const floats = (...values: number[]) => document.createAccessor("", buffer).setArray(Float32Array.from(values));
  const triangle = () =>
    document.createPrimitive().setAttribute("POSITION", floats(0, 0, 0, 1, 0, 0, 0, 1, 0).setType("VEC3"));
  const top = document.createNode("Rig");
  const scene = document.createScene(id).addChild(top);
  const skin = document.createSkin(id).addJoint(top);
  document.getRoot().setDefaultScene(scene);
  for (const bone of bones.map((name) => document.createNode(name))) {
    top.addChild(bone);
    skin.addJoint(bone);
  }
  const holder = top.listChildren().find((bone) => holders.includes(bone.getName())) ?? top;
  for (const name of objects)
    holder.addChild(document.createNode(name).setMesh(document.createMesh(name).addPrimitive(triangle())));
  for (const name of skinned) {
    const primitive = triangle()
      .setAttribute("JOINTS_0", floats().setArray(new Uint8Array(12)).setType("VEC4"))
      .setAttribute("WEIGHTS_0", floats(1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0).setType("VEC4"));
    scene.addChild(document.createNode(name).setSkin(skin).setMesh(document.createMesh(name).addPrimitive(primitive)));
  }
  const sampler = document.createAnimationSampler().setInput(floats(0, 1));
  sampler.setOutput(floats(0, 0, 0, 1, 0, 0).setType("VEC3"));
  const channel = document.createAnimationChannel().setSampler(sampler).setTargetNode(top);
  document.createAnimation("Walk").addSampler(sampler).addChannel(channel.setTargetPath("translation"));
  return new NodeIO().writeBinary(document);
}
