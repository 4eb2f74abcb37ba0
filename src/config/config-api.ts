/** What a config file can import from "clipwright". */

export { defineCheck } from "../checks/check.js";
export { definePass } from "../passes/custom-pass.js";
export { defineSpec } from "../spec/define-spec.js";
export { platformFighter } from "../spec/platform-fighter.js";
export { defineConfig } from "./project-schema.js";
