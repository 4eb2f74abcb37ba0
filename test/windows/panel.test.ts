import { cpSync } from "node:fs";
import { join } from "node:path";
import { execa } from "execa";
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from "vitest";
import { BLENDER, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { CLI, readManifest, writeFiles } from "../support/cli.js";
import { request } from "../support/serving.js";
import { place, writeSmallVersions } from "../support/versions.js";
import { eventually, saveAsBlender } from "../support/watching.js";

const root = temporaryFolder();
const [versions, addon, project] = ["versions", "addon", "my gäme & 100%"].map((name) => join(root, name));
const ID = "勇者";
const blend = join(project, "characters", ID, "hero.blend");
afterAll(() => removeFolder(root));

/** As in a Blender that was started from its icon, only the add-on's launcher and the running Blender say what to run. */
function pressStart(node = process.execPath) {
  writeFiles(addon, { "launcher.json": JSON.stringify({ node, cli: CLI }) });
  const env = { CLIPWRIGHT_BLENDER: undefined, PATH: "" };
  const python = join(process.env.CLIPWRIGHT_TEST_WINDOWS ?? "", "python.exe");
  const panel = execa(python, ["-B", join(REPO, "test/windows/panel.py"), addon, blend, BLENDER], {
    env,
    reject: false,
  });
  onTestFinished(() => void panel.kill());
  let output = "";
  for (const stream of [panel.stdout, panel.stderr]) {
    stream.on("data", (chunk) => {
      output += chunk;
    });
  }
  /** Waits until the last thing that the panel said matches. */
  const shows = (wanted: object) =>
    eventually(() => {
      const last = JSON.parse(output.match(/^\{.*\}(?=\r?\n)/gm)?.at(-1) ?? "{}");
      expect(last, output).toMatchObject(wanted);
      return last;
    });
  return { shows, send: (command: "stop" | "crash") => panel.stdin.write(`${command}\n`) };
}

const built = (findings: string[]) => ({
  url: expect.stringMatching(/^http:/),
  characters: { [ID]: { status: "built", hasOpenFile: true, clips: ["Idle", "Walk"], findings } },
  problems: [],
});

describe.runIf(process.platform === "win32")("the panel, in Python for Windows", () => {
  beforeAll(async () => {
    await writeSmallVersions(versions);
    cpSync(join(REPO, "integrations/blender/clipwright"), addon, { recursive: true });
    place(versions, project, { [`${ID}/hero.blend`]: "walk1.blend" });
    writeFiles(project, { "pipeline.config.ts": "export default { preview: { port: 0 } };" });
  });

  test("starts the watch with the Blender that it runs in, follows a save, and stops the watch", async () => {
    const panel = pressStart();
    await panel.shows(built([]));
    expect(Object.keys(readManifest(join(project, "out")).characters)).toEqual([ID]);
    await saveAsBlender(join(versions, "warned.blend"), blend);
    await panel.shows(built(["ignored-keys"]));
    panel.send("stop");
    await panel.shows({ event: "ended", status: 0, output: "" });
  });

  test("leaves no watch behind when Blender crashes", async () => {
    const panel = pressStart();
    const { url } = await panel.shows({ url: expect.stringMatching(/^http:/) });
    expect((await request(url, "/")).status).toBe(200);
    panel.send("crash");
    await eventually(() => expect(request(url, "/")).rejects.toThrow("ECONNREFUSED"));
  });

  test("says what to do when Node has moved", async () => {
    await pressStart(join(root, "gone/node.exe")).shows({ refusal: expect.stringContaining("npx clipwright addon") });
  });
});
