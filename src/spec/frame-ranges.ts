import { type Diagnostic, error, type FindingLocation, warning } from "../diagnostics/diagnostic.js";
import { suggest } from "../diagnostics/wording.js";
import { type FrameRange, windowsNamed } from "../format/state-windows.js";
import type { Timing } from "../format/timing.js";
import type { During } from "./schema.js";

/** Gathers what is wrong with a character's settings, each with its line. */
export interface Mistakes {
  findings: Diagnostic[];
  placeOf(path: PropertyKey[]): FindingLocation;
}

export function framesText({ first, last }: FrameRange): string {
  return first === last ? `frame ${first}` : `frames ${first} to ${last}`;
}

/** The state frames that a setting names, as far as the state has them. `path` leads to the setting. */
export function rangesOf(
  during: During,
  name: string,
  timing: Timing,
  path: PropertyKey[],
  { findings, placeOf }: Mistakes,
): FrameRange[] {
  if (typeof during === "string") {
    const [ranges, names] = [windowsNamed(timing.state, during), timing.windows.map((window) => window.name)];
    // Windows may be markers on a clip that has not been made yet.
    const isPending = names.length === 0 && (timing.state.missing || timing.state.fallback);
    if (ranges.length === 0 && !isPending) {
      const isMeantAsName = names.length > 0 && !/^\d/.test(during);
      const fix = isMeantAsName ? suggest(during, names) : "Name one of its windows, or write frames as in [4, 5].";
      findings.push(error("unknown-name", `${name} has no window "${during}".`, fix, placeOf(path)));
    }
    return ranges;
  }
  const [first, last] = typeof during === "number" ? [during, during] : during;
  const end = timing.state.missing ? last : timing.limit(last);
  if (end < last) {
    const message = `${path.join(".")} runs to frame ${last}, but ${name} ends on frame ${end}.`;
    findings.push(warning("outside-state", message, "Correct the frames. The rest is left out.", placeOf(path)));
  }
  return first <= end ? [{ first, last: end }] : [];
}
