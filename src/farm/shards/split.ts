/** Splits a roster into shares. Every machine works the split out alone, so it depends only on the arguments. */

import type { Cost, Costs } from "./costs-file.js";
import { hashedShare } from "./share.js";

// A character that moves loses its machine's cache, so a share may be this much over an even share.
const SLACK = 0.05;
// An exchange moves two characters, so it must gain this much of an even share.
const LEAST_GAIN = 0.01;

interface Member {
  cost: number;
  pile: Pile;
}

interface Pile {
  index: number;
  cost: number;
}

/** The share of each character, counted from 1. With no costs, it is decided by the character's id alone. */
export function splitRoster(roster: readonly string[], count: number, costs?: Costs): number[] {
  if (!costs) return roster.map((id) => hashedShare(id, count));
  const piles = Array.from({ length: count }, (_, index): Pile => ({ index: index + 1, cost: 0 }));
  const members = estimates(roster, costs).map((cost, index): Member => {
    const last = costs.get(roster[index])?.shard ?? Number.POSITIVE_INFINITY;
    const pile = piles[(last <= count ? last : hashedShare(roster[index], count)) - 1];
    pile.cost += cost;
    return { cost, pile };
  });
  balance(members, piles);
  return members.map(({ pile }) => pile.index);
}

/** The costs are whole numbers, so that their sums are exact. A character of unknown size gets the median. */
function estimates(roster: readonly string[], costs: Costs): number[] {
  const measurements = [...costs.values()].flatMap(({ measured }) => measured ?? []);
  const known = roster.map((id) => estimate(costs.get(id), measurements));
  const sorted = known.filter((cost) => cost !== undefined).sort((a, b) => a - b);
  return known.map((cost) => cost ?? sorted[sorted.length >> 1] ?? 1);
}

/** Scales a measurement to the character's present size. If it has none, it borrows the one that is nearest in size. */
function estimate(cost: Cost | undefined, measurements: NonNullable<Cost["measured"]>[]): number | undefined {
  if (cost?.bytes === undefined) return undefined;
  const { bytes } = cost;
  const measured =
    cost.measured ?? leastOf(measurements, (other) => Math.max(other.bytes / bytes, bytes / other.bytes));
  return measured ? Math.ceil((measured.ms * bytes) / measured.bytes) : bytes;
}

/** Takes work off the largest share until it is small enough, or until nothing makes it smaller. */
function balance(members: readonly Member[], piles: readonly Pile[]): void {
  const mean = piles.reduce((sum, { cost }) => sum + cost, 0) / piles.length;
  // No share can be smaller than the character that it holds.
  const even = members.reduce((most, { cost }) => Math.max(most, cost), mean);
  for (;;) {
    const largest = piles.reduce((most, pile) => (pile.cost > most.cost ? pile : most));
    const smallest = piles.reduce((least, pile) => (pile.cost < least.cost ? pile : least));
    if (largest.cost <= even * (1 + SLACK)) return;
    const own = members.filter(({ pile }) => pile === largest);
    if (!moveOne(own, smallest) && !exchangeTwo(own, members, even * LEAST_GAIN)) return;
  }
}

function moveOne(own: readonly Member[], to: Pile): boolean {
  const gain = ({ cost, pile }: Member): number => gainOf(cost, pile, to);
  const best = leastOf(own, (member) => -gain(member));
  if (!best || gain(best) <= 0) return false;
  move(best, to);
  return true;
}

function exchangeTwo(own: readonly Member[], all: readonly Member[], leastGain: number): boolean {
  let best: { ours: Member; theirs: Member; gain: number } | undefined;
  for (const ours of own) {
    for (const theirs of all) {
      const gain = gainOf(ours.cost - theirs.cost, ours.pile, theirs.pile);
      if (gain > (best?.gain ?? leastGain)) best = { ours, theirs, gain };
    }
  }
  if (!best) return false;
  const { pile } = best.ours;
  move(best.ours, best.theirs.pile);
  move(best.theirs, pile);
  return true;
}

/** How much smaller the larger of two shares becomes, if this cost goes from the largest share to the other. */
function gainOf(cost: number, largest: Pile, other: Pile): number {
  return Math.min(cost, largest.cost - other.cost - cost);
}

function move(member: Member, to: Pile): void {
  member.pile.cost -= member.cost;
  to.cost += member.cost;
  member.pile = to;
}

/** The first of the items that score least. */
function leastOf<Item>(items: readonly Item[], score: (item: Item) => number): Item | undefined {
  return items.reduce<Item | undefined>(
    (least, item) => (least && score(least) <= score(item) ? least : item),
    undefined,
  );
}
