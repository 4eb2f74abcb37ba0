/** Turns buttons into states. The frame data says when a fighter is free, and what may be cancelled. */

import type { Fighter } from "./fighter.js";
import { Button, directionOf, type Input } from "./input.js";

const BUFFER_FRAMES = 8;
const WALK_FRAMES_BEFORE_RUN = 10;
/** Metres a second. */
const JUMP_SPEEDS = { FullHop: 10.5, ShortHop: 7, DoubleJump: 9.5 };
const AIR_DODGE_SPEED = 5;

const ATTACK_BUTTONS = Button.jab | Button.tilt | Button.strong;
const GROUND_MOVES = [
  { button: Button.dodge, state: "SpotDodge" },
  { button: Button.jump, state: "JumpSquat" },
  { button: Button.strong, state: "UpStrong" },
  { button: Button.tilt, state: "ForwardTilt" },
  { button: Button.jab, state: "Jab" },
];

/** A press is kept for a few frames, and through a hitpause, so that a cancel needs no perfect timing. */
export function bufferInput({ body }: Fighter, input: Input): void {
  const pressed = input & ~body.held & ~(Button.left | Button.right);
  body.held = input;
  if (pressed) {
    body.buffered = pressed;
    body.bufferFrames = BUFFER_FRAMES;
  } else if (body.buffered && body.hitpause === 0 && --body.bufferFrames === 0) {
    body.buffered = 0;
  }
}

export function chooseMove(fighter: Fighter): void {
  const { body, player } = fighter;
  switch (player.state) {
    case "JumpSquat":
      if (!(body.held & Button.jump)) player.queue("ShortHop");
      return;
    case "FullHop":
    case "ShortHop":
      if (!player.airborne) body.speedY = JUMP_SPEEDS[player.state];
      player.airborne = true;
      break;
    case "KnockdownStart":
      return;
    case "Knockdown":
      player.play("GetupNeutral");
      return;
    case "Respawn":
      if (player.actionable) player.play("Fall");
      return;
  }
  // The spec leaves loops and jumps to the game.
  const isFree = player.actionable ?? true;
  if (!player.airborne) chooseOnGround(fighter, isFree);
  else if (isFree) chooseInAir(fighter);
}

function chooseOnGround(fighter: Fighter, isFree: boolean): void {
  const { body, player } = fighter;
  const condition = fighter.spent.length > 0 ? "hit" : undefined;
  const move = GROUND_MOVES.find(
    ({ button, state }) => body.buffered & button && (isFree || player.canCancel(state, condition)),
  );
  const direction = directionOf(body.held);
  if (isFree && direction !== 0) player.facing = direction;
  if (move) start(fighter, move.state);
  else if (isFree) chooseGait(fighter, direction !== 0);
}

function chooseGait({ player }: Fighter, isMoving: boolean): void {
  if (player.state === "Run") {
    if (!isMoving) player.play("RunStop");
  } else if (player.state === "Walk") {
    if (!isMoving) player.play("WalkStop");
    else if (player.frame >= WALK_FRAMES_BEFORE_RUN) player.play("Run");
  } else if (isMoving) {
    player.play("Walk");
  }
}

function chooseInAir(fighter: Fighter): void {
  const { body, player } = fighter;
  if (body.buffered & Button.dodge && body.airDodges > 0) {
    body.airDodges--;
    body.speedY = 0;
    body.speedZ = directionOf(body.held) * AIR_DODGE_SPEED;
    start(fighter, "AirDodge");
  } else if (body.buffered & Button.jump && body.airJumps > 0) {
    body.airJumps--;
    body.speedY = JUMP_SPEEDS.DoubleJump;
    start(fighter, "DoubleJump");
  } else if (body.buffered & ATTACK_BUTTONS) {
    start(fighter, "NeutralAir");
    player.queue("Fall");
  }
}

function start({ body, player }: Fighter, state: string): void {
  body.buffered = body.bufferFrames = 0;
  player.play(state);
}
