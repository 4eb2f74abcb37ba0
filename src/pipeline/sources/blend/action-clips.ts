import type { Binding } from "../../../blender/jobs.js";
import { type Diagnostic, note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import { groupBy } from "../../../math/group-by.js";
import { DEFAULT_ACTION_NAME, DEFAULT_TRACK_NAME } from "./default-names.js";
import {
  type FoundClip,
  hasNameOf,
  isActive,
  type OwnedPart,
  onlyDeforms,
  onlyShades,
  shareOwner,
  spacedName,
} from "./found-clip.js";
import { isStandIn } from "./objects.js";
import type { BlendSource } from "./open-sources.js";
import { leadersOfProp, sharedName } from "./prop-actions.js";

export interface ActionClips {
  clips: FoundClip[];
  diagnostics: Diagnostic[];
}

/**
 * Makes one clip for each action that moves the character. Actions on the character's other objects and shape keys join
 * the clip that they belong to. `isNamed` says whether settings ask for an action by name.
 */
export function findActionClips(source: BlendSource, isNamed: (action: string) => boolean): ActionClips {
  const { actions, owners } = source.inspection;
  const rig = owners[0].id;
  const file = source.home.name;
  const leftOut: LeftOut[] = [];
  const usable: OwnedPart[] = [];
  for (const action of actions) {
    const parts = action.parts.map((part) => ({ action, part }));
    const reasons = parts.map((part) => whyNot(part, source, isNamed(action.name)));
    usable.push(...parts.filter((_, index) => reasons[index] === undefined));
    if (!reasons.includes(undefined)) {
      leftOut.push([action.name, reasons.find((item) => item !== NOT_OURS) ?? reasons[0] ?? NO_KEYS]);
    }
  }

  const diagnostics = [...leftOutNotes(leftOut, file), ...unboundWarnings(source, isNamed)];
  const leaders = isStandIn(source.armature)
    ? leadersOfProp(source, usable, (helper, others) => tiedByName(helper, others, source))
    : usable.filter(({ part }) => part.owners.includes(rig));
  const groups = new Map(leaders.map((leader) => [leader, [leader]]));
  const untied = usable.filter((item) => !groups.has(item) && tiedByName(item, leaders, source).length === 0);
  const isOneOfSeveral = (helper: OwnedPart): boolean =>
    untied.some((item) => item !== helper && shareOwner(item, helper));
  // A material's only action, such as a scrolling flame's, goes on whichever action the rig plays.
  const isBackground = (item: OwnedPart): boolean =>
    onlyDeforms(source, item) ||
    (leaders.length > 0 &&
      onlyShades(source, item) &&
      untied.includes(item) &&
      isActive(item, source) &&
      !isOneOfSeveral(item) &&
      !usable.some((other) => other !== item && other.action === item.action));

  for (const helper of usable.filter((item) => !groups.has(item) && !isBackground(item))) {
    const free = [...groups].filter(([, members]) => !members.some((member) => shareOwner(member, helper)));
    const candidates = free.map(([leader]) => leader);
    const tied = tiedByName(helper, candidates, source);
    for (const item of tied) groups.get(item)?.push(helper);
    if (tied.length > 0) continue;

    const standsAlone = isExpression(helper, source);
    const mayJoin = isActive(helper, source) && !(standsAlone && isOneOfSeveral(helper));
    const leader = mayJoin ? candidates.find((item) => isActive(item, source)) : undefined;
    const onlyPlaysAlong = owners.some(({ id, onlyPlaysAlong }) => onlyPlaysAlong && helper.part.owners.includes(id));
    if (leader) groups.get(leader)?.push(helper);
    if (leader && leaders.length > 1 && !onlyPlaysAlong) diagnostics.push(looseAction(helper, leader, file));
    if ((!leader || standsAlone) && !onlyPlaysAlong) groups.set(helper, [helper]);
  }
  const background = usable.filter(isBackground);
  const backgroundOf = backgroundByLeader(background, groups, source);
  const unused = background.filter((item) => ![...backgroundOf.values()].flat().includes(item));
  diagnostics.push(
    ...leftOutNotes(
      unused.map(({ action }) => [action.name, ONLY_DEFORMS]),
      file,
    ),
  );
  return {
    clips: [...groups].map(([leader, members]) =>
      toClip(source, members, backgroundOf.get(leader) ?? [], nameOf(source, members, leaders)),
    ),
    diagnostics,
  };
}

/** An action of shape keys or materials that the artist has named, such as Blink, is a clip whatever else is active. */
function isExpression(helper: OwnedPart, source: BlendSource): boolean {
  const keysShapes = helper.part.owners.every((id) => id.startsWith("KEY:"));
  return (keysShapes || onlyShades(source, helper)) && !DEFAULT_ACTION_NAME.test(helper.action.name);
}

/** Such an action plays with the clips that it is tied to. If it is tied to none but is active, it plays with them all. */
function backgroundByLeader(
  background: readonly OwnedPart[],
  groups: ReadonlyMap<OwnedPart, OwnedPart[]>,
  source: BlendSource,
) {
  const tied = background.map((helper) => tiedByName(helper, [...groups.keys()], source));
  const always = background.filter((helper, at) => tied[at].length === 0 && isActive(helper, source));
  const firstOfEachOwner = (helpers: OwnedPart[]): OwnedPart[] =>
    helpers.filter((helper, at) => !helpers.slice(0, at).some((other) => shareOwner(other, helper)));
  return new Map(
    [...groups].map(([leader, members]) => [
      leader,
      firstOfEachOwner([...members, ...background.filter((_, at) => tied[at].includes(leader)), ...always]).filter(
        (item) => !members.includes(item),
      ),
    ]),
  );
}

type Reason = [reason: string, fix: string];
export type LeftOut = [action: string, why: Reason];

/** Makes one note for each fix. The note names every action with that fix, and why the action was left out. */
export function leftOutNotes(leftOut: readonly LeftOut[], file: string): Diagnostic[] {
  return [...groupBy(leftOut, ([, [, fix]]) => fix)].map(([fix, alike]) => {
    const lines = alike.map(([action, [reason]]) => `Action "${action}" is not a clip: ${reason}.`);
    return note("action-left-out", lines.join("\n"), fix, { file });
  });
}

const NO_KEYS: Reason = ["it has no keys", "Key a pose, or delete it."];
const ONLY_DEFORMS: Reason = [
  "it only deforms a mesh through a modifier",
  "To play it with a clip, put that clip's name in its own, as in Wave_Lattice.",
];
const NOT_OURS: Reason = [
  "it keys nothing of this character's",
  "If it should, check that its bones' names are the rig's.",
];

function whyNot({ action, part }: OwnedPart, source: BlendSource, named: boolean): Reason | undefined {
  const ask = "To use such an action anyway, name it as a clip's action under clips in character.yaml.";
  if (part.curveCount === 0 || (part.timing === null && action.manualRange === null)) return NO_KEYS;
  if (part.owners.length === 0) return NOT_OURS;
  if (named) return undefined;
  if (action.inConstraint) return ["an Action constraint uses it", ask];
  if (part.elsewhere !== null) return [`it belongs to "${part.elsewhere}"`, ask];
  // The two rigs of a throw often have the same bones, so only an assigned action can be matched to its rig.
  if (source.members.origin && !part.assigned) return ["it is not assigned to either armature", ask];
  return undefined;
}

/**
 * Finds the leaders that share the helper's action, or else the name of its NLA track. If there are none, it finds the
 * leader with the longest name that is part of the helper's name. In a prop, the names of the owners are passed over.
 */
function tiedByName(helper: OwnedPart, leaders: readonly OwnedPart[], source: BlendSource): OwnedPart[] {
  const sameAction = leaders.filter(({ action }) => action === helper.action);
  if (sameAction.length > 0) return sameAction;
  const tracks = trackNames(helper, source);
  const sameTrack =
    tracks.length > 0
      ? leaders.filter((leader) => trackNames(leader, source).some((name) => tracks.includes(name)))
      : [];
  if (sameTrack.length > 0) return sameTrack;

  const alike = isStandIn(source.armature) ? leaders.filter((leader) => sharedName(source, helper, leader)) : [];
  const within = alike.length > 0 ? alike : leaders.filter((leader) => hasNameOf(helper, leader));
  return within.sort((a, b) => spacedName(b).length - spacedName(a).length).slice(0, 1);
}

function trackNames({ action, part }: OwnedPart, { inspection }: BlendSource): string[] {
  const tracks = inspection.owners.filter(({ id }) => part.owners.includes(id)).flatMap((owner) => owner.tracks);
  const holding = tracks.filter(({ strips }) =>
    strips.some((strip) => strip.action === action.id && strip.slot === part.slot),
  );
  return holding.map(({ name }) => name).filter((name) => !DEFAULT_TRACK_NAME.test(name));
}

/** An action that is not assigned may fit several parts of the character equally well. */
function unboundWarnings({ inspection, home }: BlendSource, isNamed: (action: string) => boolean): Diagnostic[] {
  const own = new Set(
    [...inspection.objects, ...inspection.owners.filter(({ onlyShades }) => onlyShades)].map(({ name }) => name),
  );
  const unbound = inspection.actions.filter(
    ({ name, inConstraint, parts }) =>
      !isNamed(name) && !inConstraint && parts.some(({ elsewhere }) => own.has(elsewhere ?? "")),
  );
  if (unbound.length === 0) return [];
  const message = `The keys of ${list(quoted(unbound.map(({ name }) => name)), 40)} are not exported, since nothing says which object or material they are for.`;
  const fix = "Assign the action to its owner and stash it, or put the owner's name in the action's, as in Throw_Bomb.";
  return [warning("channel-lost", message, fix, { file: home.name })];
}

function looseAction(helper: OwnedPart, leader: OwnedPart, file: string): Diagnostic {
  const [name, clip] = [helper.action.name, leader.action.name];
  const message = `Action "${name}" plays with "${clip}" only because both were active when the file was saved.`;
  return warning(
    "loose-action",
    message,
    `To keep them together, rename it "${clip}_${name}", or put both on NLA tracks of one name.`,
    { file },
  );
}

/** An action with several slots for the rig gives several clips, so the slot's name may be added. */
function nameOf(source: BlendSource, [leader, ...helpers]: OwnedPart[], leaders: readonly OwnedPart[]): string {
  const { action, part } = leader;
  const shared =
    isStandIn(source.armature) && helpers.map((helper) => sharedName(source, leader, helper)).find(Boolean);
  if (shared) return shared;
  const siblings = leaders.filter((other) => other.action === action).map((other) => other.part);
  const isTheOneInUse = part.assigned && siblings.filter(({ assigned }) => assigned).length === 1;
  return siblings.length > 1 && !isTheOneInUse ? `${action.name}_${part.slotName}` : action.name;
}

export function toClip(source: BlendSource, parts: OwnedPart[], background: OwnedPart[], name: string): FoundClip {
  const [{ action }] = parts;
  const playing = [...parts, ...background];
  const shown = playing.filter((item) => !onlyDeforms(source, item));
  const bindings: Binding[] = playing.flatMap((item) =>
    item.part.owners.map((owner) => ({ owner, action: item.action.id, slot: item.part.slot })),
  );
  const isOurs = ({ part }: OwnedPart): boolean =>
    source.inspection.owners.some(({ id, onlyPlaysAlong }) => !onlyPlaysAlong && part.owners.includes(id));
  const timings = parts.filter(isOurs).flatMap(({ part }) => part.timing ?? []);
  return {
    name,
    kind: "action",
    source,
    take: { kind: "actions", bindings, tracks: [] },
    parts: shown,
    // Blender repeats a cyclic action over its manual range.
    recipe: playing.map((item) => [item.part.owners, item.part.digest, item.action.cyclic && item.action.manualRange]),
    range: action.manualRange ?? [
      Math.min(...timings.map(({ first }) => first.frame)),
      Math.max(...timings.map(({ last }) => last.frame)),
    ],
    rangeFromKeys: action.manualRange === null,
    markers: [...new Set(parts.filter(isOurs).map((item) => item.action))].flatMap(({ markers }) => markers),
    steps: shown.flatMap(({ part }) => part.timing?.steps ?? []),
    cyclic: action.cyclic,
  };
}
