import { readFileSync } from "node:fs";
import { join } from "node:path";
import { type Character, findHit, Player } from "../../src/runtime/index.js";
import { REPO } from "./blender.js";
import { sha256, writeFiles } from "./cli.js";

/** Steps that every runtime can take. What they answer, and the callbacks between, go in one list. */
export interface Case {
  name: string;
  default?: string;
  do: [verb: string, ...given: unknown[]][];
  expect?: unknown[];
}

export const SHARED: { data: object; cases: Case[] } = JSON.parse(
  readFileSync(join(REPO, "test/godot/cases.json"), "utf8"),
);

/** Publishes a data file as the character `dummy`, which has no .glb. */
export function publishData(folder: string, data: object): void {
  const bytes = Buffer.from(JSON.stringify(data));
  const file = { path: "dummy.json", sha256: sha256(bytes), bytes: bytes.length };
  const manifest = { formatVersion: 1, characters: { dummy: { data: file, bundle: { ...file, path: "dummy.glb" } } } };
  writeFiles(folder, { "dummy.json": bytes, "manifest.json": JSON.stringify(manifest) });
}

export function runCase(character: Character, { default: defaultState, do: steps }: Case): unknown[] {
  const heard: unknown[] = [];
  const reactions = new Map<string, string>();
  const hear = (line: string): void => {
    heard.push(line.trim());
    const reaction = reactions.get(line);
    if (reaction) player.play(reaction);
  };
  const player = new Player(character, {
    defaultState,
    onStateEnter: (state) => hear(`state ${state}`),
    onClipMissing: (state) => hear(`missing ${state}`),
    onWindowEnter: ({ name }) => hear(`enter ${name}`),
    onWindowExit: ({ name }, cut) => hear(`${cut ? "cut" : "exit"} ${name}`),
    onEvent: (name, argument = "") => hear(`event ${name} ${argument}`),
  });
  // In Godot, nothing can be connected before the default state starts.
  heard.length = 0;
  const snapshot = player.save();
  const verbs: Record<string, (...given: never[]) => unknown> = {
    windowAt: (state, frame) => character.windowAt(state, frame)?.name ?? "",
    hasFlag: (state, frame, flag) => character.hasFlag(state, frame, flag),
    isActionable: (state, frame) => character.isActionable(state, frame) ?? null,
    reactionTo: (hitstun, direction, grounded) => character.reactionTo({ hitstun, direction, grounded }),
    actionable: () => player.actionable ?? null,
    where: () => [player.state, player.frame, player.clip ?? "", player.clipFrame],
    window: () => player.window?.name ?? "",
    status: () => ({ finished: player.finished, facing: player.facing }),
    travel: () => {
      const travel = { x: 0, y: 0, z: 0, yaw: 0 };
      player.takeRootMotion(travel);
      return [travel.x, travel.y, travel.z, Math.sin(travel.yaw), Math.cos(travel.yaw)];
    },
    when: (line, state) => void reactions.set(line, state),
    airborne: () => void Object.assign(player, { airborne: true }),
    save: () => void player.save(snapshot),
    restore: () => player.restore(snapshot),
    play: (state, length, frame) => player.play(state, { length, frame }),
    hit: (hitstun, direction, grounded, pause) => player.hit({ hitstun, direction, grounded }, pause),
    hitpause: (frames) => player.hitpause(frames),
    queue: (state) => player.queue(state),
    step: (frames) => player.step(frames),
    advance: (seconds) => player.advance(seconds),
    reset: (seed) => player.reset(seed),
    land: () => player.land(),
    proceed: () => player.proceed(),
    canCancel: (into, condition) => player.canCancel(into, condition ?? undefined),
    snapshot: () => [...player.save()],
    boxes: () =>
      [player.hitboxes(), player.hurtboxes()].map((boxes) =>
        boxes.map((box) => [
          box.name,
          box.group ?? null,
          box.data ?? null,
          box.radius,
          ...box.from,
          ...box.to,
          ...box.lastFrom,
          ...box.lastTo,
        ]),
      ),
    findHit: (state, z, facing, lastZ) => {
      const attacker = { x: 0, y: 0, z: 0, last: { x: 0, y: 0, z: lastZ } };
      return (
        findHit(player.hitboxes(), attacker, character.hurtboxesAt(state, 1), { x: 0, y: 0, z, facing })?.name ?? ""
      );
    },
  };
  for (const [verb, ...given] of steps) {
    const result = verbs[verb](...(given as never[]));
    if (result !== undefined) heard.push(result);
  }
  return heard;
}
