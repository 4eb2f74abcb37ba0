import { stripVTControlCharacters } from "node:util";
import { afterEach, describe, expect, test, vi } from "vitest";
import type { BuildEvent, Listener } from "../../src/build/events.js";
import { githubReporter } from "../../src/cli/github-reporter.js";
import { junitReporter } from "../../src/cli/junit-reporter.js";
import { buildReporter, jsonReporter } from "../../src/cli/reporters.js";
import type { Screen } from "../../src/cli/screen.js";
import { watchReporter } from "../../src/cli/watch-reporter.js";
import { awkwardNames } from "../support/awkward-names.js";

afterEach(() => vi.restoreAllMocks());

const NAMES = [
  ...["a\n::error::boom", "a\r::error::boom", "::error::boom", " ::error::boom", "##[error]boom", "##vso[task.x]"],
  ...["x\uffff", "x\ufffe", "\u001b[2J", "\u009b2J", "\u202egnp", "]]>", "100%0A"],
  ...awkwardNames(15, 200),
];
const screen = { print: (text: string) => process.stdout.write(`${text}\n`), progress() {} } as unknown as Screen;

function eventsAbout(name: string): BuildEvent[] {
  const place = { character: name, clip: name, file: name };
  return [
    { event: "diagnostic", severity: "warning", code: "drift", message: name, fix: name, ...place },
    { event: "failed", character: name, stale: false, ms: 1 },
    { event: "removed", character: name },
    { event: "finished", status: 1, ms: 1, blenderJobs: 0 },
  ];
}

function printed(reporter: Listener, name: string): string {
  let text = "";
  vi.spyOn(process.stdout, "write").mockImplementation((chunk) => {
    text += chunk;
    return true;
  });
  for (const event of eventsAbout(name)) reporter(event);
  return text;
}

describe.each<[string, () => Listener, string[]]>([
  ["text", () => buildReporter(screen), []],
  ["watch", () => watchReporter(screen), []],
  ["github", () => githubReporter(".", buildReporter(screen)), ["::warning"]],
  ["junit", junitReporter, []],
  ["json", () => jsonReporter, []],
])("in the %s reporter", (_, make, commands) => {
  test("no name starts a workflow command or steers the terminal", () => {
    for (const name of NAMES) {
      // biome-ignore lint/suspicious/noControlCharactersInRegex: These are the reporter's own colours.
      const text = printed(make(), name).replace(/\u001b\[\d+m/g, "");
      expect(text.match(/^\s*::\w*|##(vso)?\[/gm) ?? [], JSON.stringify(name)).toEqual(commands);
      expect(text.replaceAll("\n", ""), JSON.stringify(name)).not.toMatch(/[\p{Cc}\u2028\u2029\u202e]/u);
    }
  });
});

test("JUnit XML holds only what XML 1.0 allows, and no markup from a name", () => {
  const tags = (xml: string) => xml.match(/[<>"]/g);
  for (const name of NAMES) {
    const xml = printed(junitReporter(), name);
    expect(xml).toMatch(/^[\n\x20-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]*$/u);
    expect(xml).not.toMatch(/&(?!#\d+;)/);
    expect(tags(xml)).toEqual(tags(printed(junitReporter(), "hero")));
  }
});

test("the JSON reporter keeps every name as it is", () => {
  for (const name of NAMES) {
    const lines = printed(jsonReporter, name).trimEnd().split("\n");
    expect(lines.map((line) => JSON.parse(line))).toEqual(eventsAbout(name));
  }
});

test("a line break in a name is shown as a mark", () => {
  expect(stripVTControlCharacters(printed(buildReporter(screen), "a\nb"))).toContain("failed  a\uFFFDb\n");
});

test.each([
  [{ character: "hero", clip: "Jab", frame: 3, blenderFrame: 2 }, "drift: hero / Jab, frame 3 (Blender frame 2)"],
  [{ character: "hero", clip: "100%", file: "moves.blend" }, "drift: hero / 100%25, in moves.blend"],
  [{ character: "hero", file: "shared.yaml", line: 4 }, "drift: hero, shared.yaml:4"],
  [{ character: "hero" }, "drift: hero"],
  [{}, "drift"],
])("the message of an annotation, which is all that GitHub logs, names the place %j", (place, heading) => {
  const write = vi.spyOn(process.stdout, "write").mockReturnValue(true);
  const report = githubReporter(".", () => {});
  report({ event: "diagnostic", severity: "warning", code: "drift", message: "It drifts.", fix: "Pin it.", ...place });
  expect(String(write.mock.calls[0][0]).split("::")[2]).toBe(`${heading}%0AIt drifts.%0APin it.\n`);
});
