import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import type { Config } from "../../src/index.js";
import { BLENDER, removeFolder, temporaryFolder } from "../support/blender.js";
import { type Run, run, writeFiles } from "../support/cli.js";
import { fakeBlender, NO_STAND_INS } from "../support/stand-in.js";
import { place, writeSmallVersions } from "../support/versions.js";

const root = temporaryFolder();
const versions = join(root, "versions");
const read = (name: string) => readFileSync(join(versions, name));
let projects = 0;

function newProject(files: Record<string, string>, config: Config = {}): string {
  const project = join(root, `project-${++projects}`);
  place(versions, project, files);
  writeFiles(project, { "pipeline.config.ts": `export default ${JSON.stringify({ jobs: 1, ...config })};` });
  return project;
}

/** The config alone chooses the Blender. */
const buildWith = (config: Config) =>
  run(newProject({ "hero.blend": "walk1.blend" }, config), ["build"], { CLIPWRIGHT_BLENDER: "" });
const fake = (version: string, onJob = "") => fakeBlender(join(root, `blender-${++projects}`), version, onJob);

/** A zstd frame that holds the bytes as they are, in one block after another. */
function zstdStored(bytes: Buffer): Buffer {
  const blocks = [Buffer.from("28b52ffd0058", "hex")];
  for (let at = 0; at < bytes.length; at += 65_536) {
    const [header, block] = [Buffer.alloc(3), bytes.subarray(at, at + 65_536)];
    header.writeUIntLE(block.length * 8 + Number(at + block.length === bytes.length), 0, 3);
    blocks.push(header, block);
  }
  return Buffer.concat(blocks);
}

beforeAll(() =>
  writeSmallVersions(
    versions,
    1,
    `
    character()
    save("compressed.blend", compress=True)
    scripts = {
        "marks": "open(bpy.data.filepath + '.ran', 'w').close()",
        "noisy": "for line in range(100_000): print('Line', line, flush=True)",
        "quits": "print('Giving up', flush=True); os._exit(0)",
    }
    for name, script in scripts.items():
        character()
        text = bpy.data.texts.new("start.py")
        text.write(f"import bpy, os\\n{script}\\n")
        text.use_module = True
        save(f"{name}.blend")`,
  ),
);
afterAll(() => removeFolder(root));

describe("files that cannot be opened", () => {
  const half = (bytes: Buffer) => bytes.subarray(0, bytes.length >> 1);
  const future = () => Buffer.concat([Buffer.from("BLENDER17-01v0901"), read("walk1.blend").subarray(17)]);
  const BAD: [id: string, code: string, cause: string, make: () => Buffer | string][] = [
    ["empty", "unreadable-file", "empty", () => ""],
    ["cut", "unreadable-file", "cut off", () => half(read("walk1.blend"))],
    ["cut-gzip", "unreadable-file", "cut off", () => half(gzipSync(read("walk1.blend")))],
    ["cut-zstd", "unreadable-file", "cut off", () => half(read("compressed.blend"))],
    ["pointer", "unreadable-file", "Git LFS", () => "version https://git-lfs.github.com/spec/v1\noid sha256:0\n"],
    ["text", "unreadable-file", "not a .blend", () => "Shopping list: eggs, milk and flour"],
    ["other-gzip", "unreadable-file", "not a .blend", () => gzipSync("Shopping list: eggs, milk and flour")],
    ["newer", "blender-too-old", "Blender 9.1", future],
    ["newer-gzip", "blender-too-old", "Blender 9.1", () => gzipSync(future())],
    ["newer-zstd", "blender-too-old", "Blender 9.1", () => zstdStored(future())],
  ];
  let project: string;
  let result: Run;

  beforeAll(async () => {
    project = newProject({ "zstd.blend": "compressed.blend", "marks.blend": "marks.blend" });
    writeFiles(project, Object.fromEntries(BAD.map(([id, , , make]) => [`characters/${id}.blend`, make()])));
    writeFiles(project, {
      "characters/gzip.blend": gzipSync(read("walk1.blend")),
      "user/startup/mine.py": "open(__file__ + '.ran', 'w').close()\ndef register(): pass",
      "user/addons/mine.py": "open(__file__ + '.ran', 'w').close()\nbl_info = {}\ndef register(): pass",
    });
    result = await run(project, ["build"], { BLENDER_USER_SCRIPTS: join(project, "user") });
  });

  test.each(BAD)("%s gives one line with the file and the cause", (id, code, cause) => {
    const message = expect.stringMatching(new RegExp(`^[^\\n]*${cause}[^\\n]*$`));
    expect(result.findings(id)).toMatchObject([{ severity: "error", code, file: `characters/${id}.blend`, message }]);
  });

  test("the others build, compressed or not", () => {
    expect(result.status).toBe(1);
    expect(result.of("built").map(({ character }) => character)).toEqual(["gzip", "marks", "zstd"]);
  });

  test.each(["characters/marks.blend", "user/addons/mine.py", "user/startup/mine.py"])("%s runs no script", (file) => {
    expect(existsSync(join(project, `${file}.ran`))).toBe(false);
  });
});

describe("with scripts and an add-on turned on", () => {
  let project: string;
  let result: Run;

  beforeAll(async () => {
    const files = { "a.blend": "marks.blend", "b.blend": "quits.blend", "c.blend": "noisy.blend" };
    project = newProject(files, { scripts: true, addons: ["mine"] });
    writeFiles(project, {
      "user/addons/mine.py":
        "open(__file__ + '.ran', 'w').close()\nbl_info = {'blender': (3, 0, 0)}\ndef register(): pass",
    });
    result = await run(project, ["build"], { BLENDER_USER_SCRIPTS: join(project, "user") });
  });

  test.each(["characters/a.blend", "user/addons/mine.py"])("%s runs", (file) => {
    expect(existsSync(join(project, `${file}.ran`))).toBe(true);
  });

  test("a Blender that exits with 0 in the middle of a job fails that character, with its last words", () => {
    const message = expect.stringMatching(/exit status 0.*Giving up/);
    expect([result.status, result.findings("b")]).toMatchObject([1, [{ code: "blender-crashed", message }]]);
  });

  test("the worker is replaced, and 100,000 lines of log neither stop it nor reach the user", () => {
    expect(result.built("c")).toMatchObject({ clips: 2 });
    expect(JSON.stringify(result.events)).not.toContain("Line ");
  });
});

describe.skipIf(NO_STAND_INS)("a Blender that", () => {
  const CRASH = 'process.kill(process.pid, "SIGSEGV")';

  test.each([
    ["crashes", CRASH, 1, "blender-crashed", "SIGSEGV"],
    ["is killed each time", 'process.kill(process.pid, "SIGKILL")', 3, "blender-killed", "SIGKILL"],
    [
      "floods its log",
      'process.stderr.write("x\\n".repeat(1e5), () => process.exit(1))',
      1,
      "blender-crashed",
      "x / x",
    ],
    ["answers with rubbish", 'process.stdout.write("\\x03\\0\\0\\0\\0\\0\\0\\0{{{")', 1, "blender-crashed", "garbled"],
  ])("%s fails the character with the cause", async (_, onJob, status, code, cause) => {
    const result = await buildWith({ blender: fake("9.0.0", onJob) });
    const message = expect.stringContaining(cause);
    expect([result.status, result.findings("hero")]).toMatchObject([status, [{ code, message }]]);
    expect(result.findings()[0].message.length).toBeLessThan(500);
  });

  test("hangs is ended after limits.jobSeconds", async () => {
    const result = await buildWith({ blender: fake("9.0.0", "for (;;);"), limits: { jobSeconds: 0.2 } });
    expect([result.status, result.findings()]).toMatchObject([
      1,
      [{ code: "blender-timeout", file: "characters/hero.blend" }],
    ]);
  });

  test("is outside the project's range is the machine's fault", async () => {
    const result = await buildWith({ blender: { executables: [fake("9.0.0")], version: "<9" } });
    const message = expect.stringMatching(/9\.0\.0.*<9/);
    expect([result.status, result.findings()]).toMatchObject([3, [{ code: "no-blender", message }]]);
  });

  test("is missing, too old, out of range or crashes on the file gives way to the next in the list", async () => {
    const ran = join(root, "ran");
    const note = (name: string) => `require("fs").appendFileSync(${JSON.stringify(ran)}, "${name} "); ${CRASH}`;
    const executables = [
      join(root, "nothing"),
      fake("2.93.0", note("old")),
      fake("9.0.0", note("barred")),
      fake("8.0.0", note("crashes")),
      BLENDER,
    ];
    const result = await buildWith({ blender: { executables, version: "<9" } });
    expect([result.status, result.findings()]).toEqual([0, []]);
    expect(readFileSync(ran, "utf8")).toBe("crashes crashes ");
  });
});
