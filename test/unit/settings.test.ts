import { join } from "node:path";
import { afterAll, describe, expect, test } from "vitest";
import { loadCharacterSettings } from "../../src/config/character-settings.js";
import { configFiles } from "../../src/config/import-config.js";
import { loadProject } from "../../src/config/project.js";
import { ClipwrightError } from "../../src/diagnostics/failure.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, snapshot, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
afterAll(() => removeFolder(root));

let made = 0;
function folderWith(files: Record<string, string | Uint8Array>): string {
  const cwd = join(root, String(made++));
  writeFiles(cwd, files);
  return cwd;
}

async function settings(yaml: string | Uint8Array, config?: object) {
  const files = config && { "pipeline.config.ts": `export default ${JSON.stringify(config)}` };
  const cwd = folderWith({ "character.yaml": yaml, ...files });
  return loadCharacterSettings(await loadProject({ cwd, spec: "platform-fighter" }), join(cwd, "character.yaml"));
}

/** The refusal, as "file:line message fix". */
async function refusal(loading: Promise<unknown>): Promise<string> {
  const thrown = await loading.catch((thrown) => thrown);
  if (!(thrown instanceof ClipwrightError)) throw new Error(`Not refused: ${thrown}`);
  expect(thrown.fault).toBe("usage");
  return thrown.diagnostics.map(({ file, line = "", message, fix }) => `${file}:${line} ${message} ${fix}`).join("\n");
}

describe("character.yaml", () => {
  const text = "# Größe\nvalues:\n  grabBone: 手\n  dashFrames: 14\nattacks:\n";

  test.each([
    ["a BOM and CRLF", `\uFEFF${text.replaceAll("\n", "\r\n")}`],
    ["UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le")],
    ["big-endian UTF-16", Buffer.from(`\uFEFF${text}`, "utf16le").swap16()],
    ["no-break spaces", text.replaceAll(" ", "\u00a0")],
  ])("reads the same with %s", async (_, saved) => {
    expect((await settings(saved)).values).toEqual({ grabBone: "手", dashFrames: 14 });
  });

  test.each([
    ["\natacks: {}", /:2 "atacks" is not a setting.*"attacks"\?/],
    ["attacks:\r\n  Jab:\r\n    isaa: 3", /:3 "isaa" is not a setting of attacks.Jab.*"iasa"\?/],
    ["clips:\n  Kick:\n    mirror: true", /:3 clips.Kick.mirror .*needs from/],
    ["clips:\n  Kick:\n    from: Jab\n    loop: true", /:4 .*made from "Jab", so set it there/],
    ["clips:\n  Walk:\n    rootMotion: { yaw: extarct }", /:3 clips.Walk.rootMotion.yaw .*"extract"\?/],
    ["masks:\n  top: uperBody", /:2 masks.top .*"upperBody"\?/],
    ["states:\n  ShortHopp: {}", /:2 The spec has no state.*"ShortHop"\?/],
    ["states:\n  Respawn:\n    fallback: Idel", /:3 .*not a state.*"Idle"\?/],
    ["states:\n  Idle:\n    fallback: Respawn", /:3 .*Idle → Respawn → Idle/],
    ["values:\n  dashFrame: 3", /:2 .*"dashFrames"\?/],
    ["values:\n  dashFrames: 0", /:2 .*at least 1/],
    ["values:\n  dashFrames: 2.5", /:2 .*a whole number/],
    ["values:\n  grabHand: RIGHT", /:2 .*"right"\?/],
    ["values:\n  grabHand:", /:2 .*is empty.*Give it a value/],
    ["values:\n  wallCling: yes", /:2 .*true or false.*Write it as true/],
    ['toleranceMm: "1"', /:1 .*Take the quotes off/],
    ["toleranceMm: 0,5", /:1 .*a point for decimals/],
    ["names:\n  exclude: Test", /:2 .*\["Test"\]/],
    ["names:\n  exclude:\n    - *_old", /:3 .*Put quotes/],
    ['model: "rigs\\hero.blend"', /:1 .*forward slashes/],
    ["attacks:\n  Jab:\n    windows:\n      - { startup: 3, active: 2 }", /:4 .*one name and its length/],
    ["values:\n\tdashFrames: 3", /:2 .*Indent with spaces/],
    ["layout: auto\nlayout: tracks", /:2 .*Merge the two/],
    ["export:\n  lods: [1]", /:2 .*is 1, but must be less than 1/],
    ["packs:\n  late game: [Win]", /:2 packs.late game cannot be a name.*starts with a letter/],
    ["controller: { layers: { a: { states: { b: { motions: [{ at: 0, clipp: c }] } } } } }", /:1 .*"clip"\?/],
    ["```yaml\nlayout: auto\n```", /:1 .*code fence/],
    ["- a", /:1 The file is a list/],
    [Buffer.from("# Größe", "latin1"), /: .*encoding UTF-8/],
    ["a: &a [*a]", /: .*aliases/],
  ])("refuses %j", async (yaml, expected) => {
    expect(await refusal(settings(yaml))).toMatch(new RegExp(`^character.yaml${expected.source}`));
  });

  test("has limits on size and aliases, which the config sets", async () => {
    const yaml = "attacks:\n  A: &a { iasa: 3 }\n  B: *a\n  C: *a\n  D: { <<: *a }";
    expect((await settings(yaml)).states.get("D")?.own).toEqual({ iasa: 3 });
    expect(await refusal(settings(yaml, { limits: { yamlAliases: 2 } }))).toContain("limits.yamlAliases");
    expect(await refusal(settings(yaml, { limits: { yamlBytes: 20 } }))).toContain("limits.yamlBytes");
  });

  test("that is a folder is refused", async () => {
    const cwd = folderWith({ "character.yaml/inside": "" });
    const loading = loadCharacterSettings(await loadProject({ cwd }), join(cwd, "character.yaml"));
    expect(await refusal(loading)).toContain("could not be read");
  });

  test("lies over the project's settings", async () => {
    const project = { toleranceMm: 2, export: { scale: 3, morphs: false, bones: { keep: ["a"] } } };
    expect(await settings("export: { scale: 5, bones: { keep: [b] } }", project)).toMatchObject({
      toleranceMetres: 0.002,
      export: { scale: 5, morphs: false, weightsPerVertex: 4, bones: { keep: ["a", "b"] } },
    });
  });
});

describe("the config", () => {
  test.each([
    ["export default {\n  // profle: 1\n  profle: 'compact',\n};", /:3 "profle" is not a setting.*"profile"\?/],
    ["export default {\n  export: {\n    scale: -1,\n  },\n};", /:3 export.scale is -1/],
    ["export default {\n  spec: 'platform-figther',\n};", /:2 .*"platform-fighter"\?/],
    ["export default {\n  blender: { version: 'new' },\n};", /:2 .*not a range/],
    ["export default {\n  out: 'a'\n  jobs: 2,\n};", /:3 The config could not be loaded/],
    ["const a: number = 1;\nthrow new Error('no luck');", /:2 .*no luck/],
    ["import { defineConfig } from 'clipwright';\ndefineConfig({ strict: true });", /: .*no default export/],
    [
      "export default { spec: { name: 'a', values: { dash: { type: 'frames' } }, states: {\n  A: { play: 'free', framesFrom: 'dahs' } } } };",
      /:2 .*"dash"\?/,
    ],
    ["export const config = {};", /: .*no default export/],
    ["export default { spec: { name: 'a', states: {\n  A: { play: 'free', fallback: 'A' } } } };", /:2 .*A → A/],
  ])("refuses %j", async (text, expected) => {
    const loading = loadProject({ cwd: folderWith({ "pipeline.config.ts": text }) });
    expect(await refusal(loading)).toMatch(new RegExp(`^pipeline.config.ts${expected.source}`));
  });

  test.each([
    ["pipeline.config.ts", "\uFEFFexport default {\r\n  jobs: 7 as number,\r\n};"],
    ["pipeline.config.mjs", "export default { jobs: await Promise.resolve(7) };"],
    ["pipeline.config.js", "module.exports = { jobs: 7 };"],
  ])("may be %s", async (name, text) => {
    expect((await loadProject({ cwd: folderWith({ [name]: text }) })).jobs).toBe(7);
  });

  test.each(["ts", "mjs", "js", "json"])("is read afresh, with a .%s file that it imports", async (suffix) => {
    const part = `parts/jobs.${suffix}`;
    const cwd = folderWith({
      "pipeline.config.ts": `import part from "./${part}";\nexport default { jobs: part.jobs };`,
    });
    for (const jobs of [3, 5]) {
      writeFiles(cwd, { [part]: `${suffix === "json" ? "" : "export default "}{ "jobs": ${jobs} }` });
      expect((await loadProject({ cwd })).jobs).toBe(jobs);
    }
    expect(await configFiles(join(cwd, "pipeline.config.ts"))).toContain(join(cwd, part));
  });

  test("has paths from its own folder, and flags have theirs from the current one", async () => {
    const cwd = folderWith({ "game/my.ts": "export default { out: 'a', cacheDir: 'b' };" });
    expect(await loadProject({ cwd, config: "game/my.ts", out: "c" })).toMatchObject({
      outDir: join(cwd, "c"),
      cacheDir: join(cwd, "game/b"),
    });
  });
});

test.each([
  ["pipeline.config.ts", "\nthrow new Error('no luck');"],
  ["characters/hero/character.yaml", "\natacks: {}"],
])("a mistake in %s exits with 2, shows no stack, and leaves out alone", async (file, text) => {
  const cwd = folderWith({ [file]: text, "characters/hero/hero.blend": "", "out/hero/hero.glb": "old" });
  const before = snapshot(join(cwd, "out"));
  const { exitCode, all } = await clipwright(cwd, ["build"]);
  expect(exitCode).toBe(2);
  expect(all).toContain(`${file}:2`);
  expect(all).not.toMatch(/^\s+at /m);
  expect(snapshot(join(cwd, "out"))).toEqual(before);
});
