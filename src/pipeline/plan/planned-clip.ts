import type { ClipSettings } from "../../config/character-schema.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import type { Project } from "../../config/project.js";
import type { AdditiveData } from "../../format/character-data.js";
import type { LoopOptions } from "../../passes/close-loop.js";
import type { Marker } from "../../spec/markers.js";
import type { NamedClip } from "../sources/common/source.js";
import type { ClipFrames, Pacing } from "./clip-frames.js";

/** All that planning may depend on, beside the source. */
export interface PlanRules {
  id: string;
  project: Pick<Project, "spec" | "limits">;
  settings: Pick<
    CharacterSettings,
    "names" | "clips" | "states" | "retime" | "controller" | "toleranceMetres" | "placeOf"
  >;
}

/** A clip with its name, its frames and its loop settled. */
export interface PlannedClip extends NamedClip, ClipFrames {
  settings: ClipSettings;
  pacing: Pacing;
  loop?: LoopOptions;
  markers: Marker[];
  /** The clip that it is derived from. */
  from?: string;
  /** The clip that is sampled for it: itself, or the first in the line of clips that it is derived from. */
  origin: string;
  /** How often that line is mirrored. */
  mirrorings: number;
  /** Present on an additive clip. */
  reference?: AdditiveData["reference"];
}
