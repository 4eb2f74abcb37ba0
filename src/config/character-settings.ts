import * as z from "zod";
import type { Levels } from "../checks/levels.js";
import type { Body } from "../clip/body-parts.js";
import { type Diagnostic, error, type FindingLocation, warning } from "../diagnostics/diagnostic.js";
import { ClipwrightError, failure } from "../diagnostics/failure.js";
import { count, numberText, suggester } from "../diagnostics/wording.js";
import type { CharacterValue, EventData } from "../format/character-data.js";
import { groupBy } from "../math/group-by.js";
import type { Spec } from "../spec/schema.js";
import { makeStateTable, type SettingsIssue, type StateTable } from "../spec/state-table.js";
import { type Budgets, mergeBudgets } from "./budget-settings.js";
import {
  type CharacterFile,
  type ClipSettings,
  characterSchema,
  type SourceSettings,
  VALUE_SCHEMAS,
} from "./character-schema.js";
import { unknownCodes } from "./check-settings.js";
import { type CombatSettings, combatSettings, stateDataIssues } from "./combat-settings.js";
import type { ControllerSettings } from "./controller-schema.js";
import { resolveController } from "./controller-settings.js";
import { type ExportSettings, mergeExport } from "./export-settings.js";
import { MergedSettings } from "./merged-settings.js";
import { joined, withoutUndefined } from "./merging.js";
import type { Project } from "./project.js";
import { validate } from "./schema-issues.js";
import { type BeforeRead, readSettingsFiles } from "./settings-files.js";
import { unknownSpec } from "./spec-settings.js";
import type { CostumeSettings, PaletteSettings } from "./wardrobe-schema.js";
import { doubtfulNumbers, restoreArguments } from "./written-numbers.js";

const MOST_MISTAKES_SHOWN = 100;

/** A character's settings. Its own win, then those of the files that it extends, the project's, and the defaults. */
export interface CharacterSettings {
  readonly spec: Spec;
  readonly export: ExportSettings;
  readonly names: Required<NonNullable<CharacterFile["names"]>>;
  readonly layout: NonNullable<CharacterFile["layout"]>;
  /** If this is not set, the build acts as for `duration` and gives a warning. */
  readonly retime: CharacterFile["retime"];
  readonly toleranceMetres: number;
  readonly budgets: Budgets;
  readonly unkeyed: Readonly<Record<string, number | boolean>>;
  /** The character's own come first, and replace the project's of the same names. */
  readonly packs: ReadonlyMap<string, { patterns: readonly string[]; isOwn: boolean }>;
  readonly model?: string;
  readonly sources: readonly SourceSettings[];
  readonly costumes: Readonly<Record<string, CostumeSettings>>;
  readonly palettes: PaletteSettings;
  readonly clips: Readonly<Record<string, ClipSettings>>;
  readonly values: Readonly<Record<string, CharacterValue>>;
  readonly checks: Levels;
  readonly body: Body;
  /** The bones that settings name, keyed by the setting's path, such as `body.hips`. */
  readonly namedBones: Readonly<Record<string, string>>;
  readonly states: StateTable;
  readonly combat: CombatSettings;
  readonly controller?: ControllerSettings;
  readonly masks: NonNullable<CharacterFile["masks"]>;
  /** Each socket's bone. The spec's values of type `bone` count as sockets too. */
  readonly sockets: Readonly<Record<string, string>>;
  readonly limbs: NonNullable<CharacterFile["limbs"]>;
  /** Every event in the settings, with its entry in a list of events, and the path to that. */
  readonly writtenEvents: readonly (EventData & { entry: object; path: PropertyKey[] })[];
  /** Warnings about things in character.yaml that may not be what the author meant. */
  readonly warnings: readonly Diagnostic[];
  /** The file and line of a setting. It is for mistakes that only show once the sources are read. */
  placeOf(path: PropertyKey[]): Pick<FindingLocation, "file" | "line">;
}

export async function loadCharacterSettings(
  project: Project,
  yamlPath: string | undefined,
  beforeRead?: BeforeRead,
): Promise<CharacterSettings> {
  return settingsFrom(
    project,
    new MergedSettings(yamlPath ? await readSettingsFiles(project, yamlPath, beforeRead) : []),
  );
}

export function settingsFrom(project: Project, yaml: MergedSettings): CharacterSettings {
  const { placeOf } = yaml;
  const { value: own = {}, issues: schemaIssues } = validate(characterSchema, yaml.data);
  // The other settings cannot be judged without the spec.
  refuseMistakes(unknownSpec(own.spec, project.specs), placeOf);
  const spec = own.spec === undefined ? project.defaultSpec : project.specs[own.spec];
  refuseTooManyClips(own, project.limits.clips, placeOf(["clips"]));
  restoreArguments(own, yaml, project.events);
  const { values = {}, states = {}, attacks = {}, masks = {}, limbs = {} } = own;
  const table = makeStateTable(spec, { values, states, attacks });
  const { controller, issues: controllerIssues } = resolveController(own.controller, project.controllers);
  const issues = [
    ...yaml.issues,
    ...schemaIssues,
    ...valueIssues(spec, values),
    ...table.issues,
    ...twiceNamedStates(own, table.table, placeOf),
    ...stateDataIssues(table.table, project.dataShapes),
    ...unknownCodes(own.checks, ["checks"], project.customChecks),
    ...Object.entries(own.clips ?? {}).flatMap(([clip, { checks }]) =>
      checks ? unknownCodes(checks, ["clips", clip, "checks"], project.customChecks) : [],
    ),
    ...controllerIssues,
  ];
  refuseMistakes(issues, placeOf);

  const shared = project.defaults;
  const body = { ...withoutUndefined(shared.body), ...own.body };
  const boneValues = Object.entries(values).filter(([name]) => spec.values?.[name]?.type === "bone");
  return {
    spec,
    export: mergeExport(shared.export, { ...own.export, ...withoutUndefined({ skin: project.skin }) }),
    names: {
      // The first rule that matches is used, so the character's come first.
      rename: { ...own.names?.rename, ...shared.names?.rename, ...own.names?.rename },
      include: own.names?.include ?? shared.names?.include ?? [],
      exclude: joined(shared.names?.exclude, own.names?.exclude),
      prefixes: joined(shared.names?.prefixes, own.names?.prefixes),
    },
    layout: own.layout ?? shared.layout ?? "auto",
    retime: own.retime ?? shared.retime,
    toleranceMetres: (own.toleranceMm ?? shared.toleranceMm ?? 0.5) / 1000,
    budgets: mergeBudgets(shared, own),
    unkeyed: { ...shared.unkeyed, ...own.unkeyed },
    packs: new Map(
      Object.entries({ ...own.packs, ...shared.packs, ...own.packs }).map(([name, patterns]) => [
        name,
        { patterns, isOwn: Object.hasOwn(own.packs ?? {}, name) },
      ]),
    ),
    model: own.model,
    sources: (own.sources ?? []).map((source) => (typeof source === "string" ? { file: source } : source)),
    costumes: own.costumes ?? {},
    palettes: own.palettes ?? {},
    clips: withStateEvents(own.clips ?? {}, { ...states, ...attacks }),
    controller,
    values,
    checks: { ...shared.checks, ...own.checks },
    body,
    namedBones: Object.fromEntries([
      ...boneValues.map(([name, bone]) => [`values.${name}`, String(bone)]),
      ...Object.entries(body).map(([part, bone]) => [`body.${part}`, bone]),
      ...Object.entries(masks).flatMap(([name, mask]) =>
        Object.keys(typeof mask === "string" ? {} : mask.bones).map((bone) => [`masks.${name}.bones.${bone}`, bone]),
      ),
      ...Object.entries(limbs).flatMap(([name, limb]) =>
        Object.entries(limb).map(([end, bone]) => [`limbs.${name}.${end}`, bone]),
      ),
      ...(controller?.lookAt?.eyes ?? []).map((bone, index) => [`controller.lookAt.eyes.${index}`, bone]),
    ]),
    states: table.table,
    combat: combatSettings(own, table.table),
    masks,
    sockets: { ...Object.fromEntries(boneValues.map(([name, bone]) => [name, String(bone)])), ...own.sockets },
    limbs,
    writtenEvents: writtenEvents(own),
    warnings: doubtfulNumbers(own, yaml, spec).map(({ path, message, fix }) =>
      warning("number-or-text", message, fix, placeOf(path)),
    ),
    placeOf,
  };
}

/** The settings alone can make more clips than the limit. The build then fails without opening a .blend file. */
function refuseTooManyClips({ clips = {} }: CharacterFile, limit: number, place: FindingLocation): void {
  const made = Object.values(clips).filter(({ from, action, tracks, range }) => from ?? action ?? tracks ?? range);
  if (made.length <= limit) return;
  const message = `The settings make ${count(made.length, "clip")}, and the limit is ${numberText(limit)}.`;
  throw failure("content", "limit", message, "Remove some, or raise limits.clips.", place);
}

function refuseMistakes(issues: readonly SettingsIssue[], placeOf: CharacterSettings["placeOf"]): void {
  if (issues.length === 0) return;
  const shown = issues.slice(0, MOST_MISTAKES_SHOWN);
  if (issues.length > shown.length) {
    const message = `The file has ${count(issues.length - shown.length, "more mistake")}.`;
    shown.push({ path: issues[shown.length].path, message, fix: "Correct the others, and run again to see them." });
  }
  throw new ClipwrightError(
    "usage",
    shown.map(({ path, message, fix }) => error("bad-settings", message, fix, placeOf(path))),
  );
}

/**
 * Files merge by key, but one state can stand under several keys. If two files set its field under different keys, the
 * later file might not win.
 */
function twiceNamedStates(
  own: CharacterFile,
  table: StateTable,
  placeOf: CharacterSettings["placeOf"],
): SettingsIssue[] {
  return [...table.values()].flatMap(({ paths = [] }) => {
    const fields = paths.flatMap(([section, name]) =>
      Object.keys(own[section]?.[name] ?? {}).map((field) => [section, name, field]),
    );
    return [...groupBy(fields, ([, , field]) => field).values()].flatMap(([path, ...others]) => {
      const other = others.find((each) => placeOf(each).file !== placeOf(path).file);
      if (!other) return [];
      const message = `${path.join(".")} is the same setting as ${other.join(".")} in ${placeOf(other).file}.`;
      return [{ path, message, fix: "Write the state under the same section and name in both files." }];
    });
  });
}

/**
 * Copies the states' events to their clips. Events belong to clips, but are easier to write beside an attack's windows.
 */
function withStateEvents(
  clips: Record<string, ClipSettings>,
  states: NonNullable<CharacterFile["states"]>,
): Record<string, ClipSettings> {
  const merged = new Map(Object.entries(clips));
  const withEvents = Object.entries(states).filter(([, { events }]) => events);
  for (const [clip, owners] of groupBy(withEvents, ([state, { clip = state }]) => clip)) {
    const events = [merged.get(clip), ...owners.map(([, own]) => own)].flatMap((owner) => owner?.events ?? []);
    merged.set(clip, { ...merged.get(clip), events });
  }
  return Object.fromEntries(merged);
}

function writtenEvents(own: CharacterFile): CharacterSettings["writtenEvents"] {
  return (["clips", "states", "attacks"] as const).flatMap((section) =>
    Object.entries<Pick<ClipSettings, "events">>(own[section] ?? {}).flatMap(([owner, { events = [] }]) =>
      events.map((entry, index) => ({
        ...entry,
        argument: entry.argument?.toString(),
        entry,
        path: [section, owner, "events", index],
      })),
    ),
  );
}

/** If the spec lists no values, a character may have any values. */
function valueIssues({ values: declared }: Spec, values: Record<string, CharacterValue>): SettingsIssue[] {
  if (!declared || Object.keys(declared).length === 0) return [];
  const suggest = suggester(Object.keys(declared));
  return Object.entries(values).flatMap(([name, value]) => {
    const path = ["values", name];
    if (!Object.hasOwn(declared, name)) {
      return [{ path, message: `The spec has no value "${name}".`, fix: suggest(name) }];
    }
    const kind = declared[name];
    return validate(kind.type === "choice" ? z.enum(kind.choices) : VALUE_SCHEMAS[kind.type], value, path).issues;
  });
}
