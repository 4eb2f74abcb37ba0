/** The preview with awkward characters, on a phone, by keyboard, and while things come and go. */

import { readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { inBlender, removeFolder, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, onScreen, pixelsWhere } from "../support/browser.js";
import { clipwright, readPublished, run, writeFiles } from "../support/cli.js";
import { NO_BLENDER } from "../support/gltf-figure.js";
import { cutOff, faintTexts } from "../support/legibility.js";
import { bigHead, STRAY_KEY } from "../support/preview-faults.js";
import { usePreview } from "../support/preview-page.js";
import { type Serving, startServing } from "../support/serving.js";
import { eventually } from "../support/watching.js";

const HERO = `
spec: platform-fighter
clips: { ${Array.from({ length: 20 }, (_, at) => `Lost${at}: { loop: true }`).join(", ")} }
attacks: { Jab: { windows: [{ startup: 3 }, { active: 2 }, { recovery: 4 }, { a: 1 }, { b: 1 }, { c: 1 }, { d: 1 }, { e: 1 }, { f: 1 }] } }
`;
const WALKER = `
clips:
  StrafeLeft: { from: Hop }
  Sprint: { from: Fall }
masks: { upper: { bones: { spine: 1 } } }
controller:
  parameters: { side: float, ahead: float, speed: float, attack: trigger }
  layers:
    legs:
      states:
        Move:
          blend: freeformCartesian
          by: [side, ahead]
          motions:
            - { at: [0, 0], clip: Idle }
            - { at: [0, 3], clip: Sprint }
            - { at: [2, 0], clip: StrafeLeft }
            - { at: [-2, 0], clip: StrafeLeft, mirror: true }
    arms:
      mask: upper
      wholeBody: { by: speed, from: 0.6, to: 0 }
      states:
        Ready: { transitions: [{ to: Jab, when: attack, seconds: 0 }] }
        Jab: Jab
`;

describe.skipIf(!CHROMIUM)("the preview, in Chromium", () => {
  const root = temporaryFolder();
  let page: Page;
  let watch: Serving;

  const button = (name: string | RegExp) => page.getByRole("button", { name, exact: true });
  const textOf = (selector: string) => page.locator(selector).allInnerTexts();
  const choose = (id: string) => page.locator(".roster > button", { hasText: id }).click();
  const figure = () => pixelsWhere(page, "r - b > 40");

  async function open(character: string, state: string, frame: number): Promise<void> {
    await page.goto(`${watch.url}#character=${character}&state=${state}&frame=${frame}`);
    await onScreen(page, { drawn: `${character} ${state} ${frame}` });
  }

  const preview = usePreview(root);
  beforeAll(async () => {
    const glb = await bigHead();
    writeFiles(root, {
      "characters/broken.glb": "not a model",
      "characters/hero/hero.glb": glb,
      "characters/hero/character.yaml": HERO,
      "characters/walker/walker.glb": glb,
      "characters/walker/character.yaml": WALKER,
    });
    await inBlender(root, `${STRAY_KEY}save("characters/stray/stray.blend")`);
    ({ watch, page } = await preview.start({ width: 1100, height: 560 }));
    await watch.waitFor(/Watching for saves/);
  });
  // One test puts another server in the watch's place.
  afterAll(() => watch?.stop());

  test("the view holds all of the skin, and takes no notice of a bone that moves none", async () => {
    await open("hero", "Hop", 31);
    expect((await figure()).top).toBeGreaterThan(0.02);
    await open("hero", "Fall", 2);
    const { top, bottom } = await figure();
    expect(bottom - top).toBeGreaterThan(0.5);
  });

  test("like findings are folded, and the filters count states and keep the current one", async () => {
    const lost = page.locator(".findings .finding:visible", { hasText: "unknown-clip" });
    expect(await lost.count()).toBe(1);
    await page.getByText("19 more like this").click();
    expect(await lost.count()).toBe(20);
    await page.getByText("19 more like this").click();

    await button(/flagged$/).click();
    const flagged = await page.locator(".states .badge").count();
    expect(
      await button(/flagged$/)
        .locator("b")
        .innerText(),
    ).toBe(String(flagged));
    await button(/missing$/)
      .first()
      .click();
    expect(await textOf(".states > [aria-current=true] .name")).toEqual(["Fall"]);
    await page.getByPlaceholder("Search states").fill("dodge");
    await page.locator(".finding", { hasText: "hidden-clip" }).click();
    expect(await textOf(".states > [aria-current=true] .name")).toEqual(["Dead"]);
  });

  test("Space presses a button that the keyboard has reached, and plays after a click", async () => {
    await open("hero", "Jab", 2);
    await button("Skeleton").focus();
    await page.keyboard.press("Space");
    expect([await button("Skeleton").getAttribute("aria-pressed"), await button("Play").count()]).toEqual(["true", 1]);
    await button("Sockets").click();
    await page.keyboard.press("Space");
    expect([await button("Sockets").getAttribute("aria-pressed"), await button("Pause").count()]).toEqual(["true", 1]);
    for (const key of ["Shift+ArrowLeft", "s", "k"]) await page.keyboard.press(key);

    await page.evaluate(`document.querySelector("aside").appendChild(document.createElement("textarea")).focus()`);
    await page.keyboard.type("s k");
    expect(await page.evaluate("document.activeElement.value")).toBe("s k");
    await page.evaluate("document.activeElement.remove()");
  });

  test("all text has a contrast of 4.5 to 1, and the keys are listed", async () => {
    await page.getByText("Keys", { exact: true }).click();
    expect(await textOf("aside > details dt")).toEqual(expect.arrayContaining(["Esc", "Ctrl Z", "Ctrl Shift Z"]));
    expect(await faintTexts(page)).toEqual([]);
  });

  test("on a phone, nothing is cut off, and the link opens on the character", async () => {
    await page.setViewportSize({ width: 390, height: 700 });
    await open("hero", "Walk", 1);
    expect(await cutOff(page)).toEqual([]);
    await open("hero", "Hop", 31);
    const canvas = await page.locator("canvas").boundingBox();
    expect([canvas?.width, await page.evaluate("scrollY")]).toEqual([390, 0]);
    expect((await figure()).top).toBeGreaterThan(0.02);
    expect((await page.locator(".finding").first().boundingBox())?.width).toBeGreaterThan(300);
    await page.goto(`${watch.url}#character=walker&mode=controller&frame=1`);
    await onScreen(page, { drawn: "walker controller 1" });
    expect(await cutOff(page)).toEqual([]);
    await page.setViewportSize({ width: 1100, height: 560 });
  });

  test("the pad has the character's left on the left, and speed follows it", async () => {
    const field = (name: string) => page.getByLabel(`${name}, as a number`);
    const pad = page.locator(".pad");
    const { width = 0, height = 0 } = (await pad.boundingBox()) ?? {};
    await pad.click({ position: { x: 0.1 * width, y: 0.9 * height } });
    expect([await page.locator("figcaption").textContent(), await field("side").inputValue()]).toEqual([
      "StrafeLeft 100%",
      "2",
    ]);

    await pad.click({ position: { x: 0.5 * width, y: 0.1 * height } });
    await button("attack").click();
    await page.keyboard.press("ArrowRight");
    expect(await page.getByLabel("State of arms").inputValue()).toBe("Jab");
    expect([await field("speed").inputValue(), await textOf(".notice")]).toEqual(["3", []]);
    await field("speed").fill("0");
    await page.keyboard.press("Enter");
    expect(await textOf(".notice")).toEqual(["The layer arms has the whole body, because speed is 0."]);
    await button("Follow the pad").click();
    expect(await field("speed").inputValue()).toBe("3");
  });

  test("a finding on a control bone leads to its frame and the nearest joint, until it is mended", async () => {
    await open("stray", "Nod", 1);
    await page.locator(".finding", { hasText: "stray-key" }).click();
    await onScreen(page, { drawn: "stray Wave 60" });
    expect(await textOf(".marked-bone > span")).toEqual(["hand_ik, near hand"]);
    writeFiles(root, { "characters/stray/character.yaml": "checks: { stray-key: off }" });
    await page.locator(".marked-bone").waitFor({ state: "detached" });
  });

  test("the address follows a character that never built, and an absent one is soon forgotten", async () => {
    await choose("broken");
    await page.waitForURL(/#character=broken(&|$)/);
    expect(await page.title()).toBe("broken · Clipwright");
    await page.goto(`${watch.url}#character=nobody&state=Nothing&frame=1`);
    await page.getByText("There is no character nobody.").waitFor();
    await page.locator(".states > button", { hasText: /^Hop/ }).click();
    await page.waitForURL(/#character=hero&state=Hop/);
    expect(await textOf(".notice")).toEqual([]);
  });

  test("a character that is chosen while the watch is stopped appears when it is back", async () => {
    await watch.stop();
    await page.getByText("Clipwright has stopped").waitFor();
    await Promise.all([
      page.waitForEvent("requestfailed", (request) => request.url().includes("/out/")),
      choose("walker"),
    ]);
    watch = await startServing(root, ["preview", "--port", new URL(watch.url).port]);
    await onScreen(page, { drawn: "walker Hop 1" });
  });

  test("a download that fails is tried again, though the server has no news", async () => {
    await page.route(/hero\.glb/, (route) => route.abort(), { times: 1 });
    await Promise.all([page.waitForEvent("requestfailed"), choose("hero")]);
    await onScreen(page, { drawn: "hero Hop 1" });
    await eventually(async () => expect(await textOf(".notice")).toEqual([]));
  });
});

describe("at the command line", () => {
  const root = temporaryFolder();
  const build = (settings: Record<string, string>) => {
    for (const [id, text] of Object.entries(settings)) writeFiles(root, { [`characters/${id}/character.yaml`]: text });
    return run(root, ["build"], NO_BLENDER);
  };

  beforeAll(async () => {
    const glb = await bigHead();
    writeFiles(root, {
      "characters/hero/hero.glb": glb,
      "characters/walker/walker.glb": glb,
      "characters/broken.glb": "no",
    });
  });
  afterAll(() => removeFolder(root));

  test("a clip that its state hides is reported, and a deleted mirror image is traced to its setting", async () => {
    const first = await build({ hero: "spec: platform-fighter\nstates: { Fall: { clip: Hop } }", walker: WALKER });
    expect(first.findings("walker").filter(({ severity }) => severity === "error")).toEqual([]);
    expect(first.findings(undefined, "hidden-clip")).toMatchObject([
      { clip: "Dead", message: expect.stringContaining("shows nothing"), fix: expect.stringContaining("play: free") },
      { clip: "Fall", message: expect.stringContaining("plays Hop") },
    ]);

    const second = await build({
      hero: "spec: platform-fighter\nstates: { Dead: { play: free } }",
      walker: WALKER.replace(/.*mirror: true.*\n/, ""),
    });
    expect(second.findings(undefined, "hidden-clip")).toEqual([]);
    expect(readPublished(join(root, "out"), "hero").data.states.Dead.clip).toBe("Dead");
    const [gone] = second.findings("walker", "clip-disappeared");
    expect(gone.fix).toMatch(/character\.yaml.*"StrafeLeft" with mirror: true/);
    expect(gone.fix).not.toContain("blend1");
  });

  test("an export names the characters that failed or were not built, and shows the failures", async () => {
    await build({ walker: "no such setting: 1" });
    writeFiles(root, { "characters/new.glb": await bigHead() });
    const { exitCode, all } = await clipwright(root, ["preview", "--export", "site"], NO_BLENDER);
    expect(exitCode).toBe(0);
    expect(all).toMatch(/no such setting[\s\S]*failed {2}walker: the site shows its last good build/);
    expect(all).toMatch(/broken\.glb[\s\S]*failed {2}broken: the site shows only its findings/);
    expect(all).toContain("left out  new: not built");
    expect(JSON.parse(readFileSync(join(root, "site/status.json"), "utf8")).characters).toMatchObject({
      broken: { outcome: "failed", findings: [{ severity: "error" }] },
    });
  });
});
