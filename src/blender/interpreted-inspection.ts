/** An inspection's facts, together with what `interpretInspection` in the pipeline concludes from them. */

import type { ActionFacts, InspectionFacts, ObjectFacts, OwnerFacts, PartFacts } from "./results/inspection.js";

export interface Inspection
  extends Omit<InspectionFacts, "objects" | "owners" | "actions" | "channelSets" | "failedDrivers"> {
  objects: InspectedObject[];
  /** Every data-block whose animation can reach the character. The armature object is first. */
  owners: Owner[];
  actions: InspectedAction[];
  failedDrivers: FailedDriver[];
}

export interface InspectedObject extends ObjectFacts {
  /** The object can move by itself, so it has to be sampled. */
  moves: boolean;
}

export interface Owner extends OwnerFacts {
  onlyPlaysAlong: boolean;
}

export interface InspectedAction extends Omit<ActionFacts, "parts"> {
  parts: ActionPart[];
}

export interface ActionPart extends Omit<PartFacts, "channelSet"> {
  /** The channels in `savedValues` that the part keys. */
  keysHeld: string[];
  /** The data paths whose keys do nothing, each with the reason. */
  ignored: Record<string, "absent" | "visibility" | "rotation-mode">;
}

export interface FailedDriver {
  /** Names the driven property in a message, as in `Rig: location`. */
  label: string;
  expression: string;
  needsPython: boolean;
  /** It sets a material's value or an object's visibility, so the poses are right without it. */
  onlyShows: boolean;
}
