import { angleBetween, distance, mean, subtract, unit } from "../math/vector.js";
import { FINGER_WORDS } from "./bone-names.js";
import { type Bone, jointsUnder, least, longestLine } from "./bones.js";

/** From the thumb outward, each finger's joints from its knuckle. A finger that the hand lacks has none. */
export type Fingers = Bone[][];

const JOINTS = 3;
const MIDDLE = 2;
/** A first bone that starts within this share of the way to the second lies in the palm. */
const PALM_SHARE = 0.6;
/** By the number of fingers besides the thumb, which ones a hand has. */
const USUAL_FINGERS = [[], [2], [1, 4], [1, 2, 4], [1, 2, 3, 4]];

export function findFingers(hand: Bone): Fingers {
  const lines = linesUnder(hand);
  const fingers: Fingers = FINGER_WORDS.map(() => []);
  const named = lines.map(placeByName);
  // Synty's hands have a thumb, an index finger, and one "Finger" for the rest.
  const rest = named.includes(MIDDLE)
    ? -1
    : lines.findIndex(([{ word }], at) => named[at] < 0 && /^fingers?$/.test(word));
  const places = named.some((place) => place >= 0)
    ? named.map((place, at) => (at === rest ? MIDDLE : place))
    : placesByShape(hand, lines);
  for (const [at, line] of lines.entries()) {
    if (places[at] < 0 || line.length < fingers[places[at]].length) continue;
    const [first, second] = line.map(({ head }) => distance(head, hand.head));
    // Mixamo's "HandIndex1" is a knuckle however long the finger, and its fourth bone is the tip.
    const hasSpare = line.length > JOINTS && !line.every(({ word }) => word.startsWith("hand"));
    const startsInPalm = places[at] > 0 && first < PALM_SHARE * second && (hasSpare || first === 0);
    fingers[places[at]] = line.slice(startsInPalm ? 1 : 0).slice(0, JOINTS);
  }
  return fingers;
}

function placeByName(line: readonly Bone[]): number {
  return FINGER_WORDS.findLastIndex((pattern) => line.some(({ word }) => pattern.test(word.replace("finger", ""))));
}

/** A bone of the palm may carry several fingers, as Rigify's first carries the thumb too. A finger's correctives are not such. */
function linesUnder(bone: Bone): Bone[][] {
  return jointsUnder(bone).flatMap((child) => {
    const [place, next] = [placeByName([child]), jointsUnder(child)];
    const isOneFinger = next.length < 2 || (place >= 0 && next.every((joint) => placeByName([joint]) === place));
    return isOneFinger ? [longestLine(child)] : linesUnder(child);
  });
}

/** The thumb points away from the others, which lie in a row from it. */
function placesByShape(hand: Bone, lines: readonly Bone[][]): number[] {
  if (lines.length < 2 || lines.length > FINGER_WORDS.length)
    return lines.map((line) => (line.length > 1 && lines.length === 1 ? MIDDLE : -1));
  const endOf = (line: Bone[]) => line[line.length - 1].head;
  const wayOf = (line: Bone[]) => unit(subtract(endOf(line), hand.head));
  const forearm = subtract(hand.head, hand.parent?.head ?? hand.head);
  const thumb = least(lines, (line) => {
    const others = mean(lines.filter((other) => other !== line).map(wayOf));
    return -angleBetween(wayOf(line), others) - angleBetween(wayOf(line), forearm) / 2;
  });
  const fromThumb = (line: Bone[]): number => angleBetween(wayOf(line), wayOf(thumb ?? line));
  const row = lines.filter((line) => line !== thumb).sort((a, b) => fromThumb(a) - fromThumb(b));
  return lines.map((line) => (line === thumb ? 0 : USUAL_FINGERS[row.length][row.indexOf(line)]));
}
