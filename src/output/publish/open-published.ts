import { inOrder } from "../../concurrency/in-order.js";
import type { CharacterData } from "../../format/character-data.js";
import { type CharacterEntry, type FileEntry, gameFilesOf } from "../../format/manifest.js";
import { BundlePlayer } from "../../gltf/bundle-player.js";
import type { OutputFolder } from "./output-folder.js";

export interface Published {
  data: CharacterData;
  /** It has the clips of every pack. */
  player: BundlePlayer;
}

/** `refuse` words the error for a file that is not the one that the manifest lists. */
export async function openPublished(
  output: OutputFolder,
  entry: CharacterEntry,
  refuse: (file: FileEntry) => Error,
): Promise<Published> {
  const files = gameFilesOf(entry).map(async (file) => (await output.read(file)) ?? Promise.reject(refuse(file)));
  const [glb, text, ...packs] = await inOrder(files);
  const [data, player]: [CharacterData, BundlePlayer] = [JSON.parse(text.toString()), await BundlePlayer.open(glb)];
  for (const pack of packs) await player.addPack(pack, data.joints);
  return { data, player };
}
