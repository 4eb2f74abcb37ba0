import { expect, test } from "vitest";
import { identifiersOf } from "../../src/output/generated-code/csharp-names.js";
import { awkwardNames, SAME_SHORT_HASH } from "../support/awkward-names.js";

test("a plain name is its own identifier, and any other has its words and a hash", () => {
  const names = ["Jab", "jab_2", "class", "歩く", "Walk Cycle", "2nd", "?", "ToString", "States"];
  expect([...identifiersOf(names, ["States"]).values()]).toEqual([
    ...["Jab", "jab_2", "@class", "歩く", "Walk_Cycle_5c43110d"],
    ...["_2nd", "", "ToString", "States"].map((words) => expect.stringMatching(`^${words}_[0-9a-f]{8}$`)),
  ]);
});

test.each([1, 2, 3])("identifiers are distinct, and do not depend on the other names (seed %i)", (seed) => {
  const names = awkwardNames(seed, 1000);
  const together = [...identifiersOf(names, []).values()];
  expect(new Set(together).size).toBe(names.length);
  expect(names.map((name) => identifiersOf([name], []).get(name))).toEqual(together);
});

test("two names with the same words and short hash get the whole hash", () => {
  const [first, second] = SAME_SHORT_HASH.map((name) => identifiersOf([name], []).get(name));
  expect(first).toBe(second);
  const together = new Set(identifiersOf(SAME_SHORT_HASH, []).values());
  expect([...together]).toEqual(Array(2).fill(expect.stringMatching(/^_[0-9a-f]{64}$/)));
});
