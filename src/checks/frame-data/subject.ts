import type { ClipData, StateData } from "../../format/character-data.js";
import type { State } from "../../spec/state-table.js";
import type { Finding } from "../check.js";

/** A state with a clip of its own. */
export interface TimedState {
  state: State;
  data: StateData;
  clip: ClipData;
  /** If a single bone makes the clip as long as it is, this names the bone and has a sentence about it. */
  strayKey?: { text: string; bone?: string };
}

export interface FrameDataCheck {
  code: string;
  severity: "warning" | "note";
  run(subject: TimedState): Iterable<Finding>;
}
