/** Skeletons of any build, naming, rest pose and bone roll, made in three.js, with a walk whose feet do not slide. */

import { Document, NodeIO } from "@gltf-transform/core";
import { Bone, Group, Matrix4, Quaternion, Vector3 } from "three";
import { emptyMotion, type Motion } from "../../src/clip/motion.js";
import type { Joints } from "./retargeting.js";
import { matrixAt, rigOf, type ThreeRig } from "./three-rigs.js";

export interface Build {
  /** The names of: hips, spine, neck, head, shoulder, upper arm, forearm, hand, finger, thigh, shin, foot and toe. */
  names?: string;
  sides?: [string, string];
  leg?: number;
  hipWidth?: number;
  spines?: number;
  /** How far the arms hang from a T, and how far the elbows bend, in radians. */
  droop?: number;
  elbow?: number;
  rolled?: boolean;
  twists?: boolean;
  root?: boolean;
  /** Scales and turns the whole rig. */
  size?: number;
  turn?: Quaternion;
  tail?: boolean;
}

export interface Puppet extends ThreeRig {
  joints: Joints;
  /** By role, as in "hand0" or "spine2". Side 0 is the left. */
  parts: Map<string, Bone>;
  build: Build;
}

const [X, Y, Z] = [new Vector3(1, 0, 0), new Vector3(0, 1, 0), new Vector3(0, 0, 1)];
export const turnAbout = (axis: Vector3, radians: number) => new Quaternion().setFromAxisAngle(axis, radians);
export const FINGERS = ["Thumb", "Index", "Middle", "Ring", "Pinky"];
const ROLES = "hips spine neck head shoulder upper lower hand finger thigh shin foot toe".split(" ");
const ANKLE = 0.08;

/** In a name, * is the side, # a number and % a finger. With no names, the bones are only numbered. */
export function puppet(build: Build = {}): Puppet {
  const { names, sides = ["L", "R"], leg = 0.8, hipWidth = 0.1, spines = 3, droop = 0, elbow = 0 } = build;
  const root = new Group();
  const parts = new Map<string, Bone>();
  const place = (head: Vector3) =>
    head
      .clone()
      .multiplyScalar(build.size ?? 1)
      .applyQuaternion(build.turn ?? new Quaternion());
  const add = (key: string, parent: string | undefined, head: Vector3, name?: string) => {
    const bone = new Bone();
    bone.name = names && name ? name : `joint${parts.size}`;
    bone.position.copy(place(head));
    if (build.rolled) bone.quaternion.set(Math.sin(parts.size), Math.cos(parts.size * 3), 0.5, 0.3).normalize();
    root.add(bone);
    parts.get(parent ?? "")?.attach(bone);
    parts.set(key, bone);
    return key;
  };
  const nameOf = (role: string, side = 0, number = 1, finger = "") =>
    names?.split(",")[ROLES.indexOf(role)].replace("*", sides[side]).replace("#", String(number)).replace("%", finger);

  const top = leg + ANKLE;
  let above = add(
    "hips",
    build.root ? add("root", undefined, new Vector3(), "root") : undefined,
    new Vector3(0, top + 0.04, 0),
    nameOf("hips"),
  );
  for (let at = 0; at < spines; at++)
    above = add(`spine${at}`, above, new Vector3(0, top + 0.1 + (0.36 * at) / spines, 0), nameOf("spine", 0, at + 1));
  add(
    "head",
    add("neck", above, new Vector3(0, top + 0.54, 0), nameOf("neck")),
    new Vector3(0, top + 0.62, 0),
    nameOf("head"),
  );
  if (build.tail) add("tail", "hips", new Vector3(0, top, -0.15), "tail");

  for (const [side, sign] of [1, -1].entries()) {
    const limb = (roles: string[], parent: string, heads: Vector3[]) =>
      roles.reduce((last, role, at) => {
        const own = add(role + side, last, heads[at], nameOf(role, side));
        if (!build.twists || at > 1) return own;
        return add(`${role}Twist${side}`, own, heads[at].clone().lerp(heads[at + 1], 0.5), `${nameOf(role, side)}.001`);
      }, parent);
    const hung = turnAbout(Z, -sign * droop);
    const bent = hung.clone().multiply(turnAbout(Y, -sign * elbow));
    const step = (from: Vector3, turn: Quaternion, x: number, z = 0) =>
      new Vector3(sign * x, 0, z).applyQuaternion(turn).add(from);
    const shoulder = new Vector3(sign * 0.18, top + 0.48, 0);
    const middle = step(shoulder, hung, 0.28);
    const wrist = step(middle, bent, 0.26);
    const collar = add(`shoulder${side}`, above, new Vector3(sign * 0.03, top + 0.47, 0.02), nameOf("shoulder", side));
    const hand = limb(["upper", "lower", "hand"], collar, [shoulder, middle, wrist]);
    for (const [at, finger] of FINGERS.entries()) {
      [0, 1, 2].reduce((last, joint) => {
        const head =
          at === 0
            ? step(wrist, bent, 0.025 + 0.02 * joint, 0.03 + 0.025 * joint)
            : step(wrist, bent, 0.09 + 0.03 * joint, 0.05 - 0.02 * at);
        return add(`${finger}${joint}${side}`, last, head, nameOf("finger", side, joint + 1, finger));
      }, hand);
    }
    const heads = [top, ANKLE + leg / 2, ANKLE].map((y) => new Vector3(sign * hipWidth, y, 0));
    add(
      `toe${side}`,
      limb(["thigh", "shin", "foot"], "hips", heads),
      new Vector3(sign * hipWidth, 0.02, 0.13),
      nameOf("toe", side),
    );
  }
  const named = (key: string): string => parts.get(key)?.name ?? "";
  const roles = "upper lower hand thigh shin foot toe".split(" ");
  const joints = { head: named("head"), sides: [0, 1].map((side) => roles.map((role) => named(role + side))) };
  return { ...rigOf(root), joints, parts, build };
}

/** Each pose gives some parts a turn from rest, in the world, and the hips a place. The puppet must stand in a T. */
export function motionFrom(
  figure: Puppet,
  poses: readonly { turns: Record<string, Quaternion>; hips?: Vector3 }[],
): Motion {
  const { root, bones, parts, build } = figure;
  const whole = build.turn ?? new Quaternion();
  const motion = emptyMotion(
    poses.map((_, frame) => frame / 30),
    bones.length,
    0,
  );
  const rests = bones.map((bone) => [bone.position.clone(), bone.quaternion.clone()] as const);
  const worldRests = new Map([...parts].map(([key, bone]) => [key, bone.getWorldQuaternion(new Quaternion())]));
  for (const [frame, { turns, hips }] of poses.entries()) {
    for (const [key, bone] of parts) {
      if (key === "hips" && hips)
        bone.parent?.worldToLocal(
          bone.position
            .copy(hips)
            .multiplyScalar(build.size ?? 1)
            .applyQuaternion(whole),
        );
      if (!turns[key]) continue;
      const world = whole
        .clone()
        .multiply(turns[key])
        .multiply(whole.clone().invert())
        .multiply(worldRests.get(key) as Quaternion);
      bone.quaternion.copy(bone.parent?.getWorldQuaternion(new Quaternion()).invert().multiply(world) ?? world);
    }
    root.updateMatrixWorld(true);
    for (const [node, bone] of bones.entries()) {
      motion.worlds.set(
        bone.matrixWorld.elements.filter((_, at) => at % 4 < 3),
        (frame * bones.length + node) * 12,
      );
      bone.position.copy(rests[node][0]);
      bone.quaternion.copy(rests[node][1]);
    }
  }
  root.updateMatrixWorld(true);
  return motion;
}

export const STRIDE = 0.8;

/** Two strides of one second each, on legs of the usual length, with swaying hips and swinging arms. */
export function walk(figure: Puppet): Motion {
  const poses = Array.from({ length: 61 }, (_, frame) => {
    const seconds = frame / 30;
    const wave = Math.sin(seconds * 2 * Math.PI);
    const sway = turnAbout(Y, 0.15 * wave).multiply(turnAbout(Z, 0.06 * wave));
    const hips = new Vector3(0, 0.85, STRIDE * seconds);
    const turns: Record<string, Quaternion> = {
      hips: sway,
      spine2: turnAbout(Y, -0.2 * wave),
      head: turnAbout(X, 0.1),
    };
    for (const [side, sign] of [1, -1].entries()) {
      turns[`upper${side}`] = turnAbout(X, 0.5 * sign * wave).multiply(turnAbout(Z, -sign * 1.3));
      turns[`lower${side}`] = turns[`upper${side}`].clone().multiply(turnAbout(Y, -sign * 0.7));
      const [stride, phase] = [Math.floor(seconds + side / 2), (seconds + side / 2) % 1];
      const swing = Math.max(0, (phase - 0.6) / 0.4);
      const ahead = STRIDE * (stride - side / 2 + 0.3 + swing * swing * (3 - 2 * swing));
      const ankle = new Vector3(sign * 0.1, ANKLE + 0.1 * Math.sin(swing * Math.PI), ahead);
      const line = ankle.sub(new Vector3(sign * 0.1, -0.04, 0).applyQuaternion(sway).add(hips));
      const [aim, bend] = [
        new Quaternion().setFromUnitVectors(Y.clone().negate(), line.clone().normalize()),
        Math.acos(line.length() / 0.8),
      ];
      turns[`thigh${side}`] = aim.clone().multiply(turnAbout(X, -bend));
      turns[`shin${side}`] = aim.clone().multiply(turnAbout(X, bend));
      turns[`foot${side}`] = new Quaternion();
    }
    return { turns, hips };
  });
  return motionFrom(figure, poses);
}

/** A file with no mesh, whose clips have a key on every frame. */
export function glbOf({ bones }: Puppet, clips: Record<string, Motion>): Promise<Uint8Array> {
  const document = new Document();
  const [buffer, armature, skin] = [document.createBuffer(), document.createNode("Rig"), document.createSkin()];
  document.createScene().addChild(armature);
  const nodes = bones.map(({ name, position, quaternion }) =>
    document.createNode(name).setTranslation(position.toArray()).setRotation(quaternion.toArray()),
  );
  const parents = bones.map(({ parent }) => bones.indexOf(parent as Bone));
  for (const [at, node] of nodes.entries()) {
    (nodes[parents[at]] ?? armature).addChild(node);
    skin.addJoint(node);
  }
  const accessor = (type: "SCALAR" | "VEC3" | "VEC4", values: number[]) =>
    document.createAccessor().setType(type).setArray(Float32Array.from(values)).setBuffer(buffer);
  for (const [name, { times, worlds }] of Object.entries(clips)) {
    const [animation, input] = [document.createAnimation(name), accessor("SCALAR", times)];
    const worldOf = (pose: number, node: number) =>
      node < 0 ? new Matrix4() : matrixAt(worlds, pose * bones.length + node);
    for (const [at, node] of nodes.entries()) {
      const locals = times.map((_, pose) => worldOf(pose, parents[at]).invert().multiply(worldOf(pose, at)));
      const outputs = {
        translation: accessor(
          "VEC3",
          locals.flatMap((local) => new Vector3().setFromMatrixPosition(local).toArray()),
        ),
        rotation: accessor(
          "VEC4",
          locals.flatMap((local) => new Quaternion().setFromRotationMatrix(local).toArray()),
        ),
      };
      for (const path of ["translation", "rotation"] as const) {
        const sampler = document.createAnimationSampler().setInput(input).setOutput(outputs[path]);
        animation.addSampler(sampler);
        animation.addChannel(
          document.createAnimationChannel().setTargetNode(node).setTargetPath(path).setSampler(sampler),
        );
      }
    }
  }
  if (Object.keys(clips).length === 0) buffer.dispose();
  return new NodeIO().writeBinary(document);
}
