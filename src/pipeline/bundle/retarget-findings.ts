import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { millimetres } from "../../diagnostics/wording.js";
import type { AnalysedClip } from "./bundle-base.js";

const MOST_MEDIAN_DEGREES = 6;
const MOST_HIGH_DEGREES = 20;
const MOST_SLIDE_OF_HEIGHT = 0.01;

const FIX = 'Check the map with "clipwright inspect". If it is right, polish the clip with "clipwright actions".';

/** Reports the retargeted clips that stray far from their sources. */
export function* retargetFindings(clips: readonly AnalysedClip[]): Iterable<Diagnostic> {
  for (const { name: clip, from, analysis } of clips) {
    if (!analysis.fit || from !== undefined) continue;
    const { medianDegrees, highDegrees, slide } = analysis.fit;
    if (medianDegrees > MOST_MEDIAN_DEGREES || highDegrees > MOST_HIGH_DEGREES) {
      const message = `Its limbs point ${medianDegrees.toFixed(0)}° from the source's at the median, and ${highDegrees.toFixed(0)}° at the 95th percentile.`;
      yield warning("retarget-differs", message, FIX, { clip });
    }
    if (slide && slide.ofHeight > MOST_SLIDE_OF_HEIGHT) {
      const message = `A planted foot slides ${millimetres(slide.metres)} further than the source's.`;
      yield warning("retarget-differs", message, FIX, { clip });
    }
  }
}
