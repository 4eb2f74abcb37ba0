/** Moves fighters over the stage. Speeds are in metres a second, and accelerations in metres a second squared. */

import type { Body, Fighter } from "./fighter.js";
import { directionOf } from "./input.js";
import { FLOORS, GROUND, isInBlastZone, isOver } from "./stage.js";

export const FRAME_SECONDS = 1 / 60;

const GRAVITY = 24;
const FALL_SPEED = 9;
/** These two are the speeds of the clips, so that the feet do not slide. */
const WALK_SPEED = 1.2;
const RUN_SPEED = 4.5;
const DRIFT_SPEED = 3.4;
const TRACTION = 24;
const AIR_CONTROL = 12;
const AIR_DRAG = 4;
const HALF_WIDTH_METRES = 0.3;
const JOSTLE_METRES = 0.08;

export function move(fighter: Fighter): void {
  if (fighter.isRespawning) return;
  if (fighter.player.airborne) moveInAir(fighter);
  else moveOnGround(fighter);
  if (isInBlastZone(fighter.body.y, fighter.body.z)) fighter.respawn();
}

/** Eases apart two fighters who stand in each other. */
export function jostle(first: Fighter, second: Fighter): void {
  if (first.player.airborne || second.player.airborne || first.body.y !== second.body.y) return;
  const apart = second.body.z - first.body.z;
  const overlap = 2 * HALF_WIDTH_METRES - Math.abs(apart);
  if (overlap <= 0) return;
  const push = Math.min(overlap / 2, JOSTLE_METRES) * (apart < 0 ? -1 : 1);
  first.body.z -= push;
  second.body.z += push;
}

function moveOnGround({ body, player }: Fighter): void {
  const pace = player.state === "Run" ? RUN_SPEED : player.state === "Walk" ? WALK_SPEED : 0;
  // A jump keeps the speed of the run that led to it.
  if (player.state !== "JumpSquat") body.speedZ = approach(body.speedZ, pace * player.facing, TRACTION);
  body.z += body.speedZ * FRAME_SECONDS;
  if (FLOORS.some((floor) => floor.y === body.y && isOver(floor, body.z))) return;
  player.airborne = true;
  player.play("FallStart");
}

function moveInAir(fighter: Fighter): void {
  const { body, player } = fighter;
  const canDrift = player.actionable !== false || player.state === "NeutralAir";
  const drift = canDrift ? directionOf(body.held) * DRIFT_SPEED : 0;
  body.speedZ = approach(body.speedZ, drift, drift === 0 ? AIR_DRAG : AIR_CONTROL);
  body.speedY = approach(body.speedY, player.hasFlag("noGravity") ? 0 : -FALL_SPEED, GRAVITY);
  body.y += body.speedY * FRAME_SECONDS;
  body.z += body.speedZ * FRAME_SECONDS;

  const floor = FLOORS.find((floor) => body.lastY >= floor.y && body.y < floor.y && isOver(floor, body.z));
  if (floor) land(fighter, floor.y);
  else if (body.y < GROUND.y) keepOutOfWall(body);
}

function land({ body, player }: Fighter, y: number): void {
  body.y = y;
  body.speedY = 0;
  body.airJumps = body.airDodges = 1;
  if (!player.land()) player.play(player.state === "Tumble" ? "KnockdownStart" : "Land");
}

function keepOutOfWall(body: Body): void {
  const inside = GROUND.halfWidth + HALF_WIDTH_METRES - Math.abs(body.z);
  if (inside > 0) body.z += Math.sign(body.z) * Math.min(inside, Math.abs(body.z - body.lastZ) + JOSTLE_METRES);
}

function approach(speed: number, wanted: number, acceleration: number): number {
  const change = acceleration * FRAME_SECONDS;
  return Math.min(Math.max(wanted, speed - change), speed + change);
}
