import * as z from "zod";
import { list, quoted, suggest, suggester } from "../diagnostics/wording.js";
import type { SettingsIssue } from "../spec/state-table.js";

type Issue = z.core.$ZodIssue;

const TYPE_WORDS: Record<string, string> = {
  string: "text",
  number: "a number",
  int: "a whole number",
  boolean: "true or false",
  array: "a list",
  tuple: "a list",
  object: "a set of keys and values",
  record: "a set of keys and values",
};

export function validate<Schema extends z.ZodType>(
  schema: Schema,
  input: unknown,
  at: PropertyKey[] = [],
): { value?: z.output<Schema>; issues: SettingsIssue[] } {
  const result = schema.safeParse(input, { reportInput: true });
  if (result.success) return { value: result.data, issues: [] };
  return { issues: result.error.issues.flatMap((issue) => explain(issue, [], schema, at)) };
}

function pathText(path: readonly PropertyKey[]): string {
  const steps = path.map((step) => (typeof step === "number" ? `[${step}]` : `.${String(step)}`));
  return steps.join("").replace(/^\./, "") || "The file";
}

/** Words a zod issue for someone who is not a programmer. */
function explain(issue: Issue, within: PropertyKey[], root: z.ZodType, at: PropertyKey[]): SettingsIssue[] {
  const inner = [...within, ...issue.path];
  const path = [...at, ...inner];
  const problem = (what: string, fix = "Correct the value."): SettingsIssue[] => [
    { path, message: `${pathText(path)} ${what}.`, fix },
  ];
  const found = issue.input === undefined ? "is missing" : `is ${show(issue.input)}`;

  switch (issue.code) {
    case "unrecognized_keys": {
      const suggestKey = suggester(keysAt(root, inner));
      return issue.keys.map((key) => ({
        path: [...path, key],
        message: `"${key}" is not a setting${path.length > 0 ? ` of ${pathText(path)}` : ""}.`,
        fix: suggestKey(key),
      }));
    }
    case "invalid_union": {
      // The user meant the branch of the union that accepts the value's type.
      const meant = issue.errors.filter((branch) => !branch.some((item) => item.path.length === 0 && isMismatch(item)));
      if (meant.length > 0) return meant[0].flatMap((item) => explain(item, inner, root, at));
      const wanted = issue.errors.flat().flatMap(expectations);
      if (wanted.length === 0) return problem(`${found}, which is not allowed here`);
      return problem(
        `${found}, but must be ${list(new Set(wanted), 10, "or")}`,
        fixFor(issue.input, issue.errors.flat()),
      );
    }
    case "invalid_type":
    case "invalid_value":
      return problem(`${found}, but must be ${list(expectations(issue), 10, "or")}`, fixFor(issue.input, [issue]));
    case "too_small":
      if (issue.origin !== "number") return problem(issue.minimum === 1 ? "is empty" : `needs ${issue.minimum} items`);
      return problem(`${found}, but must be ${issue.inclusive ? "at least" : "more than"} ${issue.minimum}`);
    case "too_big":
      if (issue.origin === "array") return problem(`takes ${issue.maximum} items`);
      return problem(`${found}, but must be ${issue.inclusive ? "at most" : "less than"} ${issue.maximum}`);
    case "invalid_key":
      return problem(`cannot be a name: ${issue.issues[0].message}`, "Rename it.");
    default:
      return problem(`is not right: ${issue.message}`, "Correct or remove it.");
  }
}

function isMismatch(issue: Issue): boolean {
  return issue.code === "invalid_type" || issue.code === "invalid_value";
}

function expectations(issue: Issue): string[] {
  if (issue.code === "invalid_type") return [TYPE_WORDS[issue.expected] ?? issue.expected];
  return issue.code === "invalid_value" ? quoted(issue.values.map(String)) : [];
}

function fixFor(input: unknown, issues: readonly Issue[]): string {
  if (input === null) return "Give it a value, or delete the line.";
  if (input === undefined) return "Add it.";
  const wants = (type: string): boolean =>
    issues.some((issue) => issue.code === "invalid_type" && issue.expected === type);
  if (typeof input === "string") {
    if (wants("number") && /^-?\d+(\.\d+)?$/.test(input)) return "Take the quotes off.";
    if (wants("number") && /^-?\d/.test(input)) return "Write the number alone, with a point for decimals.";
    if (wants("boolean") && /^(y|yes|on|true)$/i.test(input)) return "Write it as true.";
    if (wants("boolean") && /^(n|no|off|false)$/i.test(input)) return "Write it as false.";
    if (wants("array")) return `Put it in square brackets: ["${input}"].`;
  }
  if (["number", "boolean"].includes(typeof input) && wants("string")) return "Put quotes around it.";
  const choices = issues.flatMap((issue) => (issue.code === "invalid_value" ? issue.values.map(String) : []));
  return typeof input === "string" && choices.length > 0 ? suggest(input, choices) : "Correct the value.";
}

function show(value: unknown): string {
  if (value === null) return "empty";
  if (Array.isArray(value)) return "a list";
  if (typeof value === "object") return TYPE_WORDS.object;
  return typeof value === "string"
    ? `"${value.slice(0, 60)}"`
    : typeof value === "function"
      ? "a function"
      : String(value);
}

function keysAt(schema: z.core.$ZodType, path: readonly PropertyKey[]): string[] {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodNullable) return keysAt(schema.unwrap(), path);
  if (schema instanceof z.ZodLazy) return keysAt(schema.unwrap(), path);
  if (schema instanceof z.ZodUnion) return schema.options.flatMap((option) => keysAt(option, path));
  if (path.length === 0)
    return schema instanceof z.ZodObject ? Object.keys(schema.shape).filter((key) => key !== "$schema") : [];
  const [step, ...rest] = path;
  if (schema instanceof z.ZodArray) return keysAt(schema.element, rest);
  if (schema instanceof z.ZodRecord) return keysAt(schema.valueType, rest);
  return schema instanceof z.ZodObject && step in schema.shape ? keysAt(schema.shape[String(step)], rest) : [];
}
