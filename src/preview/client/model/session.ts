/**
 * Runs a controller one frame at a time, and keeps the last few seconds so that the viewer can go back to any frame.
 */

import { Controller } from "../../../controller/controller.js";
import type { ParameterData } from "../../../format/controller-data.js";
import { Character } from "../../../runtime/character.js";
import type { Place } from "../../../runtime/place.js";

/** What a frame shows. It never changes once it is made. */
export interface LiveFrame {
  /** The frame's number since the session began, from 1. */
  number: number;
  snapshot: Float64Array;
  pose: Float32Array;
  place: Place;
  /** Each parameter's value, and the value that the viewer set. A smoothed parameter may not have reached that yet. */
  parameters: { value: number; wanted: number }[];
  layers: { name: string; state: string; weight: number; factor: number; window?: string }[];
  hit: { degrees: number; weight: number };
  events: string[];
}

const KEPT_SECONDS = 4;

export class Session {
  readonly character: Character;
  readonly #controller: Controller;
  #frames: LiveFrame[] = [];
  #position = 0;
  #wanted: number[];
  #hitDegrees = 0;
  #events: string[] = [];

  constructor({ id, contents }: Character) {
    // The session uses a copy, because saves are swapped into it and the page's own builds must stay unchanged.
    this.character = new Character(id, contents);
    this.#controller = new Controller(this.character, {
      onEvent: (name, argument) => this.#events.push(argument === undefined ? name : `${name} ${argument}`),
    });
    this.#wanted = this.#parameters.map((parameter) => parameter.default);
    this.#run(0, 1);
  }

  get frames(): readonly LiveFrame[] {
    return this.#frames;
  }

  /** The index of the shown frame in `frames`. */
  get position(): number {
    return this.#position;
  }

  get capacity(): number {
    return Math.round(KEPT_SECONDS * this.character.data.fps);
  }

  goTo(position: number): void {
    this.#position = Math.max(0, Math.min(position, this.#frames.length - 1));
  }

  /** Going forward, the session replays the frames that it has before it makes new frames. */
  stepBy(frames: number): void {
    const toMake = this.#position + frames - (this.#frames.length - 1);
    this.goTo(this.#position + frames);
    for (let made = 0; made < toMake; made++) this.#run(1 / this.character.data.fps, this.#present.number + 1);
  }

  set(index: number, value: number): void {
    this.change((controller) => {
      controller.set(controller.parameter(this.#parameters[index].name), value);
      this.#wanted[index] = value;
    });
  }

  hit(degrees: number, strength: number): void {
    this.change(({ body }) => {
      body.hit(degrees, strength);
      this.#hitDegrees = degrees;
    });
  }

  /** Makes the shown frame again, with a change. The frames after it are out of date, and are dropped. */
  change(make: (controller: Controller) => void): void {
    const { number, snapshot, parameters, hit, events } = this.#present;
    this.#controller.restore(snapshot);
    this.#wanted = parameters.map(({ wanted }) => wanted);
    this.#hitDegrees = hit.degrees;
    make(this.#controller);
    this.#events = [...events];
    this.#frames = this.#frames.slice(0, this.#position);
    this.#run(0, number);
  }

  /** Does a hot reload, as a game would. Earlier frames belong to the previous build, and are dropped. */
  adopt({ contents }: Character): void {
    this.change(() => {
      const [before, wanted] = [this.#parameters, this.#wanted];
      void this.character.swap(contents);
      this.#wanted = this.#parameters.map(
        (now) => wanted[before.findIndex(({ name, type }) => name === now.name && type === now.type)] ?? now.default,
      );
      this.#frames = [];
    });
  }

  get #present(): LiveFrame {
    return this.#frames[this.#position];
  }

  get #parameters(): ParameterData[] {
    return this.character.data.controller?.parameters ?? [];
  }

  #run(seconds: number, number: number): void {
    const controller = this.#controller;
    controller.update(seconds);
    const frame: LiveFrame = {
      number,
      snapshot: controller.save(),
      pose: controller.pose.slice(),
      place: { ...controller.place },
      parameters: this.#parameters.map(({ name }, index) => ({
        value: controller.get(controller.parameter(name)),
        wanted: this.#wanted[index],
      })),
      layers: controller.layers.map(({ name, state, weight, factor, window }) => ({
        name,
        state,
        weight,
        factor,
        window: window?.name,
      })),
      hit: { degrees: this.#hitDegrees, weight: controller.body.has("hits") ? controller.body.hitWeight : 0 },
      events: this.#events.splice(0),
    };
    this.#frames = [...this.#frames.slice(1 - this.capacity), frame];
    this.#position = this.#frames.length - 1;
  }
}
