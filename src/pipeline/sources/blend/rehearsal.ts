import { statSync } from "node:fs";
import { canBeRevised } from "../../../blender/worker-files.js";
import type { Rehearsal } from "../common/source.js";
import type { ClipPlayer } from "./clip-player.js";
import type { FoundClip } from "./found-clip.js";
import type { BlendSource } from "./open-sources.js";

/** The jobs that a save of keys would cause, for the file of clips that was saved last. */
export function rehearsalOf(
  clips: readonly FoundClip[],
  players: ReadonlyMap<BlendSource, ClipPlayer>,
  model: BlendSource,
): Rehearsal | undefined {
  const rehearsals = [...players].flatMap(([source, player]): Rehearsal[] => {
    const { document, blender, reads } = source.file;
    const clip = player.lastSampled ?? clips.find((each) => each.source === source);
    const saved = statSync(document.path, { throwIfNoEntry: false });
    if (!clip || !saved || !canBeRevised(document)) return [];
    const jobs: Rehearsal["jobs"] = [
      { kind: "survey", document },
      { kind: "inspect", document, members: source.members, withModel: source === model },
      { kind: "sample", document, ...player.sampling(clip, [clip.range[0]]) },
    ];
    return [{ savedMs: saved.mtimeMs, blender, reads, jobs }];
  });
  return rehearsals.sort((a, b) => b.savedMs - a.savedMs)[0];
}
