/** What a config file can import from "clipwright". */

export { defineSpec } from "../spec/define-spec.js";
export { platformFighter } from "../spec/platform-fighter.js";
export { defineConfig } from "./project-schema.js";
