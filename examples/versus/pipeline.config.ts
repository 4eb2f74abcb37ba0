import { defineConfig } from "clipwright";

export default defineConfig({
  spec: "platform-fighter",
  characters: "../../characters",
  data: { hitbox: { damage: "number", "angle?": "number", "speed?": "number", "grabs?": "boolean" } },
});
