import { appendFileSync, cpSync, mkdirSync, readFileSync, renameSync } from "node:fs";
import { join } from "node:path";
import { buffer } from "node:stream/consumers";
import { Redis } from "ioredis";
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { digestOf } from "../../src/cache/digest.js";
import { inBlender, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, readManifest, run, sha256, snapshot, writeFiles } from "../support/cli.js";
import { type FarmWorker, REDIS, REDIS_PASSWORD, startRedis, startWorker } from "../support/farm.js";
import { writeRoster } from "../support/roster.js";
import { s3Environment, startS3, WEED } from "../support/s3.js";
import { freePorts, serveOnLoopback } from "../support/serving.js";

const root = temporaryFolder();
const roster = join(root, "roster");
/** Shared by the two builds of all 40, so that the second has little left to do. */
const rosterCache = join(root, "roster-cache");
/** A worker whose shared cache is a file. */
const BROKEN = ["--shared-cache", join(roster, "characters/c000.blend")];
let redis: Awaited<ReturnType<typeof startRedis>>;
let hired: FarmWorker[] = [];
let runs = 0;

async function hire(count: number, flags: string[] = [], env = {}): Promise<FarmWorker[]> {
  const workers = await Promise.all(Array.from({ length: count }, () => startWorker(root, redis.url, flags, env)));
  hired.push(...workers);
  return workers;
}

/** A project with some of the roster. */
function projectOf(name: string, files: string[], config = "{}"): string {
  const project = join(root, name);
  writeFiles(project, { "pipeline.config.ts": `export default ${config};` });
  for (const file of files)
    cpSync(join(roster, "characters", file), join(project, "characters", file), { recursive: true });
  return project;
}

/** Flags for a build that starts from nothing. */
function afresh(sharedCache?: string): { out: string; shared: string; alone: string[]; queued: string[] } {
  const [out, cache, empty] = ["out", "cache", "shared"].map((name) => join(root, `run-${runs}`, name));
  const shared = sharedCache ?? empty;
  runs++;
  mkdirSync(shared, { recursive: true });
  const alone = ["build", "--out", out, "--cache-dir", cache];
  return { out, shared, alone, queued: [...alone, "--queue", redis.url, "--shared-cache", shared] };
}

async function expectSameAsAlone(project: string, sharedCache?: string) {
  const [first, second] = [afresh(), afresh(sharedCache)];
  const [alone, queued] = await Promise.all([run(project, first.alone), run(project, second.queued)]);
  const sorted = (findings: object[]) => findings.map((finding) => JSON.stringify(finding)).sort();
  expect(sorted(queued.findings())).toEqual(sorted(alone.findings()));
  expect([alone.status, queued.status]).toEqual([0, 0]);
  expect(snapshot(second.out)).toEqual(snapshot(first.out));
  return queued;
}

const done = ({ events }: FarmWorker, work: string) =>
  events.flatMap((event) => (event.event === "done" && event.work === work ? [event] : []));

describe.skipIf(!REDIS)("the worker pool", () => {
  beforeAll(async () => {
    redis = await startRedis(root);
    await writeRoster(join(roster, "characters"), 40);
  });
  afterEach(async () => {
    await Promise.all(hired.map((worker) => worker.stop()));
    hired = [];
  });
  afterAll(async () => {
    await redis?.stop();
    removeFolder(root);
  });

  test("a library's clip gets the same exact skin as alone, and its poses do not go through Redis", async () => {
    const project = join(root, "lent");
    await inBlender(
      root,
      `
      rig, body = new_character()
      add_action(rig, "Bend", {"hand:rotation_quaternion": {1: (1, 0, 0, 0), 9: (0.8, 0.6, 0, 0)}})
      bpy.ops.export_scene.gltf(filepath="moves.glb")
      rig, body = new_character()
      body.modifiers["Armature"].use_deform_preserve_volume = True
      body.vertex_groups["arm"].add(range(16, 24), 1, "REPLACE")
      save("lent/characters/hero/hero.blend")`,
    );
    const settings = "export: { skin: exact }\nsources: [{ file: ../../../moves.glb }]";
    writeFiles(project, { "characters/hero/character.yaml": settings });
    const [worker] = await hire(1);
    const monitor = new Redis(redis.url);
    const listener = await monitor.monitor();
    onTestFinished(() => [listener, monitor].forEach((client) => void client.disconnect()));
    let traffic = "";
    listener.on("monitor", (_time, words: string[]) => {
      traffic += words.join(" ");
    });
    const queued = await expectSameAsAlone(project);
    expect(queued.findings("hero", "skin-fitted")).toHaveLength(1);
    expect(done(worker, "skin")).not.toEqual([]);
    expect([traffic.includes('"stored"'), traffic.includes('"leaders"')]).toEqual([true, false]);
  });

  test("40 characters are the same bytes as alone, with one of two workers killed mid-job", async () => {
    const [victim, survivor] = await hire(2);
    victim.onEvent = (event) => {
      if (event.event === "took" && event.work === "sample" && done(victim, "mesh").length > 1)
        void victim.stop("SIGKILL");
    };
    const queued = await expectSameAsAlone(roster, rosterCache);
    expect(queued.of("built")).toHaveLength(40);
    const count = (name: string): number => victim.events.filter(({ event }) => event === name).length;
    expect(count("took") - count("done")).toBe(1);
    expect(await survivor.stop()).toBe(0);
  });

  test("one broken character fails alone, and is not tried again", async () => {
    const project = join(root, "broken");
    cpSync(roster, project, { recursive: true });
    writeFiles(project, { "characters/c006/character.yaml": "export: { exporter: { export_nonsense: true } }" });
    const workers = await hire(2);
    const { out, queued } = afresh(rosterCache);
    const { status, of, findings } = await run(project, queued);
    expect([status, of("failed").map(({ character }) => character)]).toEqual([1, ["c006"]]);
    expect(findings("c006")).toMatchObject([{ code: "exporter-option", file: "characters/c006/c006.blend" }]);
    expect(Object.keys(readManifest(out).characters)).toHaveLength(39);
    const tries = workers.flatMap(({ events }) =>
      events.filter((event) => "file" in event && event.file === "c006.blend" && event.work === "materials"),
    );
    expect(tries).toMatchObject([{ event: "took" }, { event: "done", refused: 1 }]);
  });

  test("a large character is split by clips, and workers reduce, assemble and check them too", async () => {
    const project = projectOf("large", [], `{ spec: "platform-fighter", profile: "compact" }`);
    cpSync(join(REPO, "characters/brawler"), join(project, "characters/brawler"), { recursive: true });
    const workers = await hire(2);
    const { built } = await expectSameAsAlone(project);
    for (const work of ["sample", "reduction"]) {
      const shares = workers.map((worker) => done(worker, work).reduce((sum, { pieces }) => sum + pieces, 0));
      expect(Math.min(...shares), work).toBeGreaterThan(10);
      expect(shares[0] + shares[1]).toBeLessThanOrEqual(built("brawler")?.clips ?? 0);
    }
    expect(workers.flatMap((worker) => done(worker, "assembly"))).toHaveLength(1);
    expect(workers.flatMap((worker) => done(worker, "checks"))).not.toEqual([]);
  });

  test.skipIf(!WEED)("sources and results can travel through S3, with each machine's own credentials", async () => {
    const s3 = await startS3();
    onTestFinished(s3.stop);
    const project = projectOf("bucket", ["c002", "c003"]);
    await hire(1, [], s3.env);
    const [first, second] = [afresh(), afresh()];
    await run(project, first.alone);
    const { status, findings } = await run(
      project,
      [...second.alone, "--queue", redis.url, "--shared-cache", s3.location],
      s3.env,
    );
    expect([status, findings()]).toEqual([0, []]);
    expect(snapshot(second.out)).toEqual(snapshot(first.out));
  });

  test("a build outlasts a store that answers 500 for a moment", async () => {
    const objects = new Map<string | undefined, Buffer>();
    // Enough for the cache to give up, and for the queue's first transfer to fail too.
    let failures = 10;
    const store = await serveOnLoopback(async (request, response) => {
      const body = await buffer(request);
      if (failures-- > 0) response.statusCode = 500;
      else if (request.method === "PUT") objects.set(request.url, body);
      else if (!objects.has(request.url)) response.statusCode = 404;
      response.end(request.method === "GET" ? objects.get(request.url) : undefined);
    });
    onTestFinished(store.close);
    const env = s3Environment(store.origin);
    await hire(1, [], env);
    const flags = [...afresh().alone, "--queue", redis.url, "--shared-cache", "s3://cache"];
    const { status, findings } = await run(projectOf("hiccup", ["c000.blend"]), flags, env);
    expect([status, findings()]).toMatchObject([0, [{ code: "shared-cache", severity: "warning" }]]);
  });

  test("a project's own passes and checks run where the build was started", async () => {
    const config = `{
      passes: [{ name: "lift", run: (clip) => clip.frames.forEach((_, pose) => (clip.matrix("hand", pose)[10] += 0.1)) }],
      customChecks: [{ code: "seen", run: () => [{ message: "Seen in " + process.cwd().slice(-6) + ".", fix: "None." }] }],
    }`;
    const [worker] = await hire(1);
    const { findings } = await expectSameAsAlone(projectOf("custom", ["c000.blend"], config));
    expect(findings("c000", "seen")[0].message).toBe("Seen in custom.");
    expect([done(worker, "sample").length > 0, done(worker, "reduction")]).toEqual([true, []]);
  });

  test("a texture and a library that have moved, and a link by absolute path, are as alone", async () => {
    const project = projectOf("links", ["c002", "c003"]);
    const characters = join(project, "characters");
    renameSync(join(characters, "c002/textures"), join(characters, "c002/art"));
    mkdirSync(join(characters, "c003/rig"));
    renameSync(join(characters, "c003/c003.blend"), join(characters, "c003/rig/c003.blend"));
    await inBlender(
      characters,
      `
      import os
      rig, body = new_character()
      slide(rig, "Walk")
      add_texture(body, os.path.abspath("../paint.png"))
      save("fixed.blend", relative_remap=False)`,
    );
    await hire(1);
    const { findings } = await expectSameAsAlone(project);
    expect(new Set(findings(undefined, "link-moved").map(({ character }) => character))).toEqual(
      new Set(["c002", "c003"]),
    );
  });

  test("a texture by absolute path that nobody has is as alone", async () => {
    const project = projectOf("lost", []);
    mkdirSync(join(project, "characters"));
    await inBlender(
      join(project, "characters"),
      `
      import os
      rig, body = new_character()
      slide(rig, "Walk")
      add_texture(body, os.path.abspath("../paint.png"))
      save("lost.blend", relative_remap=False)
      os.remove("../paint.png")`,
    );
    await hire(1);
    const { findings } = await expectSameAsAlone(project);
    expect(findings("lost", "link-missing")).toHaveLength(1);
  });

  test("a source that is damaged in the shared cache is sent again", async () => {
    const project = projectOf("damaged", ["c000.blend"]);
    const key = digestOf(["source file", sha256(readFileSync(join(project, "characters/c000.blend")))]);
    const [first, second] = [afresh(), afresh()];
    const [worker] = await hire(1);
    expect((await run(project, first.queued)).status).toBe(0);
    await worker.stop();
    const name = join(key.slice(0, 2), key);
    writeFiles(second.shared, { [name]: readFileSync(join(first.shared, name)).subarray(0, 500) });
    await hire(1);
    expect((await run(project, second.queued)).status).toBe(0);
    expect(snapshot(second.out)).toEqual(snapshot(first.out));
  });

  test("poses and keys that are damaged in the shared cache are made again", async () => {
    const project = projectOf("spoilt", ["c000.blend"]);
    const [alone, first] = [afresh(), afresh()];
    const [worker] = await hire(1);
    await run(project, alone.alone);
    expect((await run(project, first.queued)).status).toBe(0);
    // The build takes no poses and no keys from the shared cache, so most of its entries are only there.
    const local = new Set(Object.keys(snapshot(join(first.out, "../cache"))));
    const passedOn = Object.keys(snapshot(first.shared)).filter((name) => !local.has(name));
    expect(passedOn.length).toBeGreaterThan(6);
    await worker.stop();

    for (const name of Object.keys(snapshot(first.shared))) appendFileSync(join(first.shared, name), "junk");
    const [fresh] = await hire(1);
    const second = afresh(first.shared);
    expect((await run(project, second.queued)).status).toBe(0);
    expect(snapshot(second.out)).toEqual(snapshot(alone.out));
    expect(done(fresh, "assembly").length).toBeGreaterThan(1);
  });

  test("additive clips are as alone, and a second build sends no job", async () => {
    const project = projectOf("additive", ["c001"]);
    writeFiles(project, { "characters/c001/character.yaml": "clips: { Wave: { additive: rest } }" });
    const [worker] = await hire(1);
    const { shared } = afresh();
    await expectSameAsAlone(project, shared);
    const events = worker.events.length;
    await expectSameAsAlone(project, shared);
    expect(worker.events).toHaveLength(events);
  });

  test("a job that a machine cannot do is tried four times, and then it is the machine's fault", async () => {
    const { queued } = afresh();
    const [worker] = await hire(1, BROKEN);
    const { status, findings } = await run(projectOf("faulty", ["c000.blend"]), queued);
    expect([status, findings()]).toMatchObject([
      3,
      [{ code: "worker-failed", message: expect.stringContaining("not a folder") }],
    ]);
    expect(worker.events.filter(({ event }) => event === "failed")).toHaveLength(4);
  });

  test("a broken worker leaves the jobs to a sound one", async () => {
    const { queued } = afresh();
    const [[broken]] = await Promise.all([hire(1, BROKEN), hire(1)]);
    const { status } = await run(projectOf("uneven", ["c000.blend", "c001", "c002", "c003", "c004.blend"]), queued);
    expect([status, broken.events.some(({ event }) => event === "failed")]).toEqual([0, true]);
  });

  test("a build outlasts a Redis that restarts and forgets its jobs", async () => {
    const [worker] = await hire(1);
    let restarted: Promise<void> | undefined;
    worker.onEvent = (event) => {
      if (event.event !== "took" || event.work !== "inspect") return;
      restarted ??= redis.stop().then(async () => {
        redis = await startRedis(root, redis.port);
      });
    };
    await expectSameAsAlone(projectOf("restart", ["c000.blend", "c001", "c004.blend"]));
    expect(restarted).toBeDefined();
  });

  describe("ends in bounded time", () => {
    const IMPATIENT = "limits: { workerWaitSeconds: 2 }";

    test("with no worker", async () => {
      const { status, findings } = await run(
        projectOf("nobody", ["c000.blend", "c001"], `{ ${IMPATIENT} }`),
        afresh().queued,
      );
      expect([status, findings()]).toMatchObject([3, [{ code: "no-worker" }]]);
    });

    test("with workers that have another Blender, or other settings, and take nothing", async () => {
      const [worker] = await hire(1);
      for (const [config, reason] of [
        [`blender: { version: "9.9" }`, /No worker with Blender 9\.9 .* The workers there have Blender \d/],
        ["scripts: true", /with other scripts/],
      ] as const) {
        const { status, findings } = await run(
          projectOf("other", ["c000.blend"], `{ ${IMPATIENT}, ${config} }`),
          afresh().queued,
        );
        expect([status, findings()]).toMatchObject([
          3,
          [{ code: "no-worker", message: expect.stringMatching(reason) }],
        ]);
      }
      expect(worker.events.map(({ event }) => event)).toEqual(["ready"]);
    });

    test("with no Redis or the wrong password, neither of which is printed", async () => {
      const project = projectOf("closed", ["c000.blend"], `{ ${IMPATIENT} }`);
      const urls = [
        redis.url.replace(String(redis.port), String((await freePorts(1))[0])),
        redis.url.replace("@", "x@"),
      ];
      for (const url of urls) {
        for (const command of [["build", "--shared-cache", root], ["worker"]]) {
          const { exitCode, all } = await clipwright(project, [...command, "--queue", url]);
          expect([exitCode, all]).toEqual([3, expect.stringContaining("no-queue")]);
          expect(all).not.toContain(REDIS_PASSWORD);
        }
      }
    });

    test("when Redis goes for good", async () => {
      const [worker] = await hire(1);
      worker.onEvent = () => void redis.stop();
      const { status, findings } = await run(
        projectOf("lost", ["c000.blend", "c001"], `{ ${IMPATIENT} }`),
        afresh().queued,
      );
      expect([status, findings()]).toMatchObject([3, [{ code: "no-queue" }]]);
      expect(await worker.stop()).toBe(0);
      redis = await startRedis(root);
    });
  });

  test("a build that pins a version needs no Blender of its own", async () => {
    const [worker] = await hire(1);
    const [ready] = worker.events;
    const version = ready.event === "ready" && ready.blenders[0];
    const project = projectOf("pinned", ["c000.blend"], `{ blender: { version: "${version}" } }`);
    const [first, second] = [afresh(), afresh()];
    expect((await run(project, second.queued, { CLIPWRIGHT_BLENDER: join(root, "nothing") })).status).toBe(0);
    await run(project, first.alone);
    expect(snapshot(second.out)).toEqual(snapshot(first.out));
  });

  test("a queue needs a shared cache, and an address of Redis", async () => {
    const project = projectOf("usage", ["c000.blend"]);
    for (const flags of [
      ["--queue", redis.url],
      ["--queue", "farm:6379", "--shared-cache", root],
    ]) {
      const { status, findings } = await run(project, ["build", ...flags]);
      expect([status, findings()]).toMatchObject([2, [{ code: "no-queue" }]]);
    }
  });
});
