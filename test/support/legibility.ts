/** Measures whether a page can be read. */

import type { Page } from "playwright-core";

const VISIBLE = `[...document.body.querySelectorAll("*")].filter((item) => item.checkVisibility({ visibilityProperty: true }))`;

/** The texts whose contrast with the colours behind them is under 4.5 to 1, by the formula of WCAG 2. */
export function faintTexts(page: Page): Promise<string[]> {
  return page.evaluate(`(() => {
    const context = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
    const luminanceWith = (colour) => {
      context.fillStyle = colour;
      context.fillRect(0, 0, 1, 1);
      const [r, g, b] = [...context.getImageData(0, 0, 1, 1).data].map((byte) => byte / 255)
        .map((share) => (share <= 0.04045 ? share / 12.92 : ((share + 0.055) / 1.055) ** 2.4));
      return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
    };
    const line = (item) => (item ? [...line(item.parentElement), item] : []);
    return ${VISIBLE}.flatMap((item) => {
      if (![...item.childNodes].some((node) => node instanceof Text && node.data.trim())) return [];
      const behind = line(item).map((each) => luminanceWith(getComputedStyle(each).backgroundColor)).at(-1);
      const text = luminanceWith(getComputedStyle(item).color);
      const contrast = Math.max(text / behind, behind / text);
      return contrast < 4.5 ? [item.textContent + ": " + contrast.toFixed(1)] : [];
    });
  })()`);
}

/** The controls that reach past the side of the screen, or of an element that hides what overflows it. */
export function cutOff(page: Page): Promise<string[]> {
  return page.evaluate(`${VISIBLE}.filter((item) => item.matches("button, select, input, summary")).filter((item) => {
    const { left, right } = item.getBoundingClientRect();
    for (let outer = item.parentElement; outer; outer = outer.parentElement) {
      const [room, { overflowX }] = [outer.getBoundingClientRect(), getComputedStyle(outer)];
      if ((overflowX !== "visible" || outer === document.body) && (left < room.left - 1 || right > room.right + 1)) return true;
    }
    return false;
  }).map((item) => item.ariaLabel ?? item.textContent)`);
}
