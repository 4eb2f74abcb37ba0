import { Controller, hitAngle, type ParameterHandle, type Point } from "clipwright/controller";
import { type Character, moveBy, type Place } from "clipwright/runtime";
import { ARENA_METRES, findGround, heightAt } from "./ground.js";

/** What a player or the rival's plan wants in one step. */
export interface Orders {
  /** The way to go over the ground, of length 1 or 0. */
  x: number;
  z: number;
  runs?: boolean;
  blocks?: boolean;
  facesFoe?: boolean;
  action?: "attack" | "stab" | "cast";
}

const PARAMETERS = [
  ...["left", "forward", "speed", "stance", "skill", "damage", "blocking"],
  ...["attack", "stab", "cast", "blocked", "hurt"],
] as const;

// Metres a second, as the clips travel.
const WALK = { forward: 1.2, back: 0.9, sideways: 0.72 };
const RUN = { forward: 3.6, back: 2.4, sideways: 2.1 };
const TURN_RADIANS_A_SECOND = 5;
const EYE_METRES = 1.25;
const BLOW_METRES = 1.05;

/** Turns orders and blows into a controller's parameters. Which clips then play is up to character.yaml. */
export class Knight {
  readonly controller: Controller;
  readonly place: Place;
  readonly parameters: Record<(typeof PARAMETERS)[number], ParameterHandle>;
  health = 100;
  /** The attack whose blow fell in the last step. */
  blow: string | undefined;
  readonly #point = { x: 0, y: 0, z: 0 };

  constructor(character: Character, place: Partial<Place>) {
    this.controller = new Controller(character, {
      culling: "stateOnly",
      onRootMotion: (step) => this.#move(step),
      onEvent: (name, _argument, layer) => {
        if (name === "strike" || name === "spell") this.blow = layer.state;
      },
    });
    this.controller.body.ground = findGround;
    this.place = Object.assign(this.controller.place, place);
    const handles = PARAMETERS.map((name) => [name, this.controller.parameter(name)]);
    this.parameters = Object.fromEntries(handles);
  }

  get action(): string {
    return this.controller.layer("arms").state;
  }

  get isHurt(): boolean {
    return this.controller.layer("reaction").state === "Hurt";
  }

  get isGuarding(): boolean {
    return this.action === "Guard" || this.action === "Jolt";
  }

  step(orders: Orders, foe: Knight, seconds: number): void {
    const { controller, parameters, place } = this;
    if (orders.facesFoe && !this.isHurt) {
      const most = TURN_RADIANS_A_SECOND * seconds;
      place.yaw += Math.min(Math.max((hitAngle(place, foe.place) * Math.PI) / 180, -most), most);
    }
    this.#walk(orders);
    controller.set(parameters.blocking, orders.blocks === true && !this.isHurt);
    if (orders.action && !this.isHurt) controller.set(parameters[orders.action], true);

    controller.body.lookAt(this.#above(foe.place, EYE_METRES));
    // The shield rises against a foe who stands uphill.
    const usesShield = this.isGuarding && controller.layer("arms").clip?.startsWith("Block");
    controller.body.reach("block").aim(usesShield ? this.#above(foe.place, BLOW_METRES) : undefined);

    this.blow = undefined;
    controller.update(seconds);
  }

  /** The damage picks the tier, and the tier picks the reaction. */
  suffer(damage: number, from: Place): void {
    const { controller, parameters } = this;
    const degrees = hitAngle(this.place, from);
    controller.set(parameters.damage, damage);
    if (this.isGuarding && Math.abs(degrees) < 70) {
      controller.set(parameters.blocked, true);
      return;
    }
    this.health = Math.max(this.health - damage, 0);
    controller.body.hit(degrees, controller.damageTier);
    // A light blow does not break a knight's stride: it is only added over the walk.
    if (controller.get(parameters.speed) < 0.5 || damage >= 20) controller.set(parameters.hurt, true);
  }

  #walk({ x, z, runs }: Orders): void {
    const { controller, parameters, place } = this;
    const pace = runs ? RUN : WALK;
    const ahead = x * Math.sin(place.yaw) + z * Math.cos(place.yaw);
    const left = (x * Math.cos(place.yaw) - z * Math.sin(place.yaw)) * pace.sideways;
    const forward = ahead * (ahead > 0 ? pace.forward : pace.back);
    controller.set(parameters.left, left);
    controller.set(parameters.forward, forward);
    controller.set(parameters.speed, Math.hypot(left, forward));
  }

  /** The clips say how far it goes, and the game keeps it in the arena and on the ground. */
  #move(step: Place): void {
    const { place } = this;
    moveBy(place, step);
    const outside = Math.max(Math.hypot(place.x, place.z) / ARENA_METRES, 1);
    place.x /= outside;
    place.z /= outside;
    place.y = heightAt(place.x, place.z);
  }

  #above({ x, y, z }: Place, metres: number): Point {
    this.#point.x = x;
    this.#point.y = y + metres;
    this.#point.z = z;
    return this.#point;
  }
}
