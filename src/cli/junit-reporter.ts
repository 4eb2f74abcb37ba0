import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { placeText, plainText } from "../diagnostics/display.js";
import { compareText } from "../diagnostics/wording.js";
import type { Listener } from "../session/events.js";

interface Suite {
  findings: Diagnostic[];
  passed: boolean;
  ms: number;
}

// The suite for findings that belong to no character, such as a broken config.
const PROJECT = "(project)";

/**
 * Writes a test suite for each character and a test case for each finding. A case fails if its finding made the
 * character fail.
 */
export function junitReporter(): Listener {
  const suites = new Map<string, Suite>();
  const suiteOf = (name = PROJECT): Suite => {
    // No warning fails the project, even under --strict.
    const suite = suites.get(name) ?? { findings: [], passed: name === PROJECT, ms: 0 };
    suites.set(name, suite);
    return suite;
  };
  return (event) => {
    if (event.event === "diagnostic") suiteOf(event.character).findings.push(event);
    if (event.event === "built" || event.event === "failed" || event.event === "checked") {
      Object.assign(suiteOf(event.character), {
        ms: event.ms,
        passed: event.event === "checked" ? event.passed : event.event === "built",
      });
    }
    if (event.event === "verified") suiteOf(event.character).passed = true;
    if (event.event !== "finished") return;
    const body = [...suites].sort(([a], [b]) => compareText(a, b)).map(([name, suite]) => suiteXml(name, suite));
    process.stdout.write(
      `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites name="clipwright">\n${body.join("")}</testsuites>\n`,
    );
  };
}

function suiteXml(name: string, { findings, passed, ms }: Suite): string {
  // If a character failed without an error, its warnings failed it under --strict.
  const failing = passed || findings.some(({ severity }) => severity === "error") ? "error" : "warning";
  const failures = findings.filter(({ severity }) => severity === failing).length;
  const cases = findings.map((finding) => {
    const text = xml(`${finding.severity}: ${finding.message}\n${finding.fix}`);
    const body =
      finding.severity === failing
        ? `<failure type="${xml(finding.code)}" message="${xml(finding.message)}">${text}</failure>`
        : `<system-out>${text}</system-out>`;
    return `<testcase classname="${xml(name)}" name="${xml(`${finding.code}: ${placeText(finding)}`)}">${body}</testcase>`;
  });
  if (failures === 0) cases.push(`<testcase classname="${xml(name)}" name="passes"/>`);
  const attributes = `name="${xml(name)}" tests="${cases.length}" failures="${failures}" time="${ms / 1000}"`;
  return `  <testsuite ${attributes}>\n${cases.map((item) => `    ${item}\n`).join("")}  </testsuite>\n`;
}

function xml(text: string): string {
  return plainText(text).replace(/[<>&"#\n]/g, (character) => `&#${character.charCodeAt(0)};`);
}
