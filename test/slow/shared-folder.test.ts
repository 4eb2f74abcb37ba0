import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { run, snapshot, writeFiles } from "../support/cli.js";

const root = temporaryFolder();
const [first, full] = ["first", "full"].map((name) => join(root, name));
const entriesOf = (folder: string) => Object.keys(snapshot(folder)).filter((name) => name !== ".gitignore");
const localOf = (project: string) => join(project, ".clipwright/cache");

/** Builds a new checkout with an empty local cache, strictly, and expects the first one's output. */
async function onNewMachine(name: string, sharedCache: unknown) {
  const project = join(root, name);
  cpSync(join(first, "characters"), join(project, "characters"), { recursive: true });
  writeFiles(project, { "pipeline.config.mjs": `export default ${JSON.stringify({ sharedCache })};` });
  const result = await run(project, ["build", "--strict", "--jobs", "1"]);
  expect(result.status).toBe(0);
  expect(snapshot(join(project, "out"))).toEqual(snapshot(join(first, "out")));
  const warnings = result.findings(undefined, "shared-cache").map(({ message }) => message);
  return { jobs: result.of("finished")[0].blenderJobs, warnings };
}

beforeAll(async () => {
  await inBlender(
    root,
    `
    rig, body = new_character()
    slide(rig, "Walk")
    slide(rig, "Run", 2)
    save("first/characters/hero.blend")
    `,
  );
  await run(first, ["build", "--jobs", "1"]);
  // All of it is in the local cache by now, so nothing is made that would be uploaded anyway.
  const filling = await run(first, ["build", "--shared-cache", full]);
  expect(filling.of("finished")[0]).toMatchObject({ status: 0, blenderJobs: 0 });
});
afterAll(() => removeFolder(root));

test("a warm machine shares its results, and another then needs neither Blender nor the poses", async () => {
  // Two surveys of the file, seven steps for the model, three for each clip, and the bundle.
  expect(entriesOf(full)).toHaveLength(2 + 7 + 2 * 3 + 1);
  expect(await onNewMachine("second", "../full")).toEqual({ jobs: 0, warnings: [] });
  const fetched = entriesOf(localOf(join(root, "second")));
  // Those are each clip's poses, and the three parts that the finished model was made from.
  expect(entriesOf(full).filter((name) => !fetched.includes(name))).toHaveLength(2 + 3);

  removeFolder(join(root, "second/out"));
  expect(await onNewMachine("second", "../empty")).toEqual({ jobs: 0, warnings: [] });
});

test("damaged entries are made again, and replaced unless the cache is read-only", async () => {
  const location = join(root, "damaged");
  for (const name of entriesOf(full)) writeFiles(location, { [name]: readFileSync(join(full, name)).subarray(0, -1) });
  const damaged = snapshot(location);
  const remade = { jobs: 6, warnings: [expect.stringContaining("damaged")] };
  expect(await onNewMachine("reader", { location, readOnly: true })).toEqual(remade);
  expect(snapshot(location)).toEqual(damaged);
  expect(await onNewMachine("writer", location)).toEqual(remade);
  expect(snapshot(location)).toEqual(snapshot(full));
});

// Opening a named pipe that nobody writes to blocks, as a call to a lost network drive does.
test.skipIf(process.platform === "win32")("a drive that hangs holds up neither the build nor its exit", async () => {
  const location = join(root, "hung");
  const pipes = entriesOf(full).map((name) => join(location, name));
  for (const pipe of pipes) mkdirSync(dirname(pipe), { recursive: true });
  await execa("mkfifo", pipes);
  expect(await onNewMachine("waiter", { location, timeoutSeconds: 0.5 })).toEqual({
    jobs: 6,
    warnings: [expect.stringContaining("did not answer within 0.5 s")],
  });
});
