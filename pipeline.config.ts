import { defineConfig } from "clipwright";

export default defineConfig({ spec: "platform-fighter" });
