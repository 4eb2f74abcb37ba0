export type { CharacterData, ClipData, EventData, JointData, StateData, WindowData } from "../format/character-data.js";
export type { PoseLayout } from "./bundle.js";
export type { Character, Hit, Names, Playable } from "./character.js";
export { RuntimeError, type RuntimeErrorCode } from "./errors.js";
export { type FollowOptions, type Library, type LibraryOptions, openLibrary } from "./library.js";
export { moveBy, type Place } from "./place.js";
export { Player, type PlayerOptions, type PlayOptions } from "./player.js";
export type { Reader } from "./source.js";
