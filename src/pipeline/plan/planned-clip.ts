import type { ClipSettings } from "../../config/character-schema.js";
import type { CharacterSettings } from "../../config/character-settings.js";
import type { Project } from "../../config/project.js";
import type { AdditiveData } from "../../format/character-data.js";
import type { LoopOptions } from "../../passes/close-loop.js";
import type { Marker } from "../../spec/markers.js";
import type { NamedClip } from "../sources/common/source.js";
import type { ClipFrames, Pacing } from "./clip-frames.js";

/** Everything that planning may depend on, apart from the source. */
export interface PlanRules {
  id: string;
  project: Pick<Project, "limits">;
  settings: Pick<
    CharacterSettings,
    "spec" | "names" | "clips" | "packs" | "states" | "retime" | "controller" | "toleranceMetres" | "placeOf"
  >;
}

/** A clip with its name, its frames and its loop settled. */
export interface PlannedClip extends NamedClip, ClipFrames {
  settings: ClipSettings;
  pacing: Pacing;
  loop?: LoopOptions;
  markers: Marker[];
  /** The clip that this clip is derived from. */
  from?: string;
  /** The clip that is sampled: this clip, or the clip at the start of the chain that this clip is derived from. */
  origin: string;
  /** How many times the motion is mirrored along that chain. */
  mirrorings: number;
  /** The pack that holds its keys, if the bundle does not. */
  pack?: string;
  /** Present on an additive clip. */
  reference?: AdditiveData["reference"];
}
