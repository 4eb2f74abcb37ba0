import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { Box3, Vector3 } from "three";
import { beforeAll, describe, expect, test } from "vitest";
import { Controller } from "../../src/controller/index.js";
import { type Character, openLibrary, Player, type PlayOptions } from "../../src/runtime/index.js";
import { type Instance, loadCharacter } from "../../src/three/index.js";
import { near } from "../support/scenes.js";
import { BLENDER_POSES, type BlenderPose, STORED } from "../support/stored.js";

const FRAME = 1 / 30;
const { Crouch, Fall, Flinch, Idle, Jab, Walk } = BLENDER_POSES;

const open = (profile: string, onStale?: (id: string) => void) =>
  openLibrary((path) => readFile(join(STORED, profile, path)), { meshoptDecoder: MeshoptDecoder, onStale });

describe.each(["standard", "compact"])("a stored %s bundle", (profile) => {
  let hero: Character;
  let shown: Instance;
  beforeAll(async () => {
    const model = await loadCharacter(await open(profile), "hero");
    [hero, shown] = [model.character, model.createInstance()];
  });

  function sampled(clip: string, frame: number): Float32Array {
    const pose = hero.createPose();
    hero.sampleClip(clip, frame, pose);
    return pose;
  }

  /** As three.js shows it. */
  function measured(pose: Float32Array, [x, y, z, yaw] = [0, 0, 0, 0]): BlenderPose {
    const { object } = shown;
    shown.show(pose);
    object.position.set(x, y, z);
    object.rotation.y = yaw;
    object.updateMatrixWorld(true);
    const headOf = (bone: string) => object.getObjectByName(bone.replace(".", ""))?.getWorldPosition(new Vector3());
    const { min, max } = new Box3().setFromObject(object, true);
    return {
      heads: Object.fromEntries(Object.keys(Idle[0].heads).map((bone) => [bone, headOf(bone)?.toArray() ?? []])),
      bounds: [...min.toArray(), ...max.toArray()],
    };
  }

  const like = ({ heads, bounds }: BlenderPose) => ({
    heads: Object.fromEntries(Object.entries(heads).map(([bone, at]) => [bone, near(...at)])),
    bounds: near(...bounds),
  });

  function socketAt(pose: Float32Array, socket: string): number[] {
    const matrix = new Float32Array(16);
    hero.socketMatrix(pose, socket, matrix);
    return [...matrix.subarray(12, 15)];
  }

  test.each(Object.entries(BLENDER_POSES))("has Blender's bones, skin and sockets in %s", (clip, poses) => {
    for (const [index, pose] of poses.entries()) {
      const travel = hero.data.clips[clip].rootMotion?.keys[index];
      expect(measured(sampled(clip, index + 1), travel)).toEqual(like(pose));
      if (!travel) expect(socketAt(sampled(clip, index + 1), "grabBone")).toEqual(near(...pose.heads["hand.L"]));
    }
  });

  test("holds a stepped pose between frames, closes an open loop after its lead-in, and mirrors", () => {
    expect(measured(sampled("Flinch", 3.9))).toEqual(like(Flinch[2]));
    expect(measured(sampled("Fall", 7))).toEqual(like(Fall[2]));
    const [x, y, z] = Jab[3].heads["hand.L"];
    expect(measured(sampled("JabRight", 4)).heads["hand.R"]).toEqual(near(-x, y, z));
  });

  test("adds differences to each kind of reference, and through a mask", () => {
    const added = (base: Float32Array, clip: string, frame: number, mask?: string): BlenderPose => {
      hero.add(base, sampled(clip, frame), 1, mask ? hero.createMask(mask) : undefined);
      return measured(base);
    };
    expect(added(hero.createPose(), "JabAdd", 4)).toEqual(like(Jab[3]));
    expect(added(sampled("Flinch", 1), "FlinchAdd", 4)).toEqual(like(Flinch[3]));
    expect(added(sampled("Idle", 2), "Lean", 1)).toEqual(like(Crouch[0]));
    // No clip has a channel for this bone.
    const thigh = hero.layout.nodes.findIndex(({ name }) => name === "thigh.L") * 10;
    expect([...sampled("Lean", 1).subarray(thigh, thigh + 10)]).toEqual([0, 0, 0, 0, 0, 0, 1, 1, 1, 1]);
    expect(added(hero.createPose(), "JabAdd", 4, "upper").heads).toEqual(like(Jab[3]).heads);
    expect(added(hero.createPose(), "JabAdd", 4, "lower").heads).toEqual(like(Jab[0]).heads);
  });

  test.each<[string, PlayOptions, number[], string]>([
    ["Fall", {}, [1, 2, 3, 4, 5, 6, 3, 4], "Fall"],
    ["Dash", {}, [1, 3, 5, 7, 9, 11], "Idle"],
    ["Flinch", { length: 4 }, [1, 1.5, 2, 2.5, 3, 3.5, 4, 4], "Idle"],
    ["Land", { length: 1 }, [1, 3], "Dead"],
    ["Shove", {}, [1, 3, 3.5, 4, 4.5, 5, 6, 7, 8], "Walk"],
    ["Grab", {}, [1, 2, 3, 4], "Dead"],
    ["Cling", {}, [1, 2, 3, 4], "Dead"],
    ["Taunt", {}, [1, 2, 3], "Idle"],
    ["Crouch", {}, [1], "Dead"],
  ])("plays %s", (state, options, positions, next) => {
    const player = new Player(hero, { defaultState: "Dead" });
    player.play(state, options);
    for (const position of positions) {
      expect([player.state, player.clipFrame]).toEqual([state, position]);
      player.step();
    }
    expect(player.state).toBe(next);
  });

  test("has its windows, events, flags, reactions and travel", () => {
    const heard: string[] = [];
    const player = new Player(hero, {
      onWindowEnter: ({ name }) => heard.push(`${player.frame} ${name}`),
      onEvent: (name, argument) => heard.push(`${player.frame} ${name} ${argument}`),
      onClipMissing: (state) => heard.push(`no ${state}`),
    });
    player.airborne = true;
    player.play("Jab");
    player.step(6);
    expect([player.actionable, player.land(), player.clip]).toEqual([true, true, "Crouch"]);
    player.play("Roll");
    player.play("Walk");
    player.step(14);
    expect(heard.join(", ")).toBe(
      "1 startup, 3 active, 3 swing right, 5 recovery, no Roll, 3 footstep left, 9 footstep right, 15 footstep left",
    );
    const travel = { x: 0, y: 0, z: 0, yaw: 0 };
    player.takeRootMotion(travel);
    expect([player.facing, ...Object.values(travel)]).toEqual(near(-1, 0, 0, 0.7, 0));
    expect([1, 2].map((frame) => hero.hasFlag("Shove", frame, "invulnerable"))).toEqual([false, true]);
    expect(hero.reactionTo({ hitstun: 15, grounded: true })).toBe("Flinch");
    expect(hero.reactionTo({ hitstun: 16, grounded: true, direction: "up" })).toBe("Fall");
  });

  describe("has a controller that", () => {
    function start() {
      const controller = new Controller(hero);
      const play = (frames: number, parameters: Record<string, number | boolean> = {}): void => {
        for (const [name, value] of Object.entries(parameters)) controller.set(controller.parameter(name), value);
        for (let left = frames; left > 0; left--) controller.update(FRAME);
      };
      return { controller, play };
    }

    test("blends, travels and changes state", () => {
      const { controller, play } = start();
      play(60, { speed: 1.5 });
      const { z } = controller.place;
      play(Walk.length - 1);
      expect(controller.place.z - z).toBeCloseTo(0.6, 4);
      play(1, { hurt: true });
      expect(controller.layer("legs").state).toBe("Move");
      play(1, { hurt: true, damage: 10 });
      expect([controller.layer("legs").clip, controller.damageTier]).toEqual(["Flinch", "normal"]);
      play(30, { falling: true, side: 1, speed: 0 });
      expect(controller.layer("legs").clip).toBe("Fall_Mirror");
    });

    test("plays a combo over a layer below", () => {
      const { controller, play } = start();
      const arms = controller.layer("arms");
      play(3, { attack: true });
      expect(measured(controller.pose).heads).toEqual(like(Jab[Math.round(arms.clipFrame) - 1]).heads);
      expect([arms.state, arms.window?.name]).toEqual(["Left", "active"]);
      play(4, { attack: true });
      expect(arms.state).toBe("Right");
    });

    test("moves its body", () => {
      const { controller, play } = start();
      const { body } = controller;
      body.ground = (point) => {
        point.y = -0.05;
      };
      body.reach("block").aim({ x: 0.75, y: 1.4, z: 0.15 });
      play(30);
      expect(measured(controller.pose).heads["foot.L"]).toEqual(near(0.1, 0.05, 0));
      expect(socketAt(controller.pose, "tip")).toEqual(near(0.75, 1.4, 0.15));
      expect([body.has("hits"), body.has("lookAt"), body.connection("poke").status]).toEqual([true, true, "idle"]);
    });
  });
});

test("a stored character that is stale loads, and is reported", async () => {
  const stale: string[] = [];
  const post = await (await open("compact", (id) => stale.push(id))).load("post");
  const pose = post.createPose();
  post.sampleClip("Slide", 2, pose);
  expect([stale, [...pose.subarray(0, 3)]]).toEqual([["post"], near(0.5, 0, 0)]);
});
