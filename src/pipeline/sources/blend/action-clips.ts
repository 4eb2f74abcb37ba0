import type { Binding } from "../../../blender/jobs.js";
import { type Diagnostic, note, warning } from "../../../diagnostics/diagnostic.js";
import { groupBy } from "../../../math/group-by.js";
import { words } from "../../../spec/names.js";
import { DEFAULT_TRACK_NAME, type FoundClip, type OwnedPart, onlyDeforms } from "./found-clip.js";
import type { BlendSource } from "./open-sources.js";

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

  const diagnostics = leftOutNotes(leftOut, file);
  const leaders = usable.filter(({ part }) => part.owners.includes(rig));
  const groups = new Map(leaders.map((leader) => [leader, [leader]]));
  for (const helper of usable.filter((item) => !groups.has(item) && !onlyDeforms(source, item))) {
    const free = [...groups].filter(
      ([, members]) => !members.some(({ part }) => part.owners.some((id) => helper.part.owners.includes(id))),
    );
    const candidates = free.map(([leader]) => leader);
    const tied = tiedByName(helper, candidates, source);
    const leader =
      tied.length > 0 ? undefined : candidates.find((item) => isActive(item, source) && isActive(helper, source));
    const onlyPlaysAlong = owners.some(({ id, onlyPlaysAlong }) => onlyPlaysAlong && helper.part.owners.includes(id));
    for (const item of leader ? [leader] : tied) groups.get(item)?.push(helper);
    if (leader && leaders.length > 1 && !onlyPlaysAlong) diagnostics.push(looseAction(helper, leader, file));
    if (!leader && tied.length === 0 && !onlyPlaysAlong) groups.set(helper, [helper]);
  }
  const deforming = usable.filter((item) => onlyDeforms(source, item));
  const deformersOf = deformersByLeader(deforming, [...groups.keys()], source);
  const unused = deforming.filter((item) => ![...deformersOf.values()].flat().includes(item));
  diagnostics.push(
    ...leftOutNotes(
      unused.map(({ action }) => [action.name, ONLY_DEFORMS]),
      file,
    ),
  );
  return {
    clips: [...groups].map(([leader, members]) =>
      toClip(source, members, deformersOf.get(leader) ?? [], nameOf(leader, leaders)),
    ),
    diagnostics,
  };
}

/** Such an action plays with the clips that it is tied to. If it is tied to none but is active, it plays with them all. */
function deformersByLeader(deforming: readonly OwnedPart[], leaders: readonly OwnedPart[], source: BlendSource) {
  const tied = deforming.map((helper) => tiedByName(helper, leaders, source));
  const always = deforming.filter((helper, at) => tied[at].length === 0 && isActive(helper, source));
  const firstOfEachOwner = (helpers: OwnedPart[]): OwnedPart[] =>
    helpers.filter(
      ({ part }, at) => !helpers.slice(0, at).some((other) => other.part.owners.some((id) => part.owners.includes(id))),
    );
  return new Map(
    leaders.map((leader) => [
      leader,
      firstOfEachOwner([...deforming.filter((_, at) => tied[at].includes(leader)), ...always]),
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
 * leader with the longest name that is part of the helper's name.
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

  const spaced = ({ action }: OwnedPart): string => ` ${words(action.name).join(" ").toLowerCase()} `;
  const within = leaders.filter((leader) => spaced(helper).includes(spaced(leader)));
  return within.sort((a, b) => spaced(b).length - spaced(a).length).slice(0, 1);
}

function trackNames({ action, part }: OwnedPart, { inspection }: BlendSource): string[] {
  const tracks = inspection.owners.filter(({ id }) => part.owners.includes(id)).flatMap((owner) => owner.tracks);
  const holding = tracks.filter(({ strips }) =>
    strips.some((strip) => strip.action === action.id && strip.slot === part.slot),
  );
  return holding.map(({ name }) => name).filter((name) => !DEFAULT_TRACK_NAME.test(name));
}

function isActive({ action, part }: OwnedPart, { inspection }: BlendSource): boolean {
  return inspection.owners.some(
    ({ id, active }) => part.owners.includes(id) && active?.action === action.id && active.slot === part.slot,
  );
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
function nameOf({ action, part }: OwnedPart, leaders: readonly OwnedPart[]): string {
  const siblings = leaders.filter((leader) => leader.action === action).map((leader) => leader.part);
  const isTheOneInUse = part.assigned && siblings.filter(({ assigned }) => assigned).length === 1;
  return siblings.length > 1 && !isTheOneInUse ? `${action.name}_${part.slotName}` : action.name;
}

function toClip(source: BlendSource, parts: OwnedPart[], deformers: OwnedPart[], name: string): FoundClip {
  const [{ action }] = parts;
  const playing = [...parts, ...deformers];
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
    parts,
    // Blender repeats a cyclic action over its manual range.
    recipe: playing.map((item) => [item.part.owners, item.part.digest, item.action.cyclic && item.action.manualRange]),
    range: action.manualRange ?? [
      Math.min(...timings.map(({ first }) => first.frame)),
      Math.max(...timings.map(({ last }) => last.frame)),
    ],
    rangeFromKeys: action.manualRange === null,
    markers: [...new Set(parts.filter(isOurs).map((item) => item.action))].flatMap(({ markers }) => markers),
    steps: parts.flatMap(({ part }) => part.timing?.steps ?? []),
    cyclic: action.cyclic,
  };
}
