import { defineConfig } from "vite";

export default defineConfig({ publicDir: "out", server: { host: "127.0.0.1" } });
