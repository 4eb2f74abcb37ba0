import type { CharacterData, WindowData } from "./character-data.js";

/** The windows of the state that has a clip as its own, in the clip's frames. A mirror image that has none has its source's. */
export function clipWindows(data: Pick<CharacterData, "states" | "clips">, clip: string): WindowData[] {
  const { states, clips } = data;
  const owners = Object.values(states).filter((state) => state.clip === clip && !state.fallback);
  const { windows = [] } =
    (Object.hasOwn(states, clip) && owners.includes(states[clip]) ? states[clip] : owners[0]) ?? {};
  const source = clips[clip]?.mirrorOf;
  if (windows.length === 0 && source !== undefined) return clipWindows(data, source);
  return windows.map(({ name, first, last, flags, clipFirst = first, clipLast = last }) => ({
    name,
    first: clipFirst,
    last: clipLast,
    flags,
  }));
}
