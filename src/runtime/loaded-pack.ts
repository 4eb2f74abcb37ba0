import type { Decoder } from "../format/accessor-reader.js";
import type { JointData } from "../format/character-data.js";
import { Pack, type TargetedCurve } from "../format/pack.js";
import { trusting } from "./parsing.js";

/** A clip is decoded when it is first played, so a pack keeps its path for the error. */
export class LoadedPack extends Pack {
  constructor(
    bytes: Uint8Array,
    private readonly path: string,
    decoder?: Decoder,
  ) {
    super(bytes, decoder);
  }

  override curvesOf(clip: string, joints: readonly JointData[]): TargetedCurve[] {
    return trusting(this.path, () => super.curvesOf(clip, joints));
  }
}
