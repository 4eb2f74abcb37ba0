/** Adding the clips to a model's JSON. It takes plain data, so that a farm's worker can do it. */

import type { Content } from "../../cache/store.js";
import type { EncodedClip } from "../../clip/track.js";
import { addClips, type ClipAssembly } from "../../gltf/assemble.js";
import { encoderFor, type Profile } from "../../gltf/packers.js";
import { restoreClip, type StoredClip } from "./stored-clip.js";

export interface AssemblyTask extends Omit<ClipAssembly, "clips" | "encoder"> {
  /** `tracks` is the cache key of the clip's tracks. */
  clips: { name: string; additive: boolean; pack?: string; tracks: string }[];
  profile: Profile;
}

/** The payload is each pack, then the bundle's JSON, and then each run of keys that follows the model's bytes. */
export interface AssembledClips {
  lengths: number[];
  errors: EncodedClip["error"][];
}

export async function doAssemblyTask(
  { clips: named, profile, ...task }: AssemblyTask,
  load: (key: string) => Promise<Required<Content<StoredClip>>>,
): Promise<Content<AssembledClips>> {
  const clips = await Promise.all(
    named.map(async ({ tracks, ...clip }) => {
      const { meta, payload } = await load(tracks);
      return { ...clip, encoded: restoreClip(meta, payload) };
    }),
  );
  const { text, keys, packs } = addClips({ ...task, clips, encoder: await encoderFor(profile) });
  const parts = [...packs, Buffer.from(text), ...keys];
  const meta = { lengths: parts.map(({ length }) => length), errors: clips.map(({ encoded }) => encoded.error) };
  return { meta, payload: Buffer.concat(parts) };
}
