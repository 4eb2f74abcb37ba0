import { Document, NodeIO } from "@gltf-transform/core";
import { Euler, Matrix4, Object3D, Quaternion, Vector3 } from "three";
import { parse } from "yaml";
import { controllerSchema } from "../../src/config/controller-schema.js";
import { Controller } from "../../src/controller/index.js";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.js";
import type { CharacterData } from "../../src/index.js";
import { bakeController, type ControllerRules } from "../../src/pipeline/data/controller/bake-controller.js";
import { type Character, openLibrary, type Place } from "../../src/runtime/index.js";
import type { ClipNames } from "../../src/spec/names.js";
import { sha256 } from "./cli.js";
import { publishedInMemory } from "./in-memory.js";

type Triple = [number, number, number];
type Bone = [name: string, parent: string, at: Triple];

const side = (s: string, x: number): Bone[] => [
  [`thigh.${s}`, "hips", [0.1 * x, 0.95, 0]],
  [`thigh.${s}.001`, `thigh.${s}`, [0.1 * x, 0.74, 0.04]],
  [`shin.${s}`, `thigh.${s}.001`, [0.1 * x, 0.53, 0.08]],
  [`shin.${s}.001`, `shin.${s}`, [0.1 * x, 0.305, 0.04]],
  [`foot.${s}`, `shin.${s}.001`, [0.1 * x, 0.08, 0]],
  [`arm.${s}`, "chest", [0.2 * x, 1.45, 0]],
  [`arm.${s}.001`, `arm.${s}`, [0.2 * x, 1.3, 0]],
  [`forearm.${s}`, `arm.${s}.001`, [0.2 * x, 1.15, 0]],
  [`hand.${s}`, `forearm.${s}`, [0.2 * x, 1.15, 0.3]],
  [`eye.${s}`, "head", [0.03 * x, 1.72, 0.08]],
];

/** A person with twist bones, and with its forearms held forward. */
const BONES: Bone[] = [
  ["root", "", [0, 0, 0]],
  ["hips", "root", [0, 1, 0]],
  ["spine", "hips", [0, 1.15, 0]],
  ["chest", "spine", [0, 1.3, 0]],
  ["neck", "chest", [0, 1.5, 0]],
  ["head", "neck", [0, 1.62, 0]],
  ...side("L", 1),
  ...side("R", -1),
  ["blade", "hand.R", [0, 1.2, 0.8]],
  ["shield", "forearm.L", [0.25, 1.15, 0.2]],
];
const indexOf = (name: string): number => BONES.findIndex(([other]) => other === name);
/** Every bone but the root lies at an odd angle, as rolled bones do. */
const restTurn = (bone: number) => new Quaternion().setFromEuler(new Euler(bone * 0.7, bone * 1.9, bone * -1.3));
const restWorld = (bone: number) =>
  bone < 0
    ? new Matrix4()
    : new Matrix4().compose(new Vector3(...BONES[bone][2]), restTurn(bone), new Vector3(1, 1, 1));

/** Each clip turns bones by rotation vectors on the character's axes, given the time, and may shift the hips. */
type Motion = (seconds: number) => Record<string, Triple>;
const flinch =
  (x: number, z: number): Motion =>
  () => ({ spine: [x, 0, z], hips: [x / 2, 0.2, z / 2], shift: [-z / 4, 0, x / 4] });
const MOTIONS: Record<string, Motion> = {
  Idle: () => ({}),
  Sway: (t) => ({ spine: [0, 0.5 * Math.sin(2 * Math.PI * t), 0], shift: [0.1 * Math.sin(2 * Math.PI * t), 0, 0] }),
  Bow: (t) => ({ spine: [0.6 + 0.2 * Math.cos(2 * Math.PI * t), 0, 0], shift: [0, -0.2, 0] }),
  Slash: (t) => ({ "arm.R": [0.3 * (t - 0.5), 0, 0] }),
  Swipe: (t) => ({ chest: [0, 4 * Math.min(0, t - 0.45), 0] }),
  Front: flinch(-0.4, 0),
  Back: flinch(0.4, 0),
  Left: flinch(0, 0.4),
  Right: flinch(0, -0.4),
};
const ADDITIVE = ["Front", "Back", "Left", "Right"];
const SOCKETS = { blade: "blade", shield: "shield", chest: "chest", neck: "neck", belly: "spine" };
const LIMBS = {
  leftArm: { from: "arm.L", to: "hand.L" },
  rightArm: { from: "arm.R", to: "hand.R" },
  stub: { from: "forearm.L", to: "hand.L" },
};
const WINDOWS = [{ name: "active", first: 28, last: 51 }];

const DATA = {
  fps: 60,
  joints: BONES.map(([name], node) => ({ name, node })),
  masks: { hit: BONES.map(([name]) => Number(name !== "root")), none: BONES.map(() => 0) },
  sockets: Object.fromEntries(Object.entries(SOCKETS).map(([name, bone]) => [name, { node: indexOf(bone) }])),
  limbs: Object.fromEntries(
    Object.entries(LIMBS).map(([name, { from, to }]) => [
      name,
      { nodes: [...BONES.keys()].slice(indexOf(from), indexOf(to) + 1) },
    ]),
  ),
  clips: Object.fromEntries(
    Object.keys(MOTIONS).map((name) => {
      const kind = ADDITIVE.includes(name) ? { additive: { reference: "rest" } } : { loopStart: 1 };
      return [name, { frames: 60, events: [], errorMm: 0, ...kind }];
    }),
  ),
  states: Object.fromEntries(["Slash", "Swipe"].map((clip) => [clip, { clip, play: "tail", windows: WINDOWS }])),
} as unknown as CharacterData;

async function writeGlb(): Promise<Uint8Array> {
  const document = new Document();
  const buffer = document.createBuffer();
  const nodes = BONES.map(([name, parent], bone) =>
    document.createNode(name).setMatrix(restWorld(indexOf(parent)).invert().multiply(restWorld(bone)).toArray()),
  );
  for (const [bone, [, parent]] of BONES.entries())
    (nodes[indexOf(parent)] ?? document.createScene()).addChild(nodes[bone]);
  const times = Array.from({ length: 61 }, (_, frame) => frame / 60);
  const accessor = (type: "SCALAR" | "VEC3" | "VEC4", values: number[]) =>
    document.createAccessor("", buffer).setType(type).setArray(Float32Array.from(values));
  for (const [name, motion] of Object.entries(MOTIONS)) {
    const animation = document.createAnimation(name);
    const isAdditive = ADDITIVE.includes(name);
    for (const part of Object.keys(motion(0))) {
      const bone = indexOf(part === "shift" ? "hips" : part);
      const values = times.flatMap((time) => {
        const vector = new Vector3(...motion(time)[part]);
        if (part === "shift") return vector.add(new Vector3(0, isAdditive ? 0 : 1, 0)).toArray();
        vector.applyQuaternion(restTurn(bone).invert());
        const turn = new Quaternion().setFromAxisAngle(vector.clone().normalize(), vector.length());
        return (isAdditive ? turn : turn.premultiply(new Quaternion(...nodes[bone].getRotation()))).toArray();
      });
      const sampler = document.createAnimationSampler().setInput(accessor("SCALAR", times));
      sampler.setOutput(accessor(part === "shift" ? "VEC3" : "VEC4", values));
      const channel = document.createAnimationChannel().setSampler(sampler).setTargetNode(nodes[bone]);
      animation.addSampler(sampler).addChannel(channel.setTargetPath(part === "shift" ? "translation" : "rotation"));
    }
  }
  return new NodeIO().writeBinary(document);
}
const glb = await writeGlb();

const LAYERS = `
parameters: { bow: trigger, cut: trigger }
layers:
  base:
    states: { Idle: Idle, Sway: Sway, Bow: Bow, Slash: Slash, Swipe: Swipe, Airborne: { clip: Idle, footIk: 0 } }
    any: [{ to: Bow, when: bow, inertial: true, seconds: 0.4 }, { to: Bow, when: cut, seconds: 0 }]
`;

/** Bakes the body's settings for the figure. */
export function bakeFigure(yaml: string, body = {}): { data: CharacterData; errors: Diagnostic[] } {
  const diagnostics: Diagnostic[] = [];
  const controller = controllerSchema.parse({ ...parse(LAYERS), ...parse(yaml) });
  const settings = { controller, placeOf: () => ({}), body, sockets: SOCKETS, limbs: LIMBS };
  const nodes = BONES.map(([name, parent], bone) => {
    const rest = restWorld(bone).elements.filter((_, k) => k % 4 < 3);
    return { name, kind: "bone", parent: indexOf(parent), rest };
  });
  const known = { data: DATA, names: { resolve: (name: string) => name } as ClipNames, nodes };
  const data = { ...DATA, controller: bakeController(settings as unknown as ControllerRules, known, diagnostics) };
  return { data, errors: diagnostics.filter(({ severity }) => severity === "error") };
}

/** A pose in three.js's scene graph, which says where things are without the code under test. */
function inThree({ layout }: Character, pose: Float32Array, { x, y, z, yaw }: Place) {
  function objectOf(node: number): Object3D {
    const object = new Object3D();
    if (node < 0) return object.translateX(x).translateY(y).translateZ(z).rotateY(yaw);
    object.position.fromArray(pose, node * 10);
    object.quaternion.fromArray(pose, node * 10 + 3);
    object.scale.fromArray(pose, node * 10 + 7);
    objectOf(layout.nodes[node].parent).add(object);
    return object;
  }
  function named(name: string): Object3D {
    const node = layout.nodes.findIndex((other) => other.name === name);
    if (node < 0) throw new Error(`There is no node ${name}.`);
    return objectOf(node);
  }
  return {
    at: (name: string) => named(name).getWorldPosition(new Vector3()),
    turn: (name: string) => named(name).getWorldQuaternion(new Quaternion()).normalize(),
  };
}

/** A running controller, and ways to measure it. */
export function watched(character: Character, place: Partial<Place> = {}) {
  const controller = new Controller(character);
  Object.assign(controller.place, place);
  const scene = () => inThree(character, controller.pose, controller.place);
  const rest = inThree(character, character.createPose(), { x: 0, y: 0, z: 0, yaw: 0 });
  return {
    character,
    controller,
    body: controller.body,
    at: (name: string) => scene().at(name),
    turn: (name: string) => scene().turn(name),
    /** Where a direction that the bone had at rest now points. */
    pointing: (name: string, ...way: Triple) =>
      new Vector3(...way).applyQuaternion(rest.turn(name).invert()).applyQuaternion(scene().turn(name)),
    /** A direction of the character's, in the world. */
    way: (...way: Triple) => new Vector3(...way).applyEuler(new Euler(0, controller.place.yaw, 0)),
    play: (state: string) => controller.layers[0].play(state),
    frames(count: number, seconds = 1 / 60): void {
      for (let frame = 0; frame < count; frame++) controller.update(seconds);
    },
  };
}

export async function figure(yaml: string, place: Partial<Place> = { x: 3, y: 0.5, z: -2, yaw: 2.2 }) {
  const { data, errors } = bakeFigure(yaml);
  if (errors.length > 0) throw new Error(JSON.stringify(errors));
  const bundle = { path: "hero/hero.glb", sha256: sha256(glb), bytes: glb.length };
  const { files, read } = publishedInMemory({ hero: data }, { bundle });
  files[bundle.path] = glb;
  const made = watched(await (await openLibrary(read)).load("hero"), place);
  made.frames(1);
  return made;
}

export type Figure = ReturnType<typeof watched>;

/** The largest change of velocity along a path, in metres a second. A jump in position is one too. */
export function worstJolt(path: Vector3[], seconds: number): number {
  const jolts = path.slice(2).map((point, k) =>
    point
      .clone()
      .add(path[k])
      .addScaledVector(path[k + 1], -2)
      .length(),
  );
  return Math.max(...jolts) / seconds;
}
