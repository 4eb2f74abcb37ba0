/** Says which of the source's bones each of a humanoid's bones follows. */

import { distance, mean } from "../math/vector.js";
import { type Bone, least } from "./bones.js";
import type { Fingers } from "./find-fingers.js";
import type { Humanoid } from "./humanoid.js";

/** A bone turns as `from` does, or `share` of the way from that to how `toward` turns. */
export interface Link {
  from: Bone;
  toward?: Bone;
  share?: number;
}

/** By the character's bones. */
export type Links = Map<Bone, Link>;

export function humanoidLinks(source: Humanoid, target: Humanoid): Links {
  const links: Links = new Map();
  const link = (bone: Bone | undefined, from: Bone | undefined): void => {
    if (bone && from) links.set(bone, { from });
  };
  link(target.root, source.root);
  link(target.hips, source.hips);
  spread(links, source.hips, spineEnds(source), spineEnds(target));
  spread(links, source.spine.at(-1) ?? source.hips, evenEnds(source.neck), evenEnds(target.neck));
  for (const [side, arm] of target.arms.entries()) {
    const theirs = source.arms[side];
    link(arm.shoulder, theirs.shoulder);
    for (const [at, from] of [theirs.limb[0], theirs.limb[1], theirs.palm].entries()) link(arm.limb[at], from);
    for (const [place, finger] of arm.fingers.entries())
      spread(links, theirs.palm, evenEnds(nearestFinger(theirs.fingers, place)), evenEnds(finger));
  }
  for (const [side, { limb, toe }] of target.legs.entries()) {
    for (const [at, bone] of limb.entries()) link(bone, source.legs[side].limb[at]);
    link(toe, source.legs[side].toe);
  }
  return links;
}

/** A bone of a chain, with the share of the chain at which it ends. */
type Ending = [bone: Bone, share: number];

/** Each bone takes the turn that the source's chain has reached at the same share, so both chains end alike. */
function spread(links: Links, base: Bone, source: readonly Ending[], target: readonly Ending[]): void {
  if (source.length === 0) return;
  const stops: Ending[] = [[base, 0], ...source];
  for (const [at, [bone, end]] of target.entries()) {
    const next =
      source.length === target.length ? at + 1 : Math.max(1, stops.findLastIndex(([, own]) => own < end) + 1);
    const [[from, start], [toward, stop]] = [stops[next - 1], stops[next]];
    const isWhole = source.length === target.length || stop - end < 1e-6;
    links.set(bone, isWhole ? { from: toward } : { from, toward, share: (end - start) / (stop - start) });
  }
}

function evenEnds(chain: readonly Bone[]): Ending[] {
  return chain.map((bone, at) => [bone, (at + 1) / chain.length]);
}

function spineEnds({ spine, arms }: Humanoid): Ending[] {
  const joints = [...spine.map(({ head }) => head), mean(arms.map(({ limb }) => limb[0].head))];
  let total = 0;
  const ends = spine.map((_, at) => {
    total += distance(joints[at], joints[at + 1]);
    return total;
  });
  return total > 0 ? spine.map((bone, at) => [bone, ends[at] / total]) : evenEnds(spine);
}

/** A finger that the source lacks moves as its neighbour does, but never as the thumb. */
function nearestFinger(fingers: Fingers, place: number): Bone[] {
  const places = [...fingers.keys()].filter((other) => fingers[other].length > 0 && (other === 0) === (place === 0));
  return fingers[least(places, (other) => Math.abs(other - place)) ?? place];
}
