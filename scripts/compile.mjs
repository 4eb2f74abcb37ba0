// Compiles src into dist, bundles the command and the preview's page, and writes the JSON Schemas from the zod ones.
import "../src/cli/check-node.mjs";
import { chmodSync, mkdirSync, writeFileSync } from "node:fs";
import { rm } from "node:fs/promises";

// An old Node fails on these as it links them, which for a plain import is before the check.
const [{ execaSync }, { build }, z] = await Promise.all([import("execa"), import("vite"), import("zod")]);

// What is left of a deleted source would otherwise be shipped.
await rm("dist", { recursive: true, force: true });
execaSync("tsc", { preferLocal: true, stdio: "inherit" });

// A build would otherwise load 400 small files, which takes a quarter of the time when nothing has changed.
// The bundle takes the place of the command's own files. Packages stay outside it, so that users get their updates.
await build({
  configFile: false,
  logLevel: "warn",
  ssr: { external: true },
  build: {
    ssr: "dist/cli/main.js",
    outDir: "dist/cli",
    emptyOutDir: true,
    target: "node20",
    rolldownOptions: { output: { chunkFileNames: "[name].js", topLevelVar: false } },
  },
});
chmodSync("dist/cli/main.js", 0o755);

await build({
  root: "src/preview/client",
  configFile: false,
  logLevel: "warn",
  // three.js finds its transcoder by this, which a classic script lacks.
  define: { "import.meta.url": "document.baseURI" },
  build: {
    outDir: "../../../dist/preview/page",
    emptyOutDir: true,
    license: { fileName: "licences.md" },
    // One classic script, which unlike a module also runs from a file, if only to say that it needs a server.
    lib: { entry: "main.tsx", formats: ["iife"], name: "preview", fileName: () => "clipwright-preview.js" },
  },
});

const { characterJsonSchema } = await import("../dist/config/character-json-schema.js");
const { characterDataSchema, manifestSchema } = await import("../dist/config/output-schemas.js");
/** @param {import("zod").ZodType} schema */
const jsonSchema = (schema) => z.toJSONSchema(schema, { io: "input", target: "draft-7" });
const schemas = {
  character: characterJsonSchema(),
  data: jsonSchema(characterDataSchema),
  manifest: jsonSchema(manifestSchema),
};
mkdirSync("schemas", { recursive: true });
for (const [name, json] of Object.entries(schemas)) {
  writeFileSync(`schemas/${name}.schema.json`, `${JSON.stringify(json, null, 2)}\n`);
}
