import { onWholeFrames } from "../clip/frame-values.js";
import { type Motion, worldOffset } from "../clip/motion.js";
import type { Rig } from "../clip/rig.js";
import type { ClipData } from "../format/character-data.js";
import { affine, transformPoint, type Vector3 } from "../math/affine.js";
import { median } from "../math/median.js";
import { distance, flat, mean, scale, subtract } from "../math/vector.js";

export interface ContactOptions {
  /** The feet's nodes. */
  left: number;
  right: number;
  fps: number;
  /** Absent for a clip that does not loop. */
  leadIn?: number;
}

export type Contacts = Required<Pick<ClipData, "contacts" | "sync">>;

const SIDES = ["left", "right"] as const;

// These three are shares of the character's height.
/** A heel or toe is low when it is within this distance of its lowest point. */
const LOW_WITHIN = 0.012;
/** If a foot's lowest point is this far above its rest position, the foot never comes down. */
const AIRBORNE = 0.08;
/** A planted foot may slip this far in a second, even if the character stands still. */
const SLIP_A_SECOND = 0.1;
/**
 * A planted foot may also slip by this share of the character's ground speed. A swinging foot moves at twice that
 * speed.
 */
const SLIP_OF_SPEED = 0.6;
/** A foot that is up for no longer than this has only rolled from heel to toe. */
const FLICKER_SECONDS = 0.04;

/** The head or the tail of a foot, on each frame. */
interface FootEnd {
  path: Vector3[];
  low: boolean[];
}

/**
 * A foot is down while its heel or toe is low and moves with the ground. Under a clip that stays in place, the ground
 * moves backward.
 */
export function findContacts(motion: Motion, rig: Rig, options: ContactOptions): Contacts {
  const { fps, leadIn } = options;
  const heights = rig.nodes.flatMap(({ kind, rest, length }) =>
    kind === "bone" ? [0, length].map((offset) => transformPoint(affine(rest), 0, 0, offset, 0)[1]) : [],
  );
  const height = Math.max(...heights) - Math.min(...heights);
  const feet = SIDES.map((side) => endsOf(motion, rig, options[side], height));
  const last = feet[0][0].path.length - 1;
  const frames = leadIn === undefined ? last + 1 : Math.max(1, last);

  const lowMoves = feet
    .flat()
    .flatMap((end) => end.path.flatMap((_, at) => (staysLow(end, at) ? [move(end, at)] : [])));
  const ground: Vector3 = [median(lowMoves.map(([x]) => x)), 0, median(lowMoves.map(([, , z]) => z))];
  const travel = mean(feet.flat().map(({ path }) => scale(flat(subtract(path[last], path[0])), 1 / (last || 1))));
  const slip = Math.max((SLIP_A_SECOND * height) / fps, SLIP_OF_SPEED * distance(travel, ground));

  const found: Contacts = { contacts: { left: [], right: [] }, sync: [] };
  for (const [index, side] of SIDES.entries()) {
    const ends = feet[index];
    const plantedInto = (at: number): boolean =>
      ends.some((end) => staysLow(end, at) && distance(move(end, at), ground) <= slip);
    const all = [...Array(frames).keys()];
    const planted = all.map((at) => plantedInto(at) || plantedInto(at + 1) || (at === leadIn && plantedInto(last)));
    // In a sprint, a foot can be down for a single frame.
    const touching = planted.includes(true) ? planted : all.map((at) => ends.some(({ low }) => low[at]));
    const down = withoutFlicker(touching, Math.floor(FLICKER_SECONDS * fps), leadIn);

    for (const at of all.filter((frame) => down[frame])) {
      const stretch = found.contacts[side].at(-1);
      if (stretch?.last === at) stretch.last++;
      else found.contacts[side].push({ first: at + 1, last: at + 1 });
      const lands = (at > 0 && !down[at - 1]) || (at === leadIn && !down[frames - 1]);
      if (lands) found.sync.push({ name: side, frame: at + 1 });
    }
  }
  found.sync.sort((a, b) => a.frame - b.frame);
  return found;
}

function endsOf(motion: Motion, rig: Rig, node: number, height: number): FootEnd[] {
  const { rest, length } = rig.nodes[node];
  return [0, length].map((offset) => {
    const path = onWholeFrames(
      motion.times,
      motion.times.map((_, pose) => transformPoint(motion.worlds, worldOffset(motion, pose, node), 0, offset, 0)),
    );
    const lowest = path.reduce((least, [, y]) => Math.min(least, y), Number.POSITIVE_INFINITY);
    const comesDown = lowest <= transformPoint(affine(rest), 0, 0, offset, 0)[1] + AIRBORNE * height;
    return { path, low: path.map(([, y]) => comesDown && y <= lowest + LOW_WITHIN * height) };
  });
}

function staysLow({ low }: FootEnd, at: number): boolean {
  return at > 0 && at < low.length && low[at - 1] && low[at];
}

function move({ path }: FootEnd, at: number): Vector3 {
  return flat(subtract(path[at], path[at - 1]));
}

/** Fills gaps of up to `most` frames, across a loop's seam too. */
function withoutFlicker(down: readonly boolean[], most: number, leadIn: number | undefined): boolean[] {
  const filled = [...down];
  const played = [...down.keys(), ...(leadIn === undefined ? [] : [...down.keys()].slice(leadIn))];
  let lastDown = -1;
  for (const [step, at] of played.entries()) {
    if (!down[at]) continue;
    if (lastDown >= 0 && step - lastDown - 1 <= most)
      for (const gap of played.slice(lastDown, step)) filled[gap] = true;
    lastDown = step;
  }
  return filled;
}
