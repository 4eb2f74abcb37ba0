import { NO_SPEC } from "./define-spec.js";
import { platformFighter } from "./platform-fighter.js";

/** The specs that the config and `--spec` can ask for by name. */
export const PRESETS = { "platform-fighter": platformFighter, none: NO_SPEC };

export const SPEC_NAMES = Object.keys(PRESETS) as (keyof typeof PRESETS)[];
