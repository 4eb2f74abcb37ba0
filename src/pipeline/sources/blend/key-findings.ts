/** Reports unusual keys in a character's actions. */

import type { ActionPart } from "../../../blender/jobs.js";
import { warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import { groupBy } from "../../../math/group-by.js";
import type { Chooser } from "../common/source-request.js";
import { boxesKeyedIn } from "./box-empties.js";
import type { FoundClip } from "./found-clip.js";
import { pinnedValue, withoutIndex } from "./held-values.js";
import type { BlendSource } from "./open-sources.js";
import { BONE_IN_PATH, describeStrayKey } from "./stray-keys.js";

/** A clip that is built, with its name in the game. */
interface KeyingClip {
  name: string;
  found: Pick<FoundClip, "source" | "parts">;
}

interface BuiltClip {
  name: string;
  found: FoundClip;
}

const WHY_IGNORED: Record<ActionPart["ignored"][string], string> = {
  absent: "no longer exists",
  visibility: "hides something that a game does not draw",
  "rotation-mode": "is for another rotation mode",
};

/** `given` are the clips from libraries, which play on the model and key none of its channels. */
export function reportKeys(chooser: Chooser, clips: readonly BuiltClip[], given: readonly KeyingClip[]): void {
  for (const source of new Set([...clips, ...given].map(({ found }) => found.source))) {
    const own = clips.filter(({ found }) => found.source === source);
    reportHeld(
      chooser,
      source,
      own,
      given.filter(({ found }) => found.source === source),
    );
    reportIgnored(chooser, source, own);
    reportUnpaired(chooser, source, own);
  }
  for (const { name, found } of clips) {
    const stray = describeStrayKey(found);
    if (!stray?.isFar) continue;
    const fix = "Delete the key. If it is meant, give the action a Manual Frame Range.";
    const message = `The clip runs from Blender frame ${Math.round(found.range[0])} to ${Math.round(found.range[1])}. ${stray.text}`;
    chooser.findings.push(
      warning("stray-key", message, fix, { clip: name, bone: stray.bone, blenderFrame: stray.frame }),
    );
  }
}

function reportHeld(
  chooser: Chooser,
  source: BlendSource,
  own: readonly KeyingClip[],
  given: readonly KeyingClip[],
): void {
  const { savedValues } = source.inspection;
  const loose = Object.keys(savedValues).filter((label) => pinnedValue(chooser.settings.unkeyed, label) === undefined);
  for (const [property, labels] of groupBy(loose, withoutIndex)) {
    // Given poses override the rig's own channels, and an imported file has no playhead that its values could follow.
    const isSettled = property.startsWith(`${source.armature.name}: `) || source.file.document.importing;
    const clips = isSettled ? own : [...own, ...given];
    // A keyed hitbox is off in the clips that have no key for it, so its values there do not matter.
    const hitbox = source.inspection.objects.find(
      ({ name, box }) => box && name.startsWith("HIT_") && property.startsWith(`${name}: `),
    );
    const showing = clips.filter(({ found }) => !hitbox || boxesKeyedIn(found).includes(hitbox.name));
    const lacking = showing.filter(({ found }) =>
      labels.some((label) => !found.parts.some(({ part }) => part.keysHeld.includes(label))),
    );
    if (lacking.length === 0) continue;
    const values = labels.map((label) => Number(savedValues[label].toPrecision(6)));
    const message = `${property} is keyed in other actions but not in ${list(lacking.map(({ name }) => name))}, where it keeps the value that it had at the last save (${values.join(", ")}).`;
    const fix = `Key it there too, or pin it in character.yaml: unkeyed: { ${labels.map((label, index) => `'${label}': ${values[index]}`).join(", ")} }`;
    chooser.findings.push(
      warning("unkeyed-channel", message, fix, {
        file: source.home.name,
        clip: lacking.length === 1 ? lacking[0].name : undefined,
      }),
    );
  }
}

/** A victim's poses are relative to the attacker's bone, so they are wrong if the attacker's action is not playing. */
function reportUnpaired(
  chooser: Chooser,
  { members, inspection, home }: BlendSource,
  clips: readonly BuiltClip[],
): void {
  if (!members.origin) return;
  const { armature } = members.origin;
  const movesAttacker = ({ owners }: ActionPart): boolean => owners.includes(`OBJECT:${armature}`);
  if (!inspection.actions.some(({ parts }) => parts.some(movesAttacker))) return;
  for (const { name, found } of clips.filter(({ found }) => !found.parts.some(({ part }) => movesAttacker(part)))) {
    const message = `No action of "${armature}" plays with "${found.name}", so it is relative to a bone that stands still.`;
    const fix = "Put both actions on NLA tracks of one name, or make both active.";
    chooser.findings.push(warning("unpaired-throw", message, fix, { clip: name, file: home.name }));
  }
}

/** One warning for the file, since a deleted bone is often keyed in every action. */
function reportIgnored(chooser: Chooser, source: BlendSource, clips: readonly BuiltClip[]): void {
  const affected = clips.filter(({ found }) => found.parts.some(({ part }) => Object.keys(part.ignored).length > 0));
  if (affected.length === 0) return;
  const bones = new Set(source.armature.bones);
  const reasons = affected
    .flatMap(({ found }) => found.parts.flatMap(({ part }) => Object.entries(part.ignored)))
    .map(([path, why]) => {
      const bone = BONE_IN_PATH.exec(path)?.[1];
      return `${bone !== undefined && !bones.has(bone) ? `bone ${quoted([bone])}` : path} ${WHY_IGNORED[why]}`;
    });
  const message = `Some keys in ${list(affected.map(({ name }) => name))} do nothing: ${list(new Set(reasons))}. The rest was exported.`;
  const fix = "Delete those channels in the Graph Editor. To hide a part, key the visibility of its own object.";
  chooser.findings.push(
    warning("ignored-keys", message, fix, {
      file: source.home.name,
      clip: affected.length === 1 ? affected[0].name : undefined,
    }),
  );
}
