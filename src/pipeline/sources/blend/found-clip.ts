import type { ActionPart, InspectedAction, NamedFrame, Take } from "../../../blender/jobs.js";
import { words } from "../../../spec/names.js";
import type { BlendSource } from "./open-sources.js";

/** Motion that was found in a file, under the name that it has there. Frames are Blender's. */
export interface FoundClip {
  name: string;
  kind: "action" | "NLA track" | "stretch of the timeline" | "take";
  /** The name comes from settings, so no rule renames it or leaves it out. */
  declared?: boolean;
  source: BlendSource;
  take: Omit<Take, "held">;
  /** The curves that play, apart from those that only deform a mesh. */
  parts: OwnedPart[];
  /** Everything in the take that decides its poses, for the cache key. It has no names, so a rename remakes nothing. */
  recipe: unknown;
  range: [first: number, last: number];
  /** The range was taken from the first and last keys. */
  rangeFromKeys: boolean;
  markers: NamedFrame[];
  /** Frames on which a held pose jumps to the next. */
  steps: number[];
  cyclic: boolean;
}

export interface OwnedPart {
  action: InspectedAction;
  part: ActionPart;
}

export function describeOrigin({ kind, name, source, parts }: FoundClip): string {
  return `${kind} "${kind === "action" ? parts[0].action.name : name}" in ${source.home.name}`;
}

export function shareOwner(a: OwnedPart, b: OwnedPart): boolean {
  return a.part.owners.some((id) => b.part.owners.includes(id));
}

export function isActive({ action, part }: OwnedPart, { inspection }: BlendSource): boolean {
  return inspection.owners.some(
    ({ id, active }) => part.owners.includes(id) && active?.action === action.id && active.slot === part.slot,
  );
}

export function spacedName({ action }: OwnedPart): string {
  return ` ${words(action.name).join(" ").toLowerCase()} `;
}

/** Whether the helper's name holds the leader's, as `Wave_Face` holds `Wave`. */
export function hasNameOf(helper: OwnedPart, leader: OwnedPart): boolean {
  return spacedName(helper).includes(spacedName(leader));
}

export function onlyDeforms({ inspection }: BlendSource, { part }: OwnedPart): boolean {
  return inspection.owners.every((owner) => owner.onlyDeforms || !part.owners.includes(owner.id));
}

export function onlyShades({ inspection }: BlendSource, { part }: OwnedPart): boolean {
  return inspection.owners.every((owner) => owner.onlyShades || !part.owners.includes(owner.id));
}

export function changesMaterials({ source, parts }: FoundClip): boolean {
  const lost = source.inspection.lostChannels.filter(({ kind }) => kind !== "custom");
  return parts.some((part) => onlyShades(source, part)) || lost.some(({ actions }) => actions === null);
}

export function partPlayedBy(
  { inspection }: BlendSource,
  user: { action: string; slot: string | null } | null,
): OwnedPart[] {
  const action = inspection.actions.find(({ id }) => id === user?.action);
  const part = action?.parts.find(({ slot, owners }) => slot === user?.slot && owners.length > 0);
  return action && part ? [{ action, part }] : [];
}
