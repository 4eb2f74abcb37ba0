import type { Character } from "clipwright/runtime";
import type { Brawler } from "./brawler.js";
import { Fighter, type FighterSnapshot } from "./fighter.js";
import { exchangeHits } from "./hits.js";
import type { Input } from "./input.js";
import { jostle, move } from "./movement.js";
import { bufferInput, chooseMove } from "./moves.js";

const START_METRES = 1.5;

export type Inputs = readonly [Input, Input];
export type MatchSnapshot = readonly FighterSnapshot[];

/**
 * The whole simulation. It reads frame data but never a pose, and uses only arithmetic that every machine rounds alike.
 * So the same inputs give the same bits anywhere.
 */
export class Match {
  readonly fighters: readonly [Fighter, Fighter];

  constructor(character: Character<Brawler>) {
    this.fighters = [new Fighter(character, -START_METRES), new Fighter(character, START_METRES)];
  }

  step(inputs: Inputs): void {
    for (const [side, fighter] of this.fighters.entries()) stepFighter(fighter, inputs[side]);
    jostle(...this.fighters);
    exchangeHits(...this.fighters);
  }

  save(): MatchSnapshot {
    return this.fighters.map((fighter) => fighter.save());
  }

  restore(snapshot: MatchSnapshot): void {
    for (const [side, fighter] of this.fighters.entries()) fighter.restore(snapshot[side]);
  }
}

function stepFighter(fighter: Fighter, input: Input): void {
  const { body, player } = fighter;
  body.lastY = body.y;
  body.lastZ = body.z;
  bufferInput(fighter, input);
  player.step();
  if (body.hitpause > 0) {
    body.hitpause--;
  } else {
    chooseMove(fighter);
    move(fighter);
  }
}
