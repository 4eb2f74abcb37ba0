import { readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import type { Blenders } from "../../src/blender/blenders.js";
import type { Job } from "../../src/blender/jobs.js";
import { digestOf, sha256 } from "../../src/cache/digest.js";
import { entryName, Store } from "../../src/cache/store.js";
import { loadProject } from "../../src/config/project.js";
import { failure } from "../../src/diagnostics/failure.js";
import { Executor } from "../../src/farm/queue/executor.js";
import { sourceKey } from "../../src/farm/queue/messages.js";
import { startWorker } from "../../src/farm/queue/worker.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";

const BLENDER = { executable: "blender", version: "4.3.2", identity: "4.3.2" };
const KEY = digestOf("result");

/** A worker with one source, and `open` in Blender's place, so that a test can act in the middle of a job. */
async function workerWith(open: (path: string) => unknown, isFixed = false) {
  const root = temporaryFolder();
  const source = { path: join(root, "hero.blend"), digest: sha256("first save"), isFixed };
  writeFileSync(source.path, "first save");
  const [store, shared] = [new Store(join(root, "cache")), new Store(join(root, "shared"))];
  const share = (content: string) => writeFiles(shared.folder, { [entryName(sourceKey(source))]: content });
  share("first save");
  const blenders = { run: async (_: unknown, job: Job) => ({ meta: open(job.document.path) ?? null }) };
  const executor = new Executor(await loadProject({ cwd: root }), store, blenders as unknown as Blenders);
  onTestFinished(async () => {
    await executor.close();
    removeFolder(root);
  });
  const run = (missing: string[] = []) =>
    executor.run(BLENDER, {
      kind: "blender",
      sharedCache: { location: shared.folder, readOnly: false, timeoutSeconds: 20 },
      common: {
        document: { path: source.path, libraries: {}, files: {}, borrowFrom: null, importing: null },
        reads: [source],
        missing,
      },
      items: [{ key: KEY, work: { kind: "inspect" } }],
    });
  return { source, shared, share, run };
}

test("a file that is saved while a worker reads it in place gives no result", async () => {
  const { run, shared } = await workerWith((path) => writeFileSync(path, "a later save"), true);
  await expect(run()).rejects.toThrow("changed");
  expect(shared.get(KEY)).toBe("absent");
});

test("a source that was saved again before it was sent is not opened", async () => {
  const opened: string[] = [];
  const { run, share, shared } = await workerWith((path) => opened.push(path));
  share("a later save");
  expect([await run(), opened, shared.get(KEY)]).toEqual([[{ lacksInput: true }], [], "absent"]);
});

test("a copy that has been cleared from the temporary folder is written again", async () => {
  const seen: string[][] = [];
  const { run } = await workerWith((path) => seen.push([path, readFileSync(path, "utf8")]));
  await run();
  rmSync(seen[0][0]);
  expect(await run()).toMatchObject([{ digest: expect.any(String) }]);
  expect(seen.map(([, content]) => content)).toEqual(["first save", "first save"]);
});

test("a linked file that the build lacks is refused where a worker has it", async () => {
  const { run, shared, source } = await workerWith(() => {});
  expect(await run([source.path])).toMatchObject([{ refused: [{ code: "absolute-link" }] }]);
  expect(shared.get(KEY)).toBe("absent");
  expect(await run([`${source.path}.png`])).toMatchObject([{ digest: expect.any(String) }]);
});

test("a worker that may not write to its shared cache does not start", async () => {
  const cwd = temporaryFolder();
  onTestFinished(() => removeFolder(cwd));
  const starting = startWorker("", { cwd, sharedCache: "shared", sharedCacheReadOnly: true }, () => {});
  await expect(starting).rejects.toThrow("read-only");
});

test("a finding names the build's file, not the worker's copy", async () => {
  const { run, source } = await workerWith((path) => {
    throw failure("content", "blender-error", `Cannot read ${path}.`, "Save it again.");
  });
  expect(await run()).toMatchObject([{ refused: [{ message: `Cannot read ${source.path}.` }] }]);
});
