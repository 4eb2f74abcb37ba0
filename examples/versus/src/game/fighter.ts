import { type Character, Player, type Stance } from "clipwright/runtime";
import type { Brawler } from "./brawler.js";
import { RESPAWN_HEIGHT } from "./stage.js";

const RESPAWN_FRAMES = 45;

/** What the game knows of a fighter, and the player does not. It is all numbers, so it is simple to copy and hash. */
const FRESH_BODY = {
  y: 0,
  z: 0,
  lastY: 0,
  lastZ: 0,
  /** Metres a second. */
  speedY: 0,
  speedZ: 0,
  damage: 0,
  falls: 0,
  /** The frames of hitpause that are left. The player freezes the animation, and this freezes the movement. */
  hitpause: 0,
  airJumps: 1,
  airDodges: 1,
  held: 0,
  /** The buttons of the last press, which waits `bufferFrames` more frames for the fighter to be free. */
  buffered: 0,
  bufferFrames: 0,
};

export type Body = typeof FRESH_BODY;

export interface FighterSnapshot {
  readonly player: Float64Array;
  readonly body: Readonly<Body>;
  readonly spent: readonly string[];
}

/** All of one fighter's state. Whatever a snapshot leaves out would go wrong in a rollback. */
export class Fighter {
  readonly body: Body;
  readonly player: Player<Brawler>;
  /** The groups of hitboxes that have hit since this state began. It is replaced, so snapshots can share it. */
  spent: readonly string[] = [];

  constructor(character: Character<Brawler>, z: number) {
    this.body = { ...FRESH_BODY, z, lastZ: z };
    this.player = new Player(character, { defaultState: "Idle", onStateEnter: () => (this.spent = []) });
    this.player.facing = -z;
  }

  /** It has `facing` and no yaw, which keeps the overlap tests exact on every machine. */
  get stance(): Stance {
    const { y, z, lastY, lastZ } = this.body;
    const { facing } = this.player;
    return { x: 0, y, z, facing, last: { x: 0, y: lastY, z: lastZ, facing } };
  }

  get isRespawning(): boolean {
    return this.player.state === "Respawn";
  }

  respawn(): void {
    const { body, player } = this;
    Object.assign(body, FRESH_BODY, { y: RESPAWN_HEIGHT, held: body.held, falls: body.falls + 1 });
    player.airborne = true;
    player.play("Respawn", { length: RESPAWN_FRAMES });
  }

  save(): FighterSnapshot {
    return { player: this.player.save(), body: { ...this.body }, spent: this.spent };
  }

  restore({ player, body, spent }: FighterSnapshot): void {
    this.player.restore(player);
    Object.assign(this.body, body);
    this.spent = spent;
  }
}
