/** A character's clips are its rig's actions, which other actions join. In a prop, the objects' actions take that part. */

import { words } from "../../../spec/names.js";
import { DEFAULT_ACTION_NAME } from "./default-names.js";
import { hasNameOf, isActive, type OwnedPart, shareOwner } from "./found-clip.js";
import type { BlendSource } from "./open-sources.js";

type FindTies = (helper: OwnedPart, leaders: readonly OwnedPart[]) => OwnedPart[];

/** Chooses one part for each clip. Of those that play together, it is the one whose name says the most about the clip. */
export function leadersOfProp(source: BlendSource, usable: readonly OwnedPart[], findTies: FindTies): OwnedPart[] {
  const boxes = source.inspection.objects.flatMap(({ id, box }) => (box ? `OBJECT:${id}` : []));
  const movers = source.inspection.owners.filter(
    ({ id, onlyPlaysAlong }) => id.startsWith("OBJECT:") && !onlyPlaysAlong && !boxes.includes(id),
  );
  const moving = usable.filter(({ part }) => movers.some(({ id }) => part.owners.includes(id)));
  const areRivals = (a: OwnedPart, b: OwnedPart): boolean =>
    a.action === b.action
      ? shareOwner(a, b)
      : moving.some(
          (own) => own.action === a.action && moving.some((its) => its.action === b.action && shareOwner(own, its)),
        );

  const leaders: OwnedPart[] = [];
  for (const item of inOrderOfRank(source, moving, areRivals)) {
    const free = leaders.filter((leader) => !areRivals(item, leader));
    const playsAlong = isActive(item, source) && free.some((leader) => isActive(leader, source));
    if (findTies(item, free).length === 0 && !playsAlong) leaders.push(item);
  }
  return moving.filter((item) => leaders.includes(item));
}

/** An action that was named comes first, and then one of an object that is high in the hierarchy or has many actions. */
function inOrderOfRank(
  source: BlendSource,
  parts: readonly OwnedPart[],
  areRivals: (a: OwnedPart, b: OwnedPart) => boolean,
): OwnedPart[] {
  const objects = new Map(source.file.survey.objects.map((object) => [`OBJECT:${object.id}`, object]));
  const depthOf = (id: string): number => {
    const object = objects.get(id);
    return object ? 1 + depthOf(`OBJECT:${object.parent}`) : 0;
  };
  const extendsAnother = (item: OwnedPart): boolean =>
    parts.some((other) => hasNameOf(item, other) && !hasNameOf(other, item) && !areRivals(item, other));
  const rankOf = (item: OwnedPart): number[] => [
    Number(DEFAULT_ACTION_NAME.test(item.action.name)),
    Number(extendsAnother(item)),
    Math.min(...item.part.owners.map(depthOf)),
    -parts.filter((other) => shareOwner(item, other)).length,
  ];
  return parts
    .map((item) => ({ item, rank: rankOf(item) }))
    .sort((a, b) => a.rank.map((value, at) => value - b.rank[at]).find(Boolean) ?? 0)
    .map(({ item }) => item);
}

/** The name that two actions share, apart from their objects' names: `Open` for `Open_Left` and `RightOpen`. */
export function sharedName(source: BlendSource, a: OwnedPart, b: OwnedPart): string | undefined {
  const [first, second] = [a, b].map(({ action, part }) => {
    const owners = source.inspection.owners.filter(({ id }) => part.owners.includes(id));
    const ofOwners = owners.flatMap(({ name }) => words(name)).map((word) => word.toLowerCase());
    const own = words(action.name).filter((word) => !ofOwners.includes(word.toLowerCase()));
    return DEFAULT_ACTION_NAME.test(action.name) ? "" : own.join("_");
  });
  return a.action !== b.action && first !== "" && first.toLowerCase() === second.toLowerCase() ? first : undefined;
}
