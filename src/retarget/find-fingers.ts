import { angleBetween, distance, mean, subtract, unit } from "../math/vector.js";
import { FINGER_WORDS } from "./bone-names.js";
import { type Bone, jointsUnder, least, longestLine } from "./bones.js";

/** From the thumb outward, each finger's joints from its knuckle. A finger that the hand lacks has none. */
export type Fingers = Bone[][];

const JOINTS = 3;
/** A first bone that starts within this share of the way to the second lies in the palm. */
const PALM_SHARE = 0.6;
/** By the number of fingers besides the thumb, which ones a hand has. */
const USUAL_FINGERS = [[], [2], [1, 4], [1, 2, 4], [1, 2, 3, 4]];

export function findFingers(hand: Bone): Fingers {
  const lines = linesUnder(hand);
  const fingers: Fingers = FINGER_WORDS.map(() => []);
  const nameOf = (line: Bone[]): number =>
    FINGER_WORDS.findLastIndex((pattern) => line.some(({ word }) => pattern.test(word.replace("finger", ""))));
  const places = lines.some((line) => nameOf(line) >= 0) ? lines.map(nameOf) : placesByShape(hand, lines);
  for (const [at, line] of lines.entries()) {
    if (places[at] < 0) continue;
    const [first, second] = line.map(({ head }) => distance(head, hand.head));
    const startsInPalm = places[at] > 0 && first < PALM_SHARE * second && (line.length > JOINTS || first === 0);
    fingers[places[at]] = line.slice(startsInPalm ? 1 : 0).slice(0, JOINTS);
  }
  return fingers;
}

/** A bone of the palm may carry several fingers, as Rigify's first carries the thumb too. */
function linesUnder(bone: Bone): Bone[][] {
  return jointsUnder(bone).flatMap((child) =>
    jointsUnder(child).length > 1 ? linesUnder(child) : [longestLine(child)],
  );
}

/** The thumb points away from the others, which lie in a row from it. */
function placesByShape(hand: Bone, lines: readonly Bone[][]): number[] {
  if (lines.length < 2 || lines.length > FINGER_WORDS.length)
    return lines.map((line) => (line.length > 1 && lines.length === 1 ? 2 : -1));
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
