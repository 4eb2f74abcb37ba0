/** Makes a clip of each take of an imported file. */

import type { ImportedTake } from "../../../blender/jobs.js";
import { type Diagnostic, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import type { Chooser } from "../common/source-request.js";
import { takeNames } from "../common/take-names.js";
import { toClip } from "./action-clips.js";
import type { FoundClip, OwnedPart } from "./found-clip.js";
import type { BlendSource } from "./open-sources.js";

export function findTakeClips(chooser: Chooser, source: BlendSource, takes: readonly ImportedTake[]): FoundClip[] {
  const own = takes
    .map((take) => ({ take, parts: partsOf(source, take) }))
    .filter(({ take, parts }) => parts.some((part) => isKeyedBy(take, part)));
  const { armatures, objects } = source.home.survey;
  const names = takeNames(
    own.map(({ take }) => take.name),
    source.home.path,
    [...armatures, ...objects].map(({ name }) => name),
  );
  return own.map(({ take, parts }, index) => {
    chooser.findings.push(...lossesOf(take, source.home.name));
    const clip = toClip(source, parts, [], names[index]);
    return { ...clip, kind: "take", range: [take.first, take.last], rangeFromKeys: false };
  });
}

function partsOf({ inspection }: BlendSource, take: ImportedTake): OwnedPart[] {
  return inspection.actions
    .filter(({ id }) => take.actions.includes(id))
    .flatMap((action) => action.parts.filter(({ assigned }) => assigned).map((part) => ({ action, part })));
}

/** What a take leaves alone has a single key. So a take of another character in the file is not this one's clip. */
function isKeyedBy({ first, last }: ImportedTake, { part: { timing } }: OwnedPart): boolean {
  return timing !== null && (first === last || timing.first.frame < timing.last.frame);
}

function* lossesOf({ name, unread, layered, unscaled }: ImportedTake, file: string): Iterable<Diagnostic> {
  if (unread.length > 0) {
    const message = `The take "${name}" animates ${list(quoted(unread))}, which cannot be read from FBX.`;
    yield warning("channel-lost", message, "Export the file as .glb, or make the effect in the game.", { file });
  }
  if (layered.length > 0) {
    const message = `The take "${name}" has several layers for ${list(quoted(layered))}, and only the first is played.`;
    yield warning("channel-lost", message, "Export it again with its animation baked.", { file });
  }
  if (unscaled.length > 0) {
    const message = `In the take "${name}", a parent's scale reaches ${list(quoted(unscaled))}, though the file says that it should not.`;
    yield warning("channel-lost", message, "Turn off Segment Scale Compensate, and export it again.", { file });
  }
}
