import { defineConfig } from "clipwright";

export default defineConfig({ strict: true, events: { footstep: ["left", "right"], strike: true, spell: true } });
