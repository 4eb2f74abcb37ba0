/** Plays a state through the runtime once, and keeps each frame so that any can be shown. */

import type { StateData, WindowData } from "../../../format/character-data.js";
import type { Box } from "../../../format/state-boxes.js";
import type { Character } from "../../../runtime/character.js";
import { moveBy, type Place } from "../../../runtime/place.js";
import { Player } from "../../../runtime/player.js";

export interface Moment {
  state: string;
  frame: number;
  clip?: string;
  clipFrame: number;
  window?: WindowData;
  actionable?: boolean;
  events: string[];
  /** Where root motion and turning round have taken the character. */
  place: Place;
  /** The place on the frame before. On a state's first frame, it is the same as `place`. */
  lastPlace: Place;
  hitboxes: Box[];
  hurtboxes: Box[];
  snapshot: Float64Array;
}

export interface PlayRequest {
  state: string;
  length?: number;
  airborne: boolean;
  /** The state to play after this state. */
  next?: { state: string; frame?: number };
}

/** Clips that no state is named after play as states of their own. */
export function stateData(character: Character, name: string): StateData {
  return character.state(character.numberOf(name)).data;
}

export function canPlay({ data }: Character, name: string | undefined): name is string {
  return name !== undefined && (Object.hasOwn(data.states, name) || Object.hasOwn(data.clips, name));
}

export function record(character: Character, { state, length, airborne, next }: PlayRequest): Moment[] {
  const moments: Moment[] = [];
  const place: Place = { x: 0, y: 0, z: 0, yaw: 0 };
  let events: string[] = [];
  let hasLeft = false;
  const player = new Player(character, {
    onEvent: (name, argument) => events.push(argument === undefined ? name : `${name} ${argument}`),
    onStateEnter: () => {
      events = [];
      hasLeft = true;
    },
  });

  const playThrough = (name: string, options: { length?: number; frame?: number }): void => {
    const { data, timing: onGround, air } = character.state(character.numberOf(name));
    const timing = (airborne && air?.timing) || onGround;
    player.play(name, options);
    hasLeft = false;
    const frames = player.clip === undefined ? 1 : Math.ceil(timing.length);
    const last = data.play === "loop" || data.play === "none" ? player.frame + frames - 1 : Number.POSITIVE_INFINITY;
    const branch = timing.windows[timing.firstConditional]?.first;
    let lastPlace = { ...place };
    while (!hasLeft && !player.finished && player.frame <= last) {
      const { frame, clip, clipFrame, window, actionable } = player;
      const where = { place: { ...place }, lastPlace, hitboxes: player.hitboxes(), hurtboxes: player.hurtboxes() };
      const snapshot = player.save();
      moments.push({ state: name, frame, clip, clipFrame, window, actionable, events, ...where, snapshot });
      lastPlace = where.place;
      events = [];
      // In a game, the game decides when to enter conditional windows. The preview always does, so an animator sees
      // them.
      if (frame + 1 === branch) player.proceed();
      else player.step();
      travel(place, player);
    }
  };

  player.airborne = airborne;
  playThrough(state, { length });
  if (next) {
    if (stateData(character, next.state).startsBackward) place.yaw += Math.PI;
    playThrough(next.state, { frame: next.frame });
  }
  return moments;
}

/** The rest pose, which is all that a character with no clips has. */
export function atRest(character: Character): Moment {
  const snapshot = new Player(character).save();
  const place = { x: 0, y: 0, z: 0, yaw: 0 };
  const where = { place, lastPlace: place, hitboxes: [], hurtboxes: [] };
  return { state: "", frame: 1, clipFrame: 1, events: [], ...where, snapshot };
}

/** An additive clip is shown on top of its reference pose, because its differences alone are not a pose. */
export function createPoser(character: Character): (moment: Moment) => Float32Array {
  const player = new Player(character);
  const [pose, differences] = [character.createPose(), character.createPose()];
  const rest = character.createPose();
  return ({ snapshot, clip, clipFrame }) => {
    const reference = clip === undefined ? undefined : character.data.clips[clip].additive?.reference;
    // The moment may be of a draft, whose timing this character does not have yet.
    if (clip !== undefined) character.sampleClip(clip, clipFrame, reference ? differences : pose);
    else {
      player.restore(snapshot);
      player.samplePose(pose);
    }
    if (!reference) return pose;
    if (reference === "rest" || character.data.clips[reference.clip].additive) pose.set(rest);
    else character.sampleClip(reference.clip, reference.frame, pose);
    character.add(pose, differences);
    return pose;
  };
}

export function travel(place: Place, player: Player): void {
  const moved = { x: 0, y: 0, z: 0, yaw: 0 };
  player.takeRootMotion(moved);
  moveBy(place, moved);
}
