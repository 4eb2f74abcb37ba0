import { expect, test } from "vitest";
import { takesColor } from "../../src/cli/colors.js";

test.each([
  [true, {}, true],
  [true, { NO_COLOR: "1" }, false],
  [true, { NO_COLOR: "" }, true],
  [true, { TERM: "dumb" }, false],
  [true, { FORCE_COLOR: "0" }, false],
  [undefined, {}, false],
  [undefined, { CI: "true" }, false],
  [undefined, { FORCE_COLOR: "1" }, true],
])("a stream whose isTTY is %s, with %j, takes colour: %s", (isTTY, env, expected) => {
  expect(takesColor({ isTTY }, env)).toBe(expected);
});
