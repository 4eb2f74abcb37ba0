/** Compares the settings that the manual describes with those that exist, each by its whole path. */

import { parseDocument } from "yaml";
import { codeSpans, type Section, wordsInCode } from "./manual.js";

const STATE_BOXES = ["states", "attacks"].flatMap((section) => [
  `character.${section}.hitboxes`,
  `character.${section}.hurtboxes`,
]);

/**
 * The tables that list the keys of a parent: the page, the heading, the first cell of the table's header, and then the
 * parents. A table whose header names its parent in code, as in "Key of `hits`", needs no entry.
 */
const TABLES: [page: string, heading: string, header: string, ...parents: string[]][] = [
  ["settings", "For the project", "Key", "config"],
  ["settings", "For the project or a character", "Key", "config", "character"],
  ["settings", "For a character", "Key", "character"],
  ["settings", "Clips", "Key of a clip", "character.clips"],
  [
    "settings",
    "States and attacks",
    "Key of a state or attack",
    "character.states",
    "character.attacks",
    "config.spec.states",
  ],
  ["combat", "Boxes", "Key of a box", "character.hurtboxes", ...STATE_BOXES],
  ["combat", "Boxes", "Key of a state's box", ...STATE_BOXES],
  [
    "combat",
    "Cancels",
    "Key of a cancel",
    "character.states.cancels",
    "character.attacks.cancels",
    "config.spec.states.cancels",
  ],
  ["shared-cache", "The shared cache", "Setting", "config.sharedCache"],
  ["specs", "Fields", "Field of a spec", "config.spec"],
  ["specs", "Fields", "Field of a state", "config.spec.states"],
  ["controllers", "Parameters", "Key", "character.controller.parameters"],
  ["controllers", "Layers", "Key", "character.controller.layers"],
  ["controllers", "States and motions", "Key", "character.controller.layers.states"],
  ["controllers", "Transitions", "Key", "character.controller.layers.states.transitions"],
  ["body", "Reach", "Key", "character.controller.reaches"],
  ["body", "Connection points", "Key", "character.controller.connections"],
];

/** The sections that give the keys of a parent in their sentences, or in a column other than the first. */
const SECTIONS: [page: string, heading: RegExp, parent: string][] = [
  ["checks", /^(Time|Continuity|Space)$/, "config.spec.states.rules"],
  ["format", /^States$/, "config.spec.states.lasts"],
  ["platform-fighter", /^Values$/, "character.values"],
  ["controllers", /^Combos$/, "character.controller.layers.combos"],
  ["controllers", /^Variants$/, "character.controller.layers.states.tiers"],
  ["controllers", /^Parameters$/, "character.controller.layers.weight"],
];

/** Parts that take the same keys as another part, which the manual describes once. */
const SAME_KEYS: [RegExp, string][] = [
  [/^config\.controllers\./, "character.controller."],
  [/^config\.specs\./, "config.spec."],
  [/\.states\.when\./, ".states."],
  [/^(character\.(states|attacks))\.events\./, "character.clips.events."],
  [/\.conditionalWindows\./, ".windows."],
  [/\.rules\.to\./, ".rules.from."],
  [/\.layers\.any\./, ".layers.states.transitions."],
  [/\.combos\.(?=(seconds|share|inertial|keepPhase|interruptedBy)$)/, ".states.transitions."],
  [/\.states(\.motions|\.tiers)*\.motions\.at$/, ".states.motions.at"],
  [/\.states(\.motions|\.tiers)+\.(?!at$)/, ".states."],
  [/\.(wholeBody|states\.postures)\./, ".weight."],
];

const CI_WORKFLOW = /^(jobs|steps|services|on|stages):/m;

const lastOf = (path: string): string => path.slice(path.lastIndexOf(".") + 1);
const parentOf = (path: string): string => path.slice(0, path.lastIndexOf("."));
const isMap = (value: unknown): value is Record<string, unknown> => typeof value === "object" && value !== null;

/**
 * `keys` are as in `character.clips.*.loop`. A setting counts as described by a row in its parent's table, by a mention in
 * its parent's row or section, by a dotted name, or by an example that nests it in its parent.
 */
export function compareSettings(sections: Section[], keys: string[]): { undocumented: string[]; unknown: string[] } {
  const withoutNames = (path: string): string => path.replaceAll(".*", "");
  const settings = new Set(keys.map(withoutNames));
  const described = new Set<string>();
  const unknown: string[] = [];
  const keysNamed = (name: string): string[] => keys.filter((key) => withoutNames(key).endsWith(`.${name}`));
  const hasKeys = (path: string): boolean => keys.some((key) => key.startsWith(`${path}.`));

  /** Notes the settings that a value nests under a key, and returns those that do not exist. */
  function visit(value: unknown, path: string, found: string[]): string[] {
    if (!isMap(value) || !hasKeys(path)) return [];
    if (Array.isArray(value))
      return value.flatMap((item) => visit(item, hasKeys(`${path}.*`) ? `${path}.*` : path, found));
    return Object.entries(value).flatMap(([key, inner]) => {
      if (keys.includes(`${path}.${key}`)) {
        found.push(withoutNames(`${path}.${key}`));
        return visit(inner, `${path}.${key}`, found);
      }
      if (hasKeys(`${path}.*`)) return visit(inner, `${path}.*`, found);
      // A window's own name is a key beside its options.
      return /windows\.\*$/i.test(path) ? [] : [`${path}.${key}`];
    });
  }

  /** An example may be a fragment, so it is tried under each of the parents. It must fit one. */
  function readExample(code: string, parents: string[], page?: string): void {
    const document = parseDocument(code);
    if (document.errors.length > 0) return;
    const tries = parents.map((parent) => {
      const found: string[] = [];
      return { found, wrong: visit(document.toJS(), parent, found) };
    });
    const fitting = tries.filter(({ wrong }) => wrong.length === 0);
    for (const path of fitting.flatMap(({ found }) => found)) described.add(path);
    const [nearest] = tries.sort((a, b) => b.found.length - a.found.length);
    if (page && nearest && fitting.length === 0) unknown.push(...nearest.wrong.map((path) => `${page}: ${path}`));
  }

  /** A text about a setting describes the keys that it names, and their keys in turn. */
  function readMentions(text: string, parent: string): void {
    for (const path of new Set(wordsInCode(text).map((word) => `${parent}.${word}`))) {
      if (!settings.has(path)) continue;
      described.add(path);
      readMentions(text, path);
    }
  }

  function readRow(page: string, [first, ...cells]: string[], parents: string[]): void {
    const paths = codeSpans(first).flatMap((name) => {
      const existing = parents.map((parent) => `${parent}.${name}`).filter((path) => settings.has(path));
      if (existing.length === 0) unknown.push(`${page}: ${parents[0]}.${name}`);
      return existing;
    });
    for (const path of paths) {
      described.add(path);
      readMentions(cells.join(" "), path);
    }
    const holders = keys.filter((key) => paths.includes(withoutNames(key)) && hasKeys(key));
    for (const list of codeSpans(cells.join(" ")).filter((span) => /^\{[\w, ]+\}$/.test(span))) {
      const strangers = (list.match(/\w+/g) ?? []).filter(
        (word) => !keysNamed(word).some((key) => holders.some((holder) => key.startsWith(`${holder}.`))),
      );
      if (holders.length > 0) unknown.push(...strangers.map((word) => `${page}: ${paths[0]}.${word}`));
    }
  }

  /** Where a YAML example's top key may belong. One with a capital, such as `Walk`, is a name that the user chose. */
  function parentsOfFragment(key: string): string[] {
    if (/^[A-Z]/.test(key)) return ["character.clips", "character.states", "character.controller.layers.*.states"];
    const parents = keysNamed(key).map(parentOf);
    const files = parents.filter((parent) => !parent.includes("."));
    return files.length > 0 ? files : parents.length > 0 ? parents : ["character"];
  }

  for (const { page, heading, text, tables, examples } of sections) {
    for (const { header, rows } of tables) {
      const listed = TABLES.find((entry) => entry[0] === page && entry[1] === heading && entry[2] === header[0]);
      const named = codeSpans(header[0]).flatMap(keysNamed).filter(hasKeys).map(withoutNames);
      // A header that is only a name, such as `blend`, may head a table of that setting's choices.
      const isOfKeys =
        /^Keys? /.test(header[0]) ||
        rows.some(([first]) => named.some((parent) => settings.has(`${parent}.${codeSpans(first)[0]}`)));
      const parents = listed?.slice(3) ?? (isOfKeys && page !== "format" ? named : []);
      for (const parent of listed ? [] : parents) described.add(parent);
      if (parents.length > 0) for (const row of rows) readRow(page, row, parents);
    }
    for (const [, , parent] of SECTIONS.filter((entry) => entry[0] === page && entry[1].test(heading)))
      readMentions(text, parent);

    for (const span of codeSpans(text)) {
      if (/^\w+(\.\w+)+$/.test(span)) {
        for (const key of keysNamed(span)) described.add(withoutNames(key));
        const isSetting = /^(export|names|limits|preview|sharedCache)\.(?!(md|json|html|js|ts|png)$)/.test(span);
        if (isSetting && !span.startsWith("export.exporter.") && keysNamed(span).length === 0)
          unknown.push(`${page}: ${span}`);
      }
      const key = /^(\w+): /.exec(span)?.[1];
      if (key && page !== "format") readExample(span, keysNamed(key).map(parentOf));
    }
    for (const { language, code } of examples) {
      if (language === "yaml" && !CI_WORKFLOW.test(code)) {
        for (const entry of code.split(/^(?=\w)/m)) {
          const key = /^\w+/.exec(entry)?.[0];
          if (key) readExample(entry, parentsOfFragment(key), page);
        }
      }
      for (const [, call, body] of code.matchAll(/define(Check|Pass)\(\{(.*?)^\}\);/gms)) {
        const fields = (body.match(/(?<=^ {2}\*?)\w+/gm) ?? []).join(", ");
        readExample(`{ ${fields} }`, [call === "Pass" ? "config.passes.*" : "config.customChecks.*"], page);
      }
      for (const [, call, argument] of code.matchAll(/define(Config|Spec)\((\{.*?\})\);/gs))
        readExample(
          argument.replace(/\bextends: \w+,|\/\/ .*/g, "").replaceAll("\n", " "),
          [call === "Spec" ? "config.spec" : "config"],
          page,
        );
    }
  }

  const canonical = (path: string): string => SAME_KEYS.reduce((text, [from, to]) => text.replace(from, to), path);
  const covered = new Set([...described].map(canonical));
  const undocumented = [...new Set([...settings].map(canonical))].filter(
    (path) => !covered.has(path) && lastOf(path) !== "$schema",
  );
  return { undocumented, unknown };
}
