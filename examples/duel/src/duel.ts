import { hitAngle, Timeline } from "clipwright/controller";
import type { Character } from "clipwright/runtime";
import { Knight, type Orders } from "./knight.js";
import { type Plan, rivalOrders } from "./rival.js";

export const STEP_SECONDS = 1 / 60;

const ATTACKS: Record<string, { damage: number; metres: number }> = {
  Cast: { damage: 4, metres: 8 },
  Slash: { damage: 6, metres: 1.7 },
  Backhand: { damage: 12, metres: 1.7 },
  Chop: { damage: 24, metres: 1.7 },
  Stab: { damage: 12, metres: 1.8 },
};
const BACKSTAB_FACTOR = 4;
const NEAREST_METRES = 1.35;
const AT_EASE: Orders = { x: 0, z: 0, facesFoe: true };

/** The rules. They read states, events and places but never a pose, and know nothing of three.js. */
export class Duel {
  readonly hero: Knight;
  readonly rival: Knight;
  readonly knights: readonly Knight[];
  readonly salute: Timeline;
  plan: Plan = "waits";
  /** From 0 to 1, for the camera. */
  closeUp = 0;
  onBlow?: (attacker: Knight, victim: Knight) => void;
  #step = 0;

  constructor(character: Character) {
    this.hero = new Knight(character, { x: -1.1, yaw: Math.PI / 2 });
    this.rival = new Knight(character, { x: 1.1, yaw: -Math.PI / 2 });
    this.knights = [this.hero, this.rival];

    // The mask leaves the legs to the controller, which keeps them on the ground.
    const saluting = ({ controller }: Knight, start: number) => ({
      character,
      over: controller,
      tracks: [
        {
          mask: "upper",
          clips: [
            { clip: "Salute", start, fadeIn: 0.2 },
            { clip: "Bow", start: start + 1, fadeOut: 0.3 },
          ],
        },
      ],
    });
    this.salute = new Timeline({
      actors: { hero: saluting(this.hero, 0), rival: saluting(this.rival, 0.25) },
      customTracks: [
        { clips: [{ seconds: 2.5, fadeIn: 0.6, fadeOut: 0.6, update: ({ weight }) => (this.closeUp = weight) }] },
      ],
      signals: [{ at: 1.5, name: "heal" }],
      onSignal: () => {
        for (const knight of this.knights) knight.health = 100;
      },
    });
    this.salute.seek(this.salute.duration);
  }

  get metresApart(): number {
    return Math.hypot(this.rival.place.x - this.hero.place.x, this.rival.place.z - this.hero.place.z);
  }

  step(orders: Orders): void {
    const { hero, rival, salute } = this;
    const isOver = hero.health === 0 || rival.health === 0;
    const isOn = salute.finished && !isOver;
    this.#keepApart();
    hero.step(isOn ? orders : AT_EASE, rival, STEP_SECONDS);
    rival.step(isOn ? rivalOrders(this.plan, rival, hero, this.#step++) : AT_EASE, hero, STEP_SECONDS);
    hero.controller.body.meet(rival.controller.body);
    this.#land(hero, rival);
    this.#land(rival, hero);

    if (!salute.finished) salute.update(STEP_SECONDS);
    else if (isOver && !hero.isHurt && !rival.isHurt) salute.seek(0);
  }

  /** Returns the way back to this moment. */
  save(): () => void {
    const knights = this.knights.map((knight) => ({ knight, health: knight.health, saved: knight.controller.save() }));
    const [step, plan, salute] = [this.#step, this.plan, this.salute.save()];
    return () => {
      for (const { knight, health, saved } of knights) {
        knight.health = health;
        knight.controller.restore(saved);
      }
      this.#step = step;
      this.plan = plan;
      this.salute.restore(salute);
    };
  }

  #land(attacker: Knight, victim: Knight): void {
    if (!attacker.blow) return;
    const { damage, metres } = ATTACKS[attacker.blow];
    if (this.metresApart > metres || Math.abs(hitAngle(attacker.place, victim.place)) > 60) return;
    const isBackstab = attacker.blow === "Stab" && Math.abs(hitAngle(victim.place, attacker.place)) > 120;
    victim.suffer(isBackstab ? damage * BACKSTAB_FACTOR : damage, attacker.place);
    this.onBlow?.(attacker, victim);
  }

  #keepApart(): void {
    const { hero, rival } = this;
    const push = Math.max(NEAREST_METRES / this.metresApart - 1, 0);
    hero.place.x += (hero.place.x - rival.place.x) * push;
    hero.place.z += (hero.place.z - rival.place.z) * push;
  }
}
