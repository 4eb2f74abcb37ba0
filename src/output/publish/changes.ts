import type { CharacterSettings } from "../../config/character-settings.js";
import type { Project } from "../../config/project.js";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { list, quoted } from "../../diagnostics/wording.js";
import type { CharacterData, ClipData } from "../../format/character-data.js";
import { matchesAny } from "../../spec/wildcards.js";

/** Warns of changes that could break a game that uses the published files: a clip is gone, or the joints changed. */
export function* surprisingChanges(
  before: CharacterData,
  after: CharacterData,
  { settings, project }: { settings: Pick<CharacterSettings, "names" | "export">; project: Pick<Project, "strict"> },
): Iterable<Diagnostic> {
  const gone = Object.keys(before.clips).filter(
    (name) => !Object.hasOwn(after.clips, name) && !matchesAny(name, settings.names.exclude),
  );
  const accept = `If not, add it to names.exclude${project.strict ? " or build without --strict" : ""}.`;
  for (const clip of gone) {
    const borrowers = Object.entries(after.states).filter(
      ([name, state]) => state.fallback && before.states[name]?.clip === clip,
    );
    const hidden = borrowers.length > 0 ? ` ${list(borrowers.map(([name]) => name))} will play a fallback.` : "";
    const fix = `If that is a mistake, ${howToRestore(before.clips[clip], gone)}. ${accept}`;
    yield warning("clip-disappeared", `The clip "${clip}" was published, and is no longer there.${hidden}`, fix, {
      clip,
    });
  }

  const [was, is] = [before, after].map(({ joints }) => joints.map(({ name }) => name));
  const parentsOf = ({ joints }: CharacterData): string => JSON.stringify(joints.map(({ parent }) => parent));
  if (settings.export.joints || (was.join("\0") === is.join("\0") && parentsOf(before) === parentsOf(after))) return;
  const [added, removed] = [is.filter((name) => !was.includes(name)), was.filter((name) => !is.includes(name))];
  const changes = [
    ...(added.length > 0 ? [`added ${list(quoted(added))}`] : []),
    ...(removed.length > 0 ? [`removed ${list(quoted(removed))}`] : []),
  ];
  const message = `The joint list changed: ${changes.join("; ") || "same joints, in another order or under other parents"}.`;
  yield warning(
    "joints-changed",
    message,
    "Import the character again in engines that bind to its joints. export.joints pins the list.",
  );
}

/** The published data says where a mirror image came from. For any other clip, it does not. */
function howToRestore({ mirrorOf }: ClipData, gone: readonly string[]): string {
  if (mirrorOf === undefined)
    return "put back the action, the file or the setting that it came from. An action that a .blend file has lost is in its .blend1 backup, and needs a Fake User: Blender drops unused actions on saving";
  if (gone.includes(mirrorOf)) return `restore "${mirrorOf}", of which it was the mirror image`;
  return `put back the setting in character.yaml that made it from "${mirrorOf}" with mirror: true`;
}
