import { cpSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Page } from "playwright-core";
import { beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { REPO, temporaryFolder } from "../support/blender.js";
import { CHROMIUM, onScreen } from "../support/browser.js";
import { sha256, writeFiles } from "../support/cli.js";
import { usePreview } from "../support/preview-page.js";
import { type Serving, startServing } from "../support/serving.js";

const SETTINGS = "characters/brawler/character.yaml";
const CONTROLLER = `
clips:
  Roll: { from: LedgeRoll, rootMotion: { from: hips, z: extract } }
  Front: { from: FlinchHeavy, additive: { clip: Idle, frame: 1 } }
  Left: { from: Crouch, additive: { clip: Idle, frame: 1 } }
  Still: { from: Idle, additive: first }
sockets: { crown: head }
masks: { upper: upperBody }
controller:
  parameters: { x: float, z: float, guard: { type: float, default: 1 }, stance: int, rolls: bool, attack: trigger }
  layers:
    base:
      states:
        Move:
          blend: freeformCartesian
          by: [x, z]
          motions: [{ at: [0, 0], clip: Idle }, { at: [0, 4], clip: Run }, { at: [2, 0], clip: Walk }]
          transitions: [{ to: Roll, when: [rolls, stance == 2] }]
        Roll: Roll
    arms:
      mask: upper
      weight: guard
      states:
        Rest: { transitions: [{ to: Jab, when: attack }] }
        Jab: { clip: Jab, transitions: [{ to: Rest }] }
  hits: { front: Front, back: Still, left: Left, right: Still }
`;

const root = temporaryFolder();
const settings = readFileSync(join(REPO, SETTINGS), "utf8") + CONTROLLER;
let page: Page;
let watch: Serving;

const button = (name: string) => page.getByRole("button", { name, exact: true });
const field = (label: string) => page.getByLabel(label, { exact: true });
const weights = () => page.locator(".layers .weight").allInnerTexts();

/** In one go, so that only the last frame is drawn. */
async function step(frames: number, to: number): Promise<void> {
  const press = `document.dispatchEvent(new KeyboardEvent("keydown", { key: "Arrow${frames > 0 ? "Right" : "Left"}" }))`;
  await page.evaluate(`for (let k = 0; k < ${Math.abs(frames)}; k++) ${press}`);
  await onScreen(page, { drawn: `brawler controller ${to}` });
}

async function clickIn(selector: string, across: number, down: number): Promise<void> {
  await page.locator(selector).scrollIntoViewIfNeeded();
  const { x, y, width, height } = (await page.locator(selector).boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  await page.mouse.click(x + across * width, y + down * height);
}

/** The view, or the floor in its bottom left corner. */
async function picture(part: "all" | "floor" = "all"): Promise<string> {
  await page.evaluate("new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)))");
  const { x, y, width, height } = (await page.locator("canvas").boundingBox()) ?? { x: 0, y: 0, width: 0, height: 0 };
  const clip =
    part === "all"
      ? { x, y: y + 50, width, height: height - 51 }
      : { x: x + 1, y: y + height - 121, width: 90, height: 120 };
  return sha256(await page.screenshot({ clip }));
}

describe.skipIf(!CHROMIUM)("the preview's Controller mode, in Chromium", () => {
  const preview = usePreview(root);
  beforeAll(async () => {
    cpSync(join(REPO, "characters/brawler"), join(root, "characters/brawler"), { recursive: true });
    writeFiles(root, { [SETTINGS]: settings, "pipeline.config.ts": `export default { spec: "platform-fighter" };` });
    ({ watch, page } = await preview.start({ width: 1100, height: 600 }));
    await page.goto(`${watch.url}#character=brawler&mode=controller`);
    await page.waitForSelector('canvas[data-drawn^="brawler controller"]:not([data-drawn$=" 1"])');
    await page.keyboard.press(" ");
  });
  beforeEach(async () => {
    await button("Reset").click();
    await onScreen(page, { drawn: "brawler controller 1" });
  });

  test("a trigger plays an attack, which can be gone back through and changed", async () => {
    await button("attack").click();
    await step(4, 5);
    const punch = await picture();
    expect(await page.locator("output").innerText()).toContain("5 active");
    await step(30, 35);
    expect(await page.locator(".history .state").allInnerTexts()).toEqual(["Move", "Jab", "Rest"]);
    await step(-30, 5);
    expect([await field("State of arms").inputValue(), await picture()]).toEqual(["Jab", punch]);

    await field("guard").fill("0.5");
    await field("Factor of arms").fill("0.5");
    expect(await weights()).toEqual(["1.00", "0.25", "0.00"]);
    expect(await picture()).not.toBe(punch);
    expect(await page.locator(".history .state").allInnerTexts()).toEqual(["Move", "Jab"]);
  });

  test("the pad sets a pair, and snaps to a motion", async () => {
    const pair = () => Promise.all(["x", "z"].map((name) => field(`${name}, as a number`).inputValue()));
    await clickIn(".pad", 0.11, 0.11);
    expect([await pair(), await page.locator("figcaption").textContent()]).toEqual([["0", "4"], "Run 100%"]);
    await clickIn(".pad", 0.5, 0.98);
    const [x, z] = (await pair()).map(Number);
    expect([x, z]).toEqual([expect.closeTo(1, 1), 0]);
  });

  test("root motion moves the floor, unless the character is held in place", async () => {
    const before = await picture("floor");
    await button("stance 2").click();
    await button("rolls").click();
    await step(40, 41);
    expect(await field("State of base").inputValue()).toBe("Roll");
    expect(await picture("floor")).not.toBe(before);
    await page.keyboard.press("i");
    expect(await picture("floor")).toBe(before);
  });

  test("the dial hits from its angle, at the tier's strength", async () => {
    await button("hard").click();
    await clickIn(".dial svg", 0.25, 0.25);
    expect(await page.locator(".hits h2").innerText()).toBe("Hit from 45°");
    await step(5, 6);
    expect(Number((await weights())[2])).toBeGreaterThan(1);
    await step(60, 66);
    expect((await weights())[2]).toBe("0.00");
  });

  test("a hit from the left plays the left clip, which crouches, and one from the right does not", async () => {
    const headAfter = async (side: string): Promise<number> => {
      await button("Reset").click();
      await button(side).click();
      await step(5, 6);
      return (await page.locator(".socket span", { hasText: "crown" }).boundingBox())?.y ?? Number.NaN;
    };
    await button("Sockets").click();
    expect(await headAfter("left")).toBeGreaterThan((await headAfter("right")) + 10);
  });

  test("a save keeps the parameters, the factors and the states, though their places change", async () => {
    await field("guard, as a number").fill("0.8");
    await page.keyboard.press("Enter");
    await field("Factor of arms").fill("0.5");
    await field("State of arms").selectOption("Jab");
    writeFiles(root, { [SETTINGS]: settings.replace("{ x: float,", "{ added: { type: int, default: 9 }, x: float,") });
    expect(await field("added").inputValue()).toBe("9");
    expect(await field("guard").inputValue()).toBe("0.8");
    expect([await field("State of arms").inputValue(), await weights()]).toEqual(["Jab", ["1.00", "0.40", "0.00"]]);
  });

  test("the address follows the mode", async () => {
    await button("States").click();
    await onScreen(page, { drawn: "brawler Idle 1" });
    await page.waitForURL(/#character=brawler&state=Idle&frame=1$/);
    await page.keyboard.press("m");
    await page.waitForURL(/#character=brawler&mode=controller$/);
    expect(await page.title()).toBe("Controller · brawler · Clipwright");
  });

  test("with no record of the build, its findings are said to be unknown", async () => {
    const preview = await startServing(root, ["preview", "--cache-dir", "elsewhere"]);
    onTestFinished(async () => void (await preview.stop()));
    await page.goto(`${preview.url}#frame=1`);
    await page.waitForSelector(".roster button");
    expect(await page.locator(".findings p").innerText()).toMatch(/^Unknown/);
  });
});
