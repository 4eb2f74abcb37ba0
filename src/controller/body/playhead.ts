/** What a layer is playing. Of a blend, it is the clip that has most weight. */
export interface Playhead {
  readonly clip: string | undefined;
  /** In that clip, from 1. It may fall between frames. */
  readonly clipFrame: number;
}
