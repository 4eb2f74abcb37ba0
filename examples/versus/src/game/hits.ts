import { BoxBuffer, findHit } from "clipwright/runtime";
import type { Blow } from "./brawler.js";
import type { Fighter } from "./fighter.js";
import { knockbackOf } from "./knockback.js";

/** A slower launch than this, in metres a second, leaves the victim on its feet. */
const LIFTING_SPEED = 2;

/** It holds no box, because the next query overwrites the boxes of a buffer. */
interface Contact {
  attacker: Fighter;
  victim: Fighter;
  blow: Blow;
  group: string;
  /** The attacker's, from before a trade turns it. */
  facing: number;
}

const [hitboxes, hurtboxes] = [new BoxBuffer(), new BoxBuffer()];

/** Both contacts are found before either takes effect, so that fighters who hit on the same frame trade. */
export function exchangeHits(first: Fighter, second: Fighter): void {
  const contacts = [findContact(first, second), findContact(second, first)].filter((contact) => contact !== undefined);
  for (const { attacker, group } of contacts) attacker.spent = [...attacker.spent, group];
  for (const contact of contacts) strike(contact);
}

function findContact(attacker: Fighter, victim: Fighter): Contact | undefined {
  // A dodge has no hurtboxes. The spec's flag covers the states whose hurtboxes stay on, such as getting up.
  if (attacker.body.hitpause > 0 || victim.isRespawning || victim.player.hasFlag("invulnerable")) return undefined;
  const hitbox = findHit(
    attacker.player.hitboxes(hitboxes),
    attacker.stance,
    victim.player.hurtboxes(hurtboxes),
    victim.stance,
    attacker.spent,
  );
  const { facing } = attacker.player;
  return hitbox && { attacker, victim, blow: hitbox.data, group: hitbox.group ?? hitbox.name, facing };
}

function strike({ attacker, victim, blow, facing }: Contact): void {
  const { body, player } = victim;
  body.damage += blow.damage;
  const { forward, up, hitstun, hitpause } = knockbackOf(blow, body.damage);
  const grounded = !player.airborne && up < LIFTING_SPEED;
  body.speedY = grounded ? 0 : up;
  body.speedZ = forward * facing;
  player.airborne = !grounded;
  player.facing = -facing;
  player.hit({ hitstun, grounded, direction: up > 2 * Math.abs(forward) ? "up" : "side" }, hitpause);
  attacker.player.hitpause(hitpause);
  attacker.body.hitpause = body.hitpause = hitpause;
}
