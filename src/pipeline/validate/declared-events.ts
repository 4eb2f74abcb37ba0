import type { CharacterSettings } from "../../config/character-settings.js";
import type { Project } from "../../config/project.js";
import { type Diagnostic, error } from "../../diagnostics/diagnostic.js";
import { suggest } from "../../diagnostics/wording.js";
import type { CharacterData, EventData } from "../../format/character-data.js";
import { shownFrameAt } from "../plan/clip-frames.js";
import type { Plan } from "../plan/plan.js";

export interface EventRules {
  project: Pick<Project, "events">;
  settings: Pick<CharacterSettings, "writtenEvents" | "placeOf">;
}

/** If the project declares its events, any other event name or argument is an error. */
export function* undeclaredEvents(
  { project, settings }: EventRules,
  plan: Plan,
  data: CharacterData,
): Iterable<Diagnostic> {
  const declared = project.events;
  if (!declared) return;
  const problemOf = ({ name, argument }: EventData): [message: string, fix: string] | undefined => {
    const allowed = declared.get(name);
    if (!allowed) return [`Event "${name}" is not among the project's events.`, suggest(name, declared.keys())];
    if (allowed === true || argument === undefined || allowed.includes(argument)) return undefined;
    return [`Event "${name}" does not take the argument "${argument}".`, suggest(argument, allowed)];
  };

  for (const { name: clip, from, source, pacing } of plan.clips) {
    for (const event of data.clips[clip].events) {
      const problem = problemOf(event);
      const isSame = ({ name, frame, argument }: EventData): boolean =>
        name === event.name && frame === event.frame && argument === event.argument;
      // An event that a derived clip inherits is reported only on its source clip.
      if (!problem || (from !== undefined && data.clips[from].events.some(isSame))) continue;
      const written = settings.writtenEvents.find(isSame);
      const place = written
        ? settings.placeOf(written.path)
        : { file: source.file.name, blenderFrame: shownFrameAt(event.frame - 1, pacing) };
      const fix = `${problem[1]} Or add it to events in the config.`;
      yield error("unknown-event", problem[0], fix, { clip, frame: event.frame, ...place });
    }
  }
}
