import { existsSync, readdirSync, utimesSync } from "node:fs";
import { join } from "node:path";
import { setTimeout } from "node:timers/promises";
import { afterAll, afterEach, beforeAll, describe, expect, test, vi } from "vitest";
import { SourceCopies } from "../../src/blender/source-copies.js";
import { Worker } from "../../src/blender/worker.js";
import { writeFailure } from "../../src/diagnostics/failure.js";
import { build } from "../../src/index.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, run, snapshot, writeFiles } from "../support/cli.js";
import { seeded } from "../support/random.js";
import { NO_STAND_INS, trackedBlender } from "../support/stand-in.js";
import { useTwoBlenders } from "../support/two-blenders.js";
import { place, writeSmallVersions } from "../support/versions.js";
import { eventually } from "../support/watching.js";

useTwoBlenders();

const DIE_AT_WRITE = new URL("../support/die-at-write.mjs", import.meta.url);
// Going from one cast to the other changes two characters, adds one and removes one.
const CASTS: Record<string, string>[] = [
  { "ant.blend": "walk1.blend", "bee.blend": "walk2.blend", "cat.blend": "walk1.blend" },
  { "ant.blend": "walk2.blend", "bee.blend": "extra-bone.blend", "dog.blend": "walk2.blend" },
];
// A little under the number of changes to `out` that this takes.
const WRITES = 42;

const root = temporaryFolder();
const versions = join(root, "versions");
const blender = trackedBlender(join(root, "blender"));
const command = ["build", "--blender", blender.path];

function cast(project: string, index: number): void {
  removeFolder(join(project, "characters"));
  place(versions, project, CASTS[index]);
}

beforeAll(() => writeSmallVersions(versions));
afterEach(() => void vi.restoreAllMocks());
afterAll(() => removeFolder(root));

describe.skipIf(NO_STAND_INS).each([false, true])("the builder killed, with hashedNames %s", (hashedNames) => {
  const project = join(root, `hashed-${hashedNames}`);
  const out = join(project, "out");
  const clean: Record<string, string>[] = [];
  const random = seeded(hashedNames ? 2 : 1);
  let coldMs = 0;
  let round = 0;

  beforeAll(async () => {
    writeFiles(project, { "pipeline.config.ts": `export default { hashedNames: ${hashedNames} };` });
    for (const index of [0, 1]) {
      cast(project, index);
      removeFolder(out);
      const [{ status, ms }] = (await run(project, command)).of("finished");
      expect(status).toBe(0);
      coldMs ||= ms;
      clean.push(snapshot(out));
    }
  });

  /** Says whether the kill came while the builder held `out`. */
  async function killAndRepair(kill: () => Promise<unknown>): Promise<boolean> {
    const wanted = round++ % 2;
    cast(project, wanted);
    const sources = snapshot(join(project, "characters"));
    await kill();

    const files = snapshot(out);
    const published = Object.keys(files).filter((name) => !name.startsWith(".") && name !== "manifest.json");
    for (const name of published) expect([clean[0][name], clean[1][name]], name).toContain(files[name]);
    const { characters } = readManifest(out);
    expect(Object.keys(characters)).toEqual(expect.arrayContaining(["ant", "bee"]));
    for (const { path, sha256 } of Object.values(characters).flatMap(({ bundle, data }) => [bundle, data]))
      expect(files[path], path).toEqual(hashedNames ? sha256 : expect.any(String));
    expect(snapshot(join(project, "characters"))).toEqual(sources);
    await eventually(() => expect(blender.running()).toEqual([]));

    const held = existsSync(join(out, ".lock"));
    // A dead builder's lock takes seconds to expire, which is waited for once.
    if (held && round > 1) utimesSync(join(out, ".lock"), 0, 0);
    expect((await run(project, command)).status).toBe(0);
    expect(snapshot(out)).toEqual(clean[wanted]);
    expect(readdirSync(out).filter((name) => name.startsWith("."))).toEqual([]);
    return held;
  }

  test("20 times while it publishes, loses nothing", async () => {
    const held: boolean[] = [];
    for (let kills = 0; kills < 20; kills++) {
      const write = 2 + Math.floor(((kills + random()) / 20) * (WRITES - 1));
      const env = { NODE_OPTIONS: `--import=${DIE_AT_WRITE}`, DIE_AT_WRITE: String(write) };
      const kill = async () =>
        expect((await clipwright(project, command, env)).signal, `write ${write}`).toBe("SIGKILL");
      held.push(await killAndRepair(kill));
    }
    expect(held.filter(Boolean).length).toBeGreaterThan(15);
  });

  test("5 times during a build with an empty cache, loses nothing", async () => {
    for (let kills = 0; kills < 5; kills++) {
      removeFolder(join(project, ".clipwright"));
      await killAndRepair(async () => {
        const started = clipwright(project, command);
        await setTimeout(((kills + random()) / 5) * coldMs);
        started.kill("SIGKILL");
        await started;
      });
    }
  });
});

describe.skipIf(NO_STAND_INS)("Blender killed", () => {
  const project = join(root, "one");
  const buildInto = (name: string) =>
    build({ cwd: project, blender: blender.path, jobs: 1, out: name, cacheDir: `${name}-cache` });

  test("while its copy of the file is written costs nothing but time", async () => {
    place(versions, project, { "hero.blend": "walk1.blend" });
    vi.spyOn(SourceCopies.prototype, "of").mockImplementationOnce(async function (this: SourceCopies, document) {
      const [{ copy }] = await this.of(document);
      for (const id of blender.running()) process.kill(id, "SIGKILL");
      await eventually(() => expect(existsSync(copy)).toBe(false));
      throw writeFailure(Object.assign(new Error("ENOENT"), { code: "ENOENT" }), "Blender's temporary folder");
    });
    expect(await buildInto("copying")).toMatchObject({ status: 0, diagnostics: [] });
  });

  test("once in each kind of job costs nothing but time", async () => {
    place(versions, project, { "hero.blend": "walk1.blend" });
    await buildInto("clean");
    const { run: runJob } = Worker.prototype;
    const killedIn = new Set<string>();
    vi.spyOn(Worker.prototype, "run").mockImplementation(function (this: Worker, job, oversight) {
      const isFirst = !killedIn.has(job.kind);
      killedIn.add(job.kind);
      const answer = runJob.call(this, job, oversight);
      if (isFirst) for (const id of blender.running()) process.kill(id, "SIGKILL");
      return answer;
    });
    expect(await buildInto("killed")).toMatchObject({ status: 0, diagnostics: [] });
    expect([...killedIn].sort()).toEqual(["inspect", "materials", "mesh", "sample", "survey"]);
    expect(snapshot(join(project, "killed"))).toEqual(snapshot(join(project, "clean")));
  });
});
