/** Follows docs/tutorial.md. Its files and commands are read from the page, and only paths and ports are our own. */

import { cpSync, mkdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { execa, type ResultPromise } from "execa";
import pidtree from "pidtree";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { BLENDER, REPO, removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, launchChromium, onScreen, pixelsWhere } from "../support/browser.js";
import { readPublished, snapshot, writeFiles } from "../support/cli.js";
import { REDIS, startRedis } from "../support/farm.js";
import { GODOT, runGodot } from "../support/godot.js";
import { askGodot, complaintsIn } from "../support/godot-project.js";
import { manualPages, sectionsOf } from "../support/manual.js";
import { freePorts } from "../support/serving.js";
import { packTarball } from "../support/tarball.js";
import { eventually } from "../support/watching.js";

const SLOWLY = { timeout: 60_000 };
const FILE_NAME = /^ ?(?:#|\/\/|;|<!--) (\S+\.\w+)/;
const sections = sectionsOf({ tutorial: manualPages().tutorial });

const root = temporaryFolder();
const project = join(root, "studio");
const env = {
  CLIPWRIGHT_BLENDER: BLENDER,
  NO_COLOR: "1",
  npm_config_prefer_offline: "true",
  npm_config_audit: "false",
};
const running: ResultPromise[] = [];
const troubles: string[] = [];
let browser: Browser;
let page: Page;

/** Saves the files of a step, and gives its commands. */
function step(number: number): string[] {
  const examples = sections.find(({ heading }) => heading.startsWith(`${number}.`))?.examples ?? [];
  for (const { code } of examples.filter(({ language }) => language !== "sh"))
    writeFiles(project, { [FILE_NAME.exec(code)?.[1] ?? ""]: code.replace(/^ #/gm, "#") });
  return examples.flatMap(({ language, code }) => (language === "sh" ? code.trim().split("\n") : []));
}

function type(command: string, reject = true) {
  const [program, ...args] = command.split(" ");
  return execa(program, args, { cwd: project, env, all: true, stdin: "ignore", reject });
}

/** Starts a command that goes on running, and waits until it has printed this. */
async function leaveRunning(command: string, ready: RegExp): Promise<() => string> {
  const started = type(command, false);
  let output = "";
  started.all.on("data", (chunk) => {
    output += chunk;
  });
  running.push(started);
  await expect.poll(() => output, SLOWLY).toMatch(ready);
  return () => output;
}

/** npx passes no signal on. */
async function stopAll(): Promise<void> {
  for (const started of running.splice(0)) {
    for (const id of await pidtree(started.pid ?? Number.NaN, { root: true }).catch(() => []))
      try {
        process.kill(id);
      } catch {
        // It has ended with its parent.
      }
    await started;
  }
}

describe.skipIf(!CHROMIUM || !GODOT || !REDIS)("the tutorial", () => {
  beforeAll(async () => {
    mkdirSync(project);
    const tarball = await packTarball(root);
    for (const command of step(1)) await type(command.replace(/path\/to\/\S+/, tarball));
    step(2);
    browser = await launchChromium();
    page = await browser.newPage({ viewport: { width: 1200, height: 800 } });
    page.on("pageerror", ({ message }) => troubles.push(message));
  });
  afterAll(async () => {
    await browser?.close();
    await stopAll();
    removeFolder(root);
  });

  test("builds with no warning, and the jab hits once it is tuned in the preview", async () => {
    const [port] = await freePorts(1);
    const output = await leaveRunning(step(3)[0].replace("--open", `--port ${port}`), /Watching for saves/);
    expect(output()).not.toMatch(/^(warning|error)/m);
    await page.goto(`http://127.0.0.1:${port}/#character=sprout&state=Jab&frame=4`);
    await onScreen(page, { drawn: "sprout Jab 4" });
    await page.getByRole("combobox", { name: "Opponent" }).selectOption({ label: "sprout" });
    await page.getByRole("spinbutton", { name: "Distance" }).fill("0.8");
    const report = () => expect.poll(() => page.locator(".exchange").innerText(), SLOWLY);
    await report().toContain("Misses");
    await page.getByRole("button", { name: "Edit", exact: true }).click();
    await page.getByLabel("Radius").fill("0.2");
    await page.keyboard.press("Enter");
    await report().toContain("Frame 4");
    await eventually(() =>
      expect(readPublished(join(project, "out"), "sprout").data.boxes?.Jab.hitboxes).toMatchObject([{ radius: 0.2 }]),
    );
    expect(readFileSync(join(project, "characters/sprout/character.yaml"), "utf8")).toContain("radius: 0.2, data");
    expect(output()).not.toMatch(/^(warning|error)/m);
    await stopAll();
  });

  test("plays in three.js", async () => {
    const [port] = await freePorts(1);
    await leaveRunning(`${step(4)[0]} --host 127.0.0.1 --port ${port}`, /ready in/);
    await page.goto(`http://127.0.0.1:${port}/`);
    await page.locator("canvas").waitFor(SLOWLY);
    const damage = () => expect.poll(() => page.textContent("output"), SLOWLY);
    await page.keyboard.press("j");
    await damage().toBe("3");
    await page.keyboard.press("k");
    await damage().toBe("7");
    const [hero, rival] = [
      await pixelsWhere(page, "g > r + 20 && g > b + 20"),
      await pixelsWhere(page, "r > g + 30 && b > g + 10"),
    ];
    expect(Math.min(hero.pixels, rival.pixels)).toBeGreaterThan(2000);
    expect(troubles).toEqual([]);
    await stopAll();
  });

  test("plays in Godot", async () => {
    const game = join(project, "game");
    for (const command of step(5)) {
      if (!command.startsWith("godot --path game")) await type(command);
      else
        expect(
          complaintsIn((await runGodot(game, [...command.split(" ").slice(3), "--quit-after", "30"])).stderr),
        ).toEqual([]);
    }
    for (const script of ["job.gd", "tutorial.gd"]) cpSync(join(REPO, "test/godot", script), join(game, script));
    expect(await askGodot(game, "tutorial.gd", { keys: ["J", "K"] })).toEqual({ answer: ["3", "7"], complaints: [] });
  });

  test("builds the same bytes through the queue", async () => {
    const redis = await startRedis(root);
    try {
      const [install, work, build] = step(6).map((command) => command.replace("redis://localhost:6379", redis.url));
      await type(install);
      await leaveRunning(work, /\S/);
      await type(build);
      expect(snapshot(join(project, "nightly/out"))).toEqual(snapshot(join(project, "out")));
    } finally {
      await stopAll();
      await redis.stop();
    }
  });
});
