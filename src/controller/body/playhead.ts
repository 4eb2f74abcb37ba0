/** What a layer is playing. In a blend, this is the clip with the most weight. */
export interface Playhead {
  readonly clip: string | undefined;
  /** The position in that clip, from 1. It may fall between frames. */
  readonly clipFrame: number;
}
