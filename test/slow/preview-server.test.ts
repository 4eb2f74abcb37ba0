import { appendFileSync, mkdirSync, readFileSync, rmSync, symlinkSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { renameWithRetries } from "../../src/cache/rename.js";
import { openLibrary } from "../../src/runtime/index.js";
import { BLENDER, removeFolder, temporaryFolder } from "../support/blender.js";
import { CLI, clipwright, readManifest, snapshot, writeFiles } from "../support/cli.js";
import { request, type Serving, serveOnLoopback, startServing } from "../support/serving.js";
import { place, writeSmallVersions } from "../support/versions.js";
import { eventually, saveAsBlender } from "../support/watching.js";

const root = temporaryFolder();
const versions = join(root, "versions");
const ID = "héro #1";
const GAME = "http://localhost:5173";
const CONFIG = `export default { preview: { origins: ["${GAME}"] } };`;
const save = (version: string) => saveAsBlender(join(versions, version), join(root, "characters", `${ID}.blend`));

function writeConfig(text: string): Promise<void> {
  writeFiles(root, { "next.tmp": text });
  return renameWithRetries(join(root, "next.tmp"), join(root, "pipeline.config.ts"));
}

beforeAll(async () => {
  await writeSmallVersions(versions);
  place(versions, root, { [`${ID}.blend`]: "walk1.blend" });
  await writeConfig(CONFIG);
});
afterAll(() => removeFolder(root));

describe("the server of a watch", () => {
  let watch: Serving;
  let squatter: Awaited<ReturnType<typeof serveOnLoopback>>;
  const status = async () => JSON.parse((await request(watch.url, "/status.json")).body);
  const codeOf = async (path: string, headers = {}) => (await request(watch.url, path, headers)).status;

  beforeAll(async () => {
    squatter = await serveOnLoopback((_, response) => response.end("someone else"));
    watch = await startServing(root, ["watch", "--jobs", "1", "--port", String(squatter.port)]);
    await watch.waitFor(/Watching for saves/);
  });
  afterAll(async () => {
    squatter.close();
    const status = await watch.stop();
    // On Windows, every signal kills outright.
    if (process.platform !== "win32") expect(status).toBe(0);
  });

  test("takes another port when its own is in use, on loopback", async () => {
    expect(new URL(watch.url).hostname).toBe("127.0.0.1");
    expect(Number(new URL(watch.url).port)).not.toBe(squatter.port);
    expect((await request(watch.url, "/")).body).toContain("<title>Clipwright</title>");
  });

  test("serves the manifest and its files, and nothing else", async () => {
    writeFiles(root, { "out/notes.txt": "private" });
    expect(await codeOf(`/out/${encodeURIComponent(ID)}/${encodeURIComponent(ID)}.glb`)).toBe(200);
    const others = [
      "/out/notes.txt",
      "/out/",
      "/pipeline.config.ts",
      "/out/../pipeline.config.ts",
      "/../server/site.js",
    ];
    for (const path of [...others, "/out/%2e%2e/pipeline.config.ts", "/out/..%5cpipeline.config.ts", "/%", "/out/%00"])
      expect(await codeOf(path), path).toBe(404);
    expect((await fetch(`${watch.url}out/manifest.json`, { method: "PUT", body: "{}" })).status).toBe(405);
  });

  test("answers only to its own host names", async () => {
    const { port } = new URL(watch.url);
    expect(await codeOf("/", { host: `localhost:${port}` })).toBe(200);
    for (const host of [`studio.example:${port}`, "localhost.example", "studio.example@localhost", "192.0.2.1"])
      expect(await codeOf("/out/manifest.json", { host }), host).toBe(403);
  });

  test("lets in the origins of the config, and no others", async () => {
    const allowed = await request(watch.url, "/out/manifest.json", { origin: GAME });
    expect([allowed.status, allowed.headers["access-control-allow-origin"]]).toEqual([200, GAME]);
    for (const origin of ["http://localhost:5174", "null"]) {
      for (const path of ["/out/manifest.json", "/changes", "/status.json"])
        expect(await codeOf(path, { origin })).toBe(403);
    }
  });

  test("hot reloads a game with one call", async () => {
    const library = await openLibrary(`${watch.url}out/manifest.json`);
    const hero = await library.load(ID);
    const stride = (): number => {
      const pose = hero.createPose();
      hero.sampleClip("Walk", 5, pose);
      return pose[10 * hero.layout.nodes.findIndex(({ name }) => name === "arm")];
    };
    const reloads: string[][] = [];
    onTestFinished(library.follow({ onReload: (ids) => reloads.push(ids) }));
    expect(stride()).toBeCloseTo(1, 3);
    await save("walk2.blend");
    await eventually(() => expect(reloads).toEqual([[ID]]));
    expect(stride()).toBeCloseTo(2, 3);
  });

  test("a game that follows something else is told so", async () => {
    const library = await openLibrary(`${watch.url}out/manifest.json`);
    const errors: string[] = [];
    onTestFinished(library.follow({ server: squatter.origin, onError: ({ message }) => errors.push(message) }));
    await eventually(() => expect(errors).toEqual([expect.stringContaining("Is clipwright watch running")]));
  });

  test("shows a broken config until it is mended", async () => {
    await writeConfig("export default { preview: { origins: ['http://localhost:5173/game'] } };");
    await eventually(async () =>
      expect((await status()).problems).toMatchObject([
        { code: "bad-config", message: expect.stringContaining("An origin is") },
      ]),
    );
    await writeConfig(CONFIG);
    await eventually(async () => expect((await status()).problems).toEqual([]));
  });

  test("has each character's outcome and present findings", async () => {
    await save("warned.blend");
    await eventually(async () =>
      expect((await status()).characters[ID]).toMatchObject({ outcome: "built", findings: [{ clip: "Walk" }] }),
    );
  });
});

test("a watch with --end-with-input ends with its input", async () => {
  const flags = ["--end-with-input", "--port", "0", "--blender", BLENDER, "--reporter", "json"];
  const config = ["--config", join(root, "pipeline.config.ts")];
  // It kills its Blenders as they start. Under Wine, one may be left half started, and then holds its working folder.
  const watch = execa(process.execPath, [CLI, "watch", ...config, ...flags], { cwd: tmpdir() });
  for await (const line of watch) if (JSON.parse(line).event === "serving") watch.stdin.end();
  expect((await watch).exitCode).toBe(0);
});

describe("clipwright preview", () => {
  const noBlender = { CLIPWRIGHT_BLENDER: join(root, "nothing") };

  test("exports the page, out and the last build's findings, with no Blender", async () => {
    rmSync(join(root, "out/notes.txt"));
    for (const _ of ["first", "again"])
      expect((await clipwright(root, ["preview", "--export", "site"], noBlender)).exitCode).toBe(0);
    expect(snapshot(join(root, "site/out"))).toEqual(snapshot(join(root, "out")));
    expect(JSON.parse(readFileSync(join(root, "site/status.json"), "utf8"))).toMatchObject({
      live: false,
      characters: { [ID]: { findings: [{ clip: "Walk", severity: "warning" }] } },
    });
  });

  test("serves an export with its findings, though the cache is elsewhere", async () => {
    const preview = await startServing(root, ["preview", "--out", "site/out", "--cache-dir", "empty-cache"]);
    onTestFinished(async () => void (await preview.stop()));
    expect(JSON.parse((await request(preview.url, "/status.json")).body).characters).toMatchObject({
      [ID]: { findings: [{ clip: "Walk", severity: "warning" }] },
    });
  });

  test.each([
    [["--export", "characters"], "export-folder"],
    [["--export", "."], "export-folder"],
    [["--out", "nowhere"], "no-characters"],
    [["--port", "70000"], "from 0 to 65535"],
  ])("refuses %j", async (flags, reason) => {
    const before = snapshot(root);
    const { exitCode, all } = await clipwright(root, ["preview", ...flags]);
    expect([exitCode, all]).toEqual([2, expect.stringContaining(reason)]);
    expect(snapshot(root)).toEqual(before);
  });

  test("refuses to export a damaged bundle", async () => {
    appendFileSync(join(root, "site/out", readManifest(join(root, "site/out")).characters[ID].bundle.path), "!");
    const { exitCode, all } = await clipwright(root, ["preview", "--out", "site/out", "--export", "second"]);
    expect([exitCode, all]).toEqual([1, expect.stringContaining("damaged-output")]);
  });

  // Windows lets only administrators and developers make a link to a file.
  test.skipIf(process.platform === "win32")("does not follow a manifest out of its folder", async () => {
    const file = (path: string) => ({ path, sha256: "0".repeat(64), bytes: 1 });
    const characters = { odd: { bundle: file("../pipeline.config.ts"), data: file("link.json") } };
    mkdirSync(join(root, "odd"));
    symlinkSync(join(root, "pipeline.config.ts"), join(root, "odd/link.json"));
    writeFiles(root, { "odd/manifest.json": JSON.stringify({ formatVersion: 1, characters }) });
    const preview = await startServing(root, ["preview", "--out", "odd"]);
    onTestFinished(async () => void (await preview.stop()));
    expect((await request(preview.url, "/out/manifest.json")).status).toBe(200);
    for (const path of ["/out/../pipeline.config.ts", "/out/link.json"])
      expect((await request(preview.url, path)).status).toBe(404);
  });
});
