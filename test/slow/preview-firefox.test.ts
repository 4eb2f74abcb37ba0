import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { clipwright, writeFiles } from "../support/cli.js";
import { FIREFOX, seenInFirefox } from "../support/firefox.js";
import { NO_BLENDER } from "../support/gltf-figure.js";
import { bigHead } from "../support/preview-faults.js";

const PLAY = `
  const errors = [];
  frame.addEventListener("error", ({ message }) => errors.push(message));
  const find = (selector) => frame.document.querySelector(selector);
  const press = (key, shiftKey) => frame.document.dispatchEvent(new frame.KeyboardEvent("keydown", { key, shiftKey }));
  // The canvas can be read only straight after it is drawn, which is when the page says what it has drawn.
  const topOfRed = (wanted) => new Promise((resolve, reject) => new MutationObserver((_, observer) => {
    if (/WebGL/.test(find(".notice")?.textContent)) reject(find(".notice").textContent);
    const canvas = find("canvas");
    if (!wanted.test(canvas?.dataset.drawn)) return;
    observer.disconnect();
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    context.drawImage(canvas, 0, 0);
    const { data } = context.getImageData(0, 0, canvas.width, canvas.height);
    resolve(data.findIndex((red, at) => at % 4 === 0 && red - data[at + 2] > 60) / data.length);
  }).observe(frame.document, { subtree: true, attributes: true, childList: true }));

  frame.location.hash = "character=hero&state=Hop&frame=2";
  const standing = await topOfRed(/^hero Hop 2$/);
  press(" ");
  await topOfRed(/^hero Hop ([3-9]|\\d\\d)$/);
  press("ArrowRight", true);
  const hopped = await topOfRed(/^hero Hop 16$/);
  return { standing, hopped, errors };
`;

test.skipIf(!FIREFOX)("Firefox loads a compressed character, draws it and plays it", async () => {
  const root = temporaryFolder();
  onTestFinished(() => removeFolder(root));
  writeFiles(root, {
    "characters/hero.glb": await bigHead(),
    "pipeline.config.ts": `export default { profile: "compact" };`,
  });
  for (const command of [["build"], ["preview", "--export", "site"]])
    expect((await clipwright(root, command, NO_BLENDER)).exitCode).toBe(0);

  const seen = await seenInFirefox<{ standing: number; hopped: number }>(
    join(root, "site"),
    "index.html#frame=1",
    PLAY,
  );
  expect(seen).toMatchObject({ errors: [] });
  expect(seen.hopped).toBeGreaterThan(0);
  expect(seen.standing - seen.hopped).toBeGreaterThan(0.15);
});
