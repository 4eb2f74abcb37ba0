import { cpSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Browser, Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inBlender, REPO, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, onScreen, pixelsWhere } from "../support/browser.js";
import { clipwright, readManifest, writeFiles } from "../support/cli.js";
import { usePreview } from "../support/preview-page.js";
import { type Serving, serveOnLoopback, startServing } from "../support/serving.js";
import { eventually } from "../support/watching.js";

const root = temporaryFolder();
const MARKUP = "<img src=x onerror=alert(1)>";
const SETTINGS = join(root, "characters/brawler/character.yaml");
let browser: Browser;
let page: Page;
let watch: Serving;
let game: Awaited<ReturnType<typeof serveOnLoopback>>;

const bundleOf = (id: string): string => readManifest(join(root, "out")).characters[id].bundle.sha256;
const textOf = (selector: string) => page.locator(selector).allInnerTexts();

async function open(hash: string, drawn: string): Promise<void> {
  await page.goto(`${watch.url}#${hash}`);
  await onScreen(page, { drawn });
}

/** The stage is grey, so by default these are the character's pixels. */
const look = (passes = "Math.max(r, g, b) - Math.min(r, g, b) > 60") => pixelsWhere(page, passes);

describe.skipIf(!CHROMIUM)("the preview, in Chromium", () => {
  const preview = usePreview(root);
  beforeAll(async () => {
    for (const id of ["brawler", "sprout"])
      cpSync(join(REPO, "characters", id), join(root, "characters", id), { recursive: true });
    writeFileSync(SETTINGS, readFileSync(SETTINGS, "utf8").replace("ecb: { width: 0.6", "ecb: { width: 0.9"));
    game = await serveOnLoopback(({ url = "" }, response) => {
      const [folder, path] = url.startsWith("/dist/") ? [REPO, url] : [root, url.replace(/\/$/, "/index.html")];
      const type = { js: "text/javascript", css: "text/css" }[path.split(".").at(-1) ?? ""] ?? "text/html";
      try {
        const bytes = readFileSync(join(folder, path));
        response.writeHead(200, { "content-type": type }).end(bytes);
      } catch {
        response.writeHead(404).end();
      }
    });
    // All of the brawler's colours are in its texture, so the page must transcode it to show any.
    const config = {
      spec: "platform-fighter",
      profile: "compact",
      export: { textures: "ktx2" },
      preview: { origins: [game.origin] },
    };
    writeFiles(root, { "pipeline.config.ts": `export default ${JSON.stringify(config)};`, "index.html": "A game" });
    ({ watch, browser, page } = await preview.start({ width: 1200, height: 700 }));
    page.on(
      "request",
      (request) => /^(http:\/\/127\.0\.0\.1:|blob:|data:)/.test(request.url()) || preview.troubles.push(request.url()),
    );
  });
  afterAll(() => Promise.all([game?.close(), watch?.stop()]));

  test("opened during the first build, it draws the character, who punches in the active window", async () => {
    await open("character=brawler&state=Jab&frame=1", "brawler Jab 1");
    await page.keyboard.press("c");
    const guard = await look();
    expect(guard.pixels).toBeGreaterThan(5000);
    expect(await textOf(".windows > span[title]")).toEqual(["startup", "active", "recovery"]);

    await page.keyboard.press("ArrowUp");
    await onScreen(page, { drawn: "brawler Jab 4" });
    expect(await textOf("output")).toEqual([expect.stringMatching(/^4 active/)]);
    const punch = await look();
    expect(punch.right - guard.right).toBeGreaterThan(0.04);
    await page.waitForURL(/#character=brawler&state=Jab&frame=4$/);

    await page.keyboard.press("f");
    expect((await look()).left).toBeCloseTo(1 - punch.right, 1);
    await page.keyboard.press("f");
  });

  test("plays, steps and scrubs", async () => {
    await page.keyboard.press("ArrowRight");
    await onScreen(page, { drawn: "brawler Jab 5" });
    await page.getByText("actionable 15").click({ position: { x: 3, y: 3 } });
    await onScreen(page, { drawn: "brawler Jab 15" });
    await page.keyboard.press("Space");
    await page.waitForSelector("canvas:not([data-drawn='brawler Jab 15'])");
    await page.keyboard.press("Shift+ArrowLeft");
    await onScreen(page, { drawn: "brawler Jab 1" });
  });

  test("each overlay draws", async () => {
    await open("character=brawler&state=LedgeStand&frame=12", "brawler LedgeStand 12");
    await onScreen(page, { scenery: "ledge" });
    const colours = {
      s: "r === 127 && g === 227 && b === 255",
      p: "r === 255 && g === 216 && b === 102",
      o: "g - r > 15 && g - b > 3 && g < 130",
    };
    for (const [key, colour] of Object.entries(colours)) {
      const without = await look(colour);
      await page.keyboard.press(key);
      expect((await look(colour)).pixels - without.pixels, key).toBeGreaterThan(100);
      await page.keyboard.press(key);
    }
    await page.keyboard.press("k");
    await page.getByText("grabBone", { exact: true }).waitFor();
    await page.keyboard.press("k");
  });

  test("a climb from a ledge stays in view to its end", async () => {
    await open("character=brawler&state=LedgeRoll&frame=45", "brawler LedgeRoll 45");
    const { pixels, top } = await look();
    expect(pixels).toBeGreaterThan(1000);
    expect(top).toBeGreaterThan(0);
  });

  test("the keys work after a menu is closed unchanged", async () => {
    await page.getByLabel("Speed").focus();
    await page.keyboard.press("ArrowLeft");
    await onScreen(page, { drawn: "brawler LedgeRoll 44" });
    expect(await page.getByLabel("Speed").inputValue()).toBe("1");
    await page.getByLabel("Speed").blur();
  });

  test("a new address wins over the page's own write of the old one", async () => {
    await page.evaluate(`
      const old = location.hash;
      location.hash = "character=brawler&state=Jab&frame=2";
      history.replaceState(null, "", old);`);
    await onScreen(page, { drawn: "brawler Jab 2" });
    await page.waitForURL(/state=Jab&frame=2$/);
  });

  test("half a screen leaves room for the view, and the ruler's numbers apart", async () => {
    await page.setViewportSize({ width: 720, height: 800 });
    await open("character=brawler&state=Grabbed&frame=1", "brawler Grabbed 1");
    await eventually(async () => {
      expect((await page.locator("canvas").boundingBox())?.width).toBeGreaterThan(500);
      const numbers = await page.evaluate<{ left: number; right: number }[]>(`
        [...document.querySelectorAll(".ruler > span")].map((number) => {
          const text = new Range();
          text.selectNodeContents(number);
          return text.getBoundingClientRect().toJSON();
        })`);
      expect(numbers.length).toBeGreaterThan(5);
      expect(numbers.slice(1).filter(({ left }, before) => left < numbers[before].right)).toEqual([]);
    });
    await page.setViewportSize({ width: 1200, height: 700 });
  });

  test("stretches a state to its hitstun, and plays one into the next", async () => {
    await open("character=brawler&state=HitstunMedium&frame=1", "brawler HitstunMedium 1");
    await page.getByRole("slider").fill("25");
    await page.getByRole("button", { name: "Last frame" }).click();
    await onScreen(page, { drawn: "brawler HitstunMedium 25" });

    await open("character=brawler&state=CrouchStart&frame=6", "brawler CrouchStart 6");
    await page.getByRole("button", { name: "Play into next" }).click();
    await page.keyboard.press("ArrowRight");
    await onScreen(page, { drawn: "brawler Crouch 1" });
  });

  test("a finding leads to its clip, frame and bone", async () => {
    await page.locator(".finding", { hasText: "TechWall, frame 1" }).click();
    await onScreen(page, { drawn: "brawler TechWall 1", scenery: "wall" });
    expect(await textOf(".marked-bone > span")).toEqual([expect.stringMatching(/^foot\.[LR]$/)]);
  });

  test("lists own clips, fallbacks and missing states", async () => {
    await open("character=sprout&state=Idle&frame=3", "sprout Idle 3");
    await page.getByPlaceholder("Search states").fill("hop");
    expect((await textOf(".states > button")).map((row) => row.replace(/\s+/g, " "))).toContain(
      "ShortHopBackward → ShortHop",
    );
    await page.getByPlaceholder("Search states").fill("dodge");
    expect((await textOf(".states > button")).map((row) => row.replace(/\s+/g, " "))).toEqual([
      "AirDodge missing",
      "SpotDodge missing",
    ]);
    await page.getByPlaceholder("Search states").fill("");
    await page.keyboard.press("Escape");
  });

  test("a save in Blender arrives without a reload, in the page and in a game, and names stay text", async () => {
    const playing = await browser.newPage();
    await playing.goto(game.origin);
    await playing.evaluate(`import("/dist/runtime/index.js").then(async ({ openLibrary }) => {
      const library = await openLibrary("${watch.url}out/manifest.json");
      window.sprout = await library.loadFrameData("sprout");
      library.follow();
    })`);
    await page.evaluate("window.isSamePage = true");
    await page.locator("canvas").hover();
    await page.mouse.wheel(0, 600);
    const [before, old] = [await look(), bundleOf("sprout")];

    await inBlender(
      join(root, "characters/sprout"),
      `
      load("sprout.blend")
      rig = next(item for item in bpy.data.objects if item.type == "ARMATURE")
      idle = next(action for action in bpy.data.actions if action.name.lower().endswith("idle"))
      idle.copy().name = "${MARKUP}"
      bpy.data.actions["${MARKUP}"].use_fake_user = True
      assign(rig, idle)
      top = rig.pose.bones[0]
      top.location = top.bone.matrix_local.to_3x3().inverted() @ __import__("mathutils").Vector((0, -0.5, 0))
      for curve in [curve for curve in curves(idle) if curve.data_path == top.path_from_id("location")]:
          curve.keyframe_points.clear()
      top.keyframe_insert("location", frame=idle.frame_range[0])
      save("sprout.blend")`,
    );
    await eventually(() => expect(bundleOf("sprout")).not.toBe(old));
    await onScreen(page, { bundle: bundleOf("sprout"), drawn: "sprout Idle 3" });
    const after = await look();
    expect(after.left - before.left).toBeGreaterThan(0.05);
    expect(after.top).toBeCloseTo(before.top, 2);
    expect(await page.evaluate("window.isSamePage")).toBe(true);
    expect(await textOf(".states .name")).toContain(MARKUP);
    expect(await page.locator("img").count()).toBe(0);
    await playing.waitForFunction(`${JSON.stringify(MARKUP)} in sprout.data.clips`);
    await playing.close();

    await page.keyboard.press("g");
    expect((await look("r - g > 25 && b - g > 25")).left).toBeCloseTo(before.left, 1);
    await page.keyboard.press("g");
  });

  test("a failed build shows its message over the last good pose", async () => {
    const file = join(root, "characters/sprout/sprout.blend");
    const [good, before] = [readFileSync(file), await look("g - b > 60")];
    writeFileSync(file, "not a blend file");
    expect(await page.getByRole("alert").innerText()).toMatch(/sprout did not build[\s\S]*unreadable-file/);
    expect((await look("g - b > 60")).top).toBe(before.top);
    writeFileSync(file, good);
    await page.getByRole("alert").waitFor({ state: "detached" });
  });

  test("a new character does not take the view, and a bare armature is drawn", async () => {
    await page.goto(watch.url);
    await page.waitForSelector("canvas[data-drawn^='brawler Idle']");
    await page.keyboard.press("Shift+ArrowLeft");
    await inBlender(
      join(root, "characters"),
      `
      load("sprout/sprout.blend")
      bpy.data.batch_remove([*bpy.data.actions, *(item for item in bpy.data.objects if item.type == "MESH")])
      save("armature.blend")`,
    );
    await eventually(() => expect(bundleOf("armature")).toBeDefined());
    const row = page.locator(".roster > button", { hasText: "armature" });
    await row.locator(".badge").waitFor();
    expect(await textOf(".roster > [aria-current=true] .name")).toEqual(["brawler"]);

    await row.click();
    await onScreen(page, { bundle: bundleOf("armature") });
    expect((await look("r === 127 && g === 227 && b === 255")).pixels).toBeGreaterThan(100);
    rmSync(join(root, "characters/armature.blend"));
    await page.getByText("There is no character armature.").waitFor();
  });

  test("says when the watch stops, and goes on when it is back", async () => {
    await watch.stop();
    await page.getByText("Clipwright has stopped").waitFor();
    watch = await startServing(root, ["preview", "--port", new URL(watch.url).port]);
    await page.getByText("Clipwright has stopped").waitFor({ state: "detached" });
  });

  test("an export works from a folder of any web server, with its findings", async () => {
    expect((await clipwright(root, ["preview", "--export", "nightly/site"])).exitCode).toBe(0);
    await page.goto(`${game.origin}/nightly/site/#character=brawler&state=Jab&frame=4`);
    await onScreen(page, { drawn: "brawler Jab 4" });
    expect((await look()).pixels).toBeGreaterThan(5000);
    expect(await textOf(".finding code")).toContain("contact");
  });
});
