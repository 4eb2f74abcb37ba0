import type { WindowData } from "../format/character-data.js";

/** What a layer is playing. Of a blend, it is the clip that has most weight. */
export interface Playhead {
  readonly state: string;
  readonly clip: string | undefined;
  /** In that clip, from 1. It may fall between frames. */
  readonly clipFrame: number;
  /** The clip's windows, in its own frames. */
  readonly windows: readonly WindowData[];
}
