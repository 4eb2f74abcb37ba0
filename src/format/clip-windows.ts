import type { CharacterData, WindowData } from "./character-data.js";

/** The windows of the state that has a clip as its own, in the clip's frames. */
export function clipWindows({ states }: Pick<CharacterData, "states">, clip: string): WindowData[] {
  const owners = Object.values(states).filter((state) => state.clip === clip && !state.fallback);
  const { windows = [] } =
    (Object.hasOwn(states, clip) && owners.includes(states[clip]) ? states[clip] : owners[0]) ?? {};
  return windows.map(({ name, first, last, flags, clipFirst = first, clipLast = last }) => ({
    name,
    first: clipFirst,
    last: clipLast,
    flags,
  }));
}
