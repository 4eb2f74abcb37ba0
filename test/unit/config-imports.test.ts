import { mkdirSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { WatchedProject } from "../../src/commands/watch/watched-project.js";
import { loadProject, type Project } from "../../src/config/project.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { UNDER_WINE } from "../support/machine.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

let made = 0;
/** A monorepo with the config in `game`. */
function monorepo(config: (top: string) => string, files: Record<string, string> = {}, name = "pipeline.config.ts") {
  const top = join(root, String(made++));
  writeFiles(top, {
    "package-lock.json": "{}",
    "game/package.json": '{ "imports": { "#height": "./lib/height.ts" } }',
    "game/tsconfig.json": '{ "compilerOptions": { "paths": { "@lib/*": ["./lib/*"] } } }',
    "packages/passes/package.json": '{ "name": "@studio/passes", "main": "index.ts" }',
    "packages/passes/index.ts": 'export { default } from "./height";',
    [`game/${name}`]: config(top),
    ...files,
  });
  mkdirSync(join(top, "node_modules/@studio"), { recursive: true });
  if (!UNDER_WINE) symlinkSync(join(top, "packages/passes"), join(top, "node_modules/@studio/passes"), "junction");
  return { top, cwd: join(top, "game") };
}

const passOf = (height: string) => `{ passes: [{ name: "hover", run: () => ${height} }] }`;
const importing = (from: string) => `import height from ${JSON.stringify(from)};\nexport default ${passOf("height")};`;
const heightOf = async (project?: Project): Promise<unknown> => project?.passes[0].run(undefined as never);

function moduleOf(file: string, height: number): string {
  if (file.endsWith(".json")) return JSON.stringify({ height });
  return file.endsWith(".cjs") ? `module.exports = ${height};` : `export default ${height};`;
}

async function watching(cwd: string, use: (watched: WatchedProject, reload: () => Promise<void>) => Promise<void>) {
  const watched = new WatchedProject({ cwd }, () => {});
  try {
    await use(watched, () => watched.reload(async () => {}));
  } finally {
    await watched.session?.close();
  }
}

describe("a change to what a pass imports is followed, run, and put in the cache key", () => {
  const TS = "game/lib/height.ts";
  const CJS = "game/lib/height.cjs";
  const lazy = (height: string) => () => `export default ${passOf(height)};`;

  test.for<[string, string, (top: string) => string, string?]>([
    ["a relative path", TS, () => importing("./lib/height")],
    ["a # alias", TS, () => importing("#height")],
    ["a path of tsconfig.json", TS, () => importing("@lib/height")],
    ["an absolute path", TS, (top) => importing(join(top, TS))],
    ["a workspace package", "packages/passes/height.ts", () => importing("@studio/passes")],
    ["an ES module", "game/lib/height.mjs", () => importing("./lib/height.mjs")],
    ["CommonJS that asks for more", CJS, () => importing("./lib/index.cjs")],
    ["JSON", "game/height.json", lazy('require("./height.json").height')],
    [
      "a computed name",
      TS,
      () => `const height = await import(["#", "height"].join(""));\nexport default ${passOf("height.default")};`,
    ],
    [
      "createRequire",
      CJS,
      () => `import { createRequire } from "node:module";
        const height = createRequire(import.meta.url)("./lib/height.cjs");
        export default ${passOf("height")};`,
    ],
    [
      "a CommonJS config",
      CJS,
      () => `const height = require("./lib/index.cjs");\nmodule.exports = ${passOf("height")};`,
      "pipeline.config.js",
    ],
    ["an import as the pass runs", TS, lazy('import(/* @vite-ignore */ "#height").then((it) => it.default)')],
    ["the imports of such an import", "packages/passes/height.ts", lazy('require("@studio/passes").default')],
    ["a name that the pass completes", TS, lazy('require("./lib/" + "HEIGHT".toLowerCase()).default')],
  ])("through %s", async ([_, file, config, name], { skip }) => {
    skip(UNDER_WINE && file.startsWith("packages/"), "Wine cannot make the junction that links a workspace package");
    const files = { [file]: moduleOf(file, 1), "game/lib/index.cjs": 'module.exports = require("./height.cjs");' };
    const { top, cwd } = monorepo(config, files, name);
    await watching(cwd, async (watched, reload) => {
      await reload();
      const before = watched.session?.project;
      expect(await heightOf(before)).toBe(1);
      expect(watched.files).toContain(join(top, file));
      expect(await watched.hasChanged()).toBe(false);

      writeFiles(top, { [file]: moduleOf(file, 25) });
      expect(await watched.hasChanged()).toBe(true);
      await reload();
      expect(await heightOf(watched.session?.project)).toBe(25);
      expect(watched.session?.project.codeDigest).not.toBe(before?.codeDigest);
    });
  });
});

test("an alias that is pointed at another file is a change", async () => {
  const config = () => `import "./lib/height"; import "./lib/other";\n${importing("#height")}`;
  const files = { "game/lib/height.ts": "export default 1;", "game/lib/other.ts": "export default 2;" };
  const { cwd } = monorepo(config, files);
  await watching(cwd, async (watched, reload) => {
    await reload();
    const before = watched.session?.project.codeDigest;
    writeFiles(cwd, { "package.json": '{ "imports": { "#height": "./lib/other.ts" } }' });
    expect(await watched.hasChanged()).toBe(true);
    await reload();
    expect(await heightOf(watched.session?.project)).toBe(2);
    expect(watched.session?.project.codeDigest).not.toBe(before);
  });
});

test.each([
  ["is missing", {}],
  ["is broken", { "game/lib/height.ts": "export default {" }],
])("a watch sees the mending of an aliased file that %s", async (_, files) => {
  const { cwd } = monorepo(() => importing("#height"), files);
  await watching(cwd, async (watched, reload) => {
    await expect(reload()).rejects.toThrow("could not be loaded");
    expect(await watched.hasChanged()).toBe(false);
    writeFiles(cwd, { "lib/height.ts": "export default 3;" });
    expect(await watched.hasChanged()).toBe(true);
    await reload();
    expect(await heightOf(watched.session?.project)).toBe(3);
  });
});

describe("the cache key", () => {
  const digestWith = async (files: Record<string, string> = {}) => {
    const config = () => `// import "./lib/unused";\n// require("./lib/unused");\n${importing("#height")}`;
    const { cwd } = monorepo(config, { "game/lib/height.ts": "export default 1;\n", ...files });
    return (await loadProject({ cwd })).codeDigest;
  };

  test("is the same in another checkout, with other line endings and other unused files", async () => {
    const files = { "game/lib/height.ts": "export default 1;\r\n", "game/lib/unused.ts": "export default 2;" };
    expect(await digestWith(files)).toBe(await digestWith());
  });

  test("covers the lock file at the top of a monorepo", async () => {
    expect(await digestWith({ "package-lock.json": '{ "version": "2" }' })).not.toBe(await digestWith());
  });
});
