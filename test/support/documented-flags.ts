import type { CommandDefinition } from "./command-line.js";
import { codeSpans, type Section } from "./manual.js";

const flagsIn = (text: string): string[] => text.match(/(?<![\w-])--[a-z][a-z-]*/g) ?? [];

/** Its row names a command only to say that the command takes fewer choices. */
const FOR_MOST_COMMANDS = "--reporter";

/**
 * A command's flag counts as described in the command's own row, or in a row of the table of flags. A row there that
 * names commands is about those commands only.
 */
export function compareFlags(
  sections: Section[],
  commands: CommandDefinition[],
): { undocumented: string[]; unknown: string[] } {
  const tables = sections.filter(({ page }) => page === "commands").flatMap((section) => section.tables);
  const rowsOf = (title: string): string[][] => tables.flatMap(({ header, rows }) => (header[0] === title ? rows : []));
  const names = commands.map(({ name }) => name).filter(Boolean);
  const existing = commands.flatMap(({ name, flags }) =>
    name ? [name, ...flags.map((flag) => `${name} ${flag.name}`)] : [],
  );
  const described: string[] = [];

  for (const row of rowsOf("Command")) {
    const [name] = codeSpans(row[0])[0].split(" ");
    described.push(name, ...flagsIn(row.join(" ")).map((flag) => `${name} ${flag}`));
  }
  for (const [first, ...cells] of rowsOf("Flag")) {
    const named = codeSpans(cells.join(" ")).filter((span) => names.includes(span));
    for (const flag of flagsIn(first)) {
      const takers = names.filter((name) => existing.includes(`${name} ${flag}`));
      const meant = named.length > 0 && flag !== FOR_MOST_COMMANDS ? named : takers;
      described.push(...(meant.length > 0 ? meant.map((name) => `${name} ${flag}`) : [flag]));
    }
  }

  const typed = sections
    .flatMap(({ text, examples }) => [...codeSpans(text), ...examples.flatMap(({ code }) => code.split("\n"))])
    .flatMap((line) => {
      const [, name, rest] = new RegExp(`(?:^|\\bclipwright )(${names.join("|")}) ([^#&|;]*)`).exec(line) ?? [];
      return name ? flagsIn(rest).flatMap((flag) => (flag === "--help" ? [] : `${name} ${flag}`)) : [];
    });
  return {
    undocumented: existing.filter((item) => !described.includes(item)),
    unknown: [...described, ...typed].filter((item) => !existing.includes(item)),
  };
}
