import { stripVTControlCharacters } from "node:util";
import { expect, test } from "vitest";
import { diagnosticText } from "../../src/cli/text.js";
import { warning } from "../../src/diagnostics/diagnostic.js";

const finding = warning("drift", "hand.L is 41 mm from where it is in LedgeStand.", "Copy those keys.", {
  character: "hero",
  clip: "Roll",
  frame: 9,
  blenderFrame: 8,
});
const lines = (columns: number) => stripVTControlCharacters(diagnosticText(finding, columns)).split("\n");

test("on a narrow terminal, a finding wraps between words", () => {
  expect(lines(40)).toEqual([
    "warning  hero / Roll, frame 9 (Blender frame 8)  drift",
    "  hand.L is 41 mm from where it is in",
    "  LedgeStand.",
    "  Copy those keys.",
  ]);
});

test("a name from a file cannot steer the terminal", () => {
  expect(diagnosticText({ ...finding, clip: "\u001b[2JRoll" })).toContain("\uFFFD[2JRoll");
});
