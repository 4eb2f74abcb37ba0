export { type BuildOptions, type BuildResult, build } from "./build/build.js";
export type { BuildEvent } from "./build/events.js";
export * from "./config/config-api.js";
export type { Config } from "./config/project-schema.js";
export type { Diagnostic } from "./diagnostics/diagnostic.js";
export type { CharacterData, ClipData, EventData, JointData, StateData, WindowData } from "./format/character-data.js";
export type { Manifest } from "./format/manifest.js";
export type { Spec, StateSpec } from "./spec/schema.js";
export { type Watcher, watch } from "./watch/watch.js";
