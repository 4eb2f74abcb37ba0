import type { Path } from "../../../config/yaml-edits.js";
import type { EventData } from "../../../format/character-data.js";
import type { EventEdit } from "../../../format/tuning.js";
import { nameKey } from "../../../spec/name-key.js";
import type { Editing } from "./editing.js";
import { outdated } from "./refusal.js";

/** Events in settings replace all those of their name that the clip has by itself, so those are written out together. */
export function editEvent(editing: Editing, { clip, name, argument, from, to }: EventEdit): void {
  const { data, settings } = editing;
  const isMoved = (event: EventData): boolean =>
    event.name === name && event.frame === from && event.argument === argument;
  const { events = [], mirrorOf } = Object.hasOwn(data.clips, clip) ? data.clips[clip] : {};
  if (!events.some(isMoved)) throw outdated();

  const isClip = (written: PropertyKey): boolean =>
    nameKey(String(written), settings.spec) === nameKey(clip, settings.spec);
  const ownedBy = ([section, owner]: PropertyKey[]): boolean =>
    isClip((section !== "clips" && (editing.written([section, owner, "clip"] as Path) as string)) || owner);
  const written = settings.writtenEvents.find((event) => isMoved(event) && ownedBy(event.path));
  if (written) {
    editing.set([...(written.path as Path), "frame"], to);
    return;
  }

  const isDetected = name === "footstep" && data.clips[clip].sync?.some(({ frame }) => frame === from);
  const origin = isDetected
    ? "the footfalls that the build finds"
    : mirrorOf
      ? `${mirrorOf}, which it mirrors`
      : "a marker in Blender";
  editing.overrides(
    `The event ${name} of ${clip} comes from ${origin}. Settings will give all of the clip's ${name} events instead.`,
  );
  const keys = Object.keys(editing.written(["clips"]) ?? {});
  const path = ["clips", keys.includes(clip) ? clip : (keys.find(isClip) ?? clip), "events"];
  const added = events
    .filter((event) => event.name === name)
    .map((event) => ({
      name,
      frame: isMoved(event) ? to : event.frame,
      ...(event.argument !== undefined && { argument: event.argument }),
    }));
  editing.set(path, [...((editing.written(path) as object[] | undefined) ?? []), ...added]);
}
