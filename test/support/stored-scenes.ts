/** Things that play the stored hero. test/fixtures/snapshots-1.0.json has what release 1.0 saved of each, and then showed. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import { Controller, Timeline } from "../../src/controller/index.js";
import { type Character, openLibrary, Player } from "../../src/runtime/index.js";
import { STORED } from "./stored.js";

export interface Scene {
  subject: { save(): Float64Array; restore(snapshot: ArrayLike<number>): void };
  /** Plays up to the moment that was saved. */
  begin(): void;
  /** Plays on for a few frames, and gives some of what shows on each. */
  goOn(): (string | number | undefined)[];
}

export async function storedHero(): Promise<Character> {
  return (await openLibrary((path) => readFileSync(join(STORED, "standard", path)))).load("hero");
}

const sumOf = (pose: Float32Array): number => pose.reduce((sum, value) => sum + value, 0);
const frames = <Shown>(count: number, step: () => Shown[]): Shown[] => Array.from({ length: count }, step).flat();

export const SCENES: Record<string, (hero: Character) => Scene> = {
  player(hero) {
    const player = new Player(hero, { defaultState: "Walk" });
    return {
      subject: player,
      begin() {
        player.play("Shove");
        player.queue("Crouch");
        player.step(2);
      },
      goOn: () =>
        frames(8, () => {
          const shown = [player.state, player.frame, player.window?.name ?? ""];
          player.step();
          return shown;
        }),
    };
  },
  controller(hero) {
    const controller = new Controller(hero);
    const step = () => {
      controller.update(1 / 60);
      return [...controller.layers.map(({ state }) => state), controller.place.z, sumOf(controller.pose)];
    };
    return {
      subject: controller,
      begin() {
        controller.set(controller.parameter("speed"), 1);
        controller.body.lookAt({ x: 1, y: 2, z: 3 });
        controller.body.reach("block").aim({ x: 0.5, y: 1.5, z: 0.2 });
        frames(9, step);
        for (const name of ["attack", "falling"]) controller.set(controller.parameter(name), true);
        controller.body.hit(70);
        step();
        controller.set(controller.parameter("attack"), true);
        step();
      },
      goOn: () => frames(8, step),
    };
  },
  timeline(character) {
    const timeline = new Timeline({
      actors: { hero: { character, tracks: [{ clips: [{ clip: "Walk", seconds: 2 }] }] } },
    });
    const actor = timeline.actor("hero");
    return {
      subject: timeline,
      begin() {
        actor.origin.z = 5;
        timeline.update(0.3);
      },
      goOn: () =>
        frames(2, () => {
          timeline.update(0.1);
          return [timeline.time, actor.place.z, sumOf(actor.pose)];
        }),
    };
  },
};
