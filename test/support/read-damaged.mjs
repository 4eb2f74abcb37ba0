// Feeds damaged files to one of the compiled readers, and prints what went wrong. It takes a file that holds the job.
import { createHash } from "node:crypto";
import { mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { MeshoptDecoder } from "meshoptimizer/decoder";
import { editsBetween } from "../../dist/blender/blend-file/edits-between.js";
import { unpackBlend } from "../../dist/blender/blend-file/unpack-blend.js";
import { readSourceHeader } from "../../dist/blender/source-header.js";
import { readStoredPaths } from "../../dist/blender/stored-paths.js";
import { ClipwrightError } from "../../dist/diagnostics/failure.js";
import { resumeChange } from "../../dist/output/publish/journal.js";
import { parseManifest } from "../../dist/output/publish/read-manifest.js";
import { openLibrary, RuntimeError } from "../../dist/runtime/index.js";

const { reader, folder, file, damages } = JSON.parse(readFileSync(process.argv[2], "utf8"));
const whole = readFileSync(join(folder, file));
const sha256 = (bytes) => createHash("sha256").update(bytes).digest("hex");

// The runtime pauses before it reads a file again, which would take minutes in all.
globalThis.setTimeout = (resume) => setImmediate(resume);

const READERS = {
  header: (bytes) => readSourceHeader(bytes, file.split(".").pop()),

  /** A save that these cannot read is left to Blender, so only their time and memory count. */
  async blend(bytes) {
    if ("problem" in (await readSourceHeader(bytes, "blend"))) return;
    const unpacked = await unpackBlend(bytes).catch(() => undefined);
    if (!unpacked) return;
    editsBetween(await unpackBlend(whole), unpacked);
    await Promise.resolve(unpacked)
      .then(readStoredPaths)
      .catch(() => {});
  },

  async publisher(bytes) {
    await parseManifest(join(folder, file), bytes).catch((thrown) => {
      if (!(thrown instanceof ClipwrightError)) throw thrown;
    });
  },

  async journal(bytes) {
    const [out, staging] = [join(folder, "out"), join(folder, "out/.staging")];
    mkdirSync(staging, { recursive: true });
    for (const name of ["0", file]) writeFileSync(join(staging, name), name === file ? bytes : "");
    await resumeChange(out, staging);
    rmSync(out, { recursive: true, force: true });
  },

  /** The manifest vouches for the damaged file, as after a script that has changed both. */
  async runtime(bytes) {
    const vouching = (own) => Buffer.from(own.toString().replaceAll(sha256(whole), sha256(bytes)));
    const read = (path) => {
      if (path === file) return bytes;
      const own = readFileSync(join(folder, path));
      return path === "manifest.json" ? vouching(own) : own;
    };
    try {
      const library = await openLibrary(read, { meshoptDecoder: MeshoptDecoder, allPacks: true, onStale() {} });
      await library.refresh();
      for (const id of library.ids) {
        const character = await library.load(id);
        if (file.endsWith(".glb"))
          for (const clip of Object.keys(character.data.clips)) character.sampleClip(clip, 2, character.createPose());
      }
    } catch (thrown) {
      if (!(thrown instanceof RuntimeError)) throw thrown;
    }
  },
};

const MOST_MS = 5000;
const MOST_KB = 600_000;
const faults = [];
for (const { name, start, end, text } of damages) {
  // If the process hangs or dies, its last line says on what.
  console.error(name);
  const [began, peak] = [performance.now(), Math.max(MOST_KB, process.resourceUsage().maxRSS)];
  const bytes = Buffer.concat([whole.subarray(0, start), Buffer.from(text, "latin1"), whole.subarray(end)]);
  await READERS[reader](bytes).catch((thrown) => faults.push(`${name}: ${thrown}`));
  if (performance.now() - began > MOST_MS) faults.push(`${name}: too slow`);
  if (process.resourceUsage().maxRSS > peak) faults.push(`${name}: too much memory`);
}
console.log(JSON.stringify(faults));
