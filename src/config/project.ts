import { existsSync } from "node:fs";
import { availableParallelism, totalmem } from "node:os";
import { basename, dirname, join, resolve } from "node:path";
import validRange from "semver/ranges/valid.js";
import type { BlenderChoice } from "../blender/installations.js";
import type { SharedCacheSettings } from "../cache/remote.js";
import type { CustomCheck } from "../checks/check.js";
import { error } from "../diagnostics/diagnostic.js";
import { ClipwrightError, failure } from "../diagnostics/failure.js";
import type { Profile } from "../gltf/packers.js";
import type { CustomPass } from "../passes/custom-pass.js";
import { PRESETS } from "../spec/presets.js";
import type { Spec } from "../spec/schema.js";
import type { SettingsIssue } from "../spec/state-table.js";
import { type Baseline, readBaseline } from "./baseline.js";
import { type SharedSettings, sharedFields } from "./character-schema.js";
import { unknownCodes } from "./check-settings.js";
import { lineOfPath } from "./config-lines.js";
import type { ControllerSettings } from "./controller-schema.js";
import type { DataShapes } from "./data-shapes.js";
import { diskSpelling } from "./disk-spelling.js";
import { exportSchema, type Skin } from "./export-settings.js";
import { type FbxSettings, resolveFbx } from "./fbx-schema.js";
import { importConfig } from "./import-config.js";
import { withoutUndefined } from "./merging.js";
import { displayPath, existsEvenIfBroken } from "./paths.js";
import { type Config, DEFAULT_LIMITS, type Limits, projectSchema } from "./project-schema.js";
import { validate } from "./schema-issues.js";
import { chooseSharedCache } from "./shared-cache.js";
import { specIssues } from "./spec-settings.js";

/** The options with which a command line or a program overrides the config. Paths are relative to `cwd`. */
export interface ProjectOptions {
  /** Default: the current directory. */
  cwd?: string;
  /** Default: `pipeline.config.ts` in `cwd`, if there is one. */
  config?: string;
  out?: string;
  cacheDir?: string;
  /** A folder, or `s3://bucket/prefix`. */
  sharedCache?: string;
  sharedCacheReadOnly?: boolean;
  blender?: string;
  jobs?: number;
  /** Takes the place of the config's `spec`. A character that names a spec keeps it. */
  spec?: Config["spec"];
  profile?: Profile;
  /** Goes over `export.skin`, in the config and in every character's settings. */
  skin?: Skin;
  strict?: boolean;
}

/** The config and the options, resolved once. Paths are absolute, and folders are spelled as on the disk. @internal */
export interface Project {
  readonly cwd: string;
  readonly root: string;
  readonly charactersDir: string;
  readonly outDir: string;
  readonly cacheDir: string;
  readonly cacheLimitBytes: number;
  readonly sharedCache?: SharedCacheSettings;
  /** The spec of a character that names none. Steps read the spec in the character's settings. */
  readonly defaultSpec: Spec;
  /** The specs that a character can name: the presets and the project's own. */
  readonly specs: Readonly<Record<string, Spec>>;
  readonly profile: Profile;
  /** Present if this run sets the skin of every character. */
  readonly skin?: Skin;
  readonly strict: boolean;
  readonly hashedNames: boolean;
  readonly fbx?: FbxSettings;
  readonly jobs: number;
  readonly blender: BlenderChoice;
  readonly scripts: boolean;
  readonly addons: readonly string[];
  readonly limits: Readonly<Limits>;
  readonly defaults: SharedSettings;
  readonly baselinePath: string;
  readonly baseline: Baseline;
  readonly customChecks: readonly CustomCheck[];
  readonly passes: readonly CustomPass[];
  readonly controllers: Readonly<Record<string, ControllerSettings>>;
  /** The allowed arguments of each declared event, or true for any argument. It is absent if any event is allowed. */
  readonly events?: ReadonlyMap<string, true | readonly string[]>;
  readonly dataShapes: DataShapes;
  /** The source files to generate from the published data. */
  readonly generated: {
    readonly typesPath?: string;
    readonly csharp?: { path: string; namespace: string };
    readonly dataShapes?: DataShapes;
  };
  readonly preview: Readonly<NonNullable<Config["preview"]>>;
  /** A digest of the code of the project's own checks and passes. It is empty if the project has none. */
  readonly codeDigest: string;
}

export const CONFIG_NAMES = ["ts", "mts", "js", "mjs"].map((suffix) => `pipeline.config.${suffix}`);
export const BASELINE_NAME = "clipwright-baseline.json";
const MOST_DEFAULT_JOBS = 8;
const BYTES_PER_BLENDER = 1.5e9;

export function findConfig({ cwd = ".", config }: ProjectOptions): string | undefined {
  return config === undefined
    ? CONFIG_NAMES.map((name) => resolve(cwd, name)).find(existsEvenIfBroken)
    : resolve(cwd, config);
}

/** @internal */
export async function loadProject(options: ProjectOptions): Promise<Project> {
  const cwd = diskSpelling(resolve(options.cwd ?? "."));
  const configPath = findConfig(options);
  const root = configPath ? diskSpelling(dirname(configPath)) : cwd;
  const { cwd: _, config: __, ...given } = options;
  const flags = validate(
    projectSchema
      .pick({ out: true, cacheDir: true, blender: true, jobs: true, spec: true, profile: true, strict: true })
      .extend({ skin: exportSchema.shape.skin })
      .strip(),
    given,
  );
  refuse([...flags.issues, ...(flags.value ? furtherIssues(flags.value) : [])]);
  const { config = {}, codeDigest = "" } = configPath ? await readConfig(configPath, root) : {};

  const folder = (flag: string | undefined, configured: string): string =>
    diskSpelling(flag === undefined ? resolve(root, configured) : resolve(cwd, flag));
  const spec = options.spec ?? config.spec ?? "none";
  const { customChecks = [], passes = [] } = config;
  const baselinePath = resolve(root, config.baseline ?? BASELINE_NAME);
  return {
    cwd,
    root,
    charactersDir: folder(undefined, config.characters ?? "characters"),
    outDir: folder(options.out, config.out ?? "out"),
    cacheDir: folder(options.cacheDir, config.cacheDir ?? join(".clipwright", "cache")),
    cacheLimitBytes: (config.cacheLimitMb ?? 2048) * 1e6,
    sharedCache: chooseSharedCache(options, config.sharedCache, cwd, root),
    defaultSpec: typeof spec === "string" ? PRESETS[spec] : spec,
    specs: { ...PRESETS, ...config.specs },
    profile: options.profile ?? config.profile ?? "standard",
    skin: options.skin,
    strict: options.strict ?? config.strict ?? false,
    hashedNames: config.hashedNames ?? false,
    fbx: config.fbx && resolveFbx(config.fbx),
    jobs: options.jobs ?? config.jobs ?? defaultJobs(),
    blender: chooseBlender(options.blender, config.blender, cwd, root),
    scripts: config.scripts ?? false,
    addons: config.addons ?? [],
    limits: { ...DEFAULT_LIMITS, ...withoutUndefined(config.limits) },
    defaults: Object.fromEntries(Object.entries(config).filter(([key]) => key in sharedFields)),
    baselinePath,
    baseline: readBaseline(baselinePath, displayPath(root, baselinePath)),
    customChecks,
    passes,
    controllers: config.controllers ?? {},
    events: config.events && declaredEvents(config.events),
    dataShapes: config.data ?? {},
    generated: generatedFiles(config, root),
    preview: config.preview ?? {},
    codeDigest,
  };
}

async function readConfig(path: string, root: string): Promise<{ config: Config; codeDigest: string }> {
  const file = basename(path);
  if (!existsSync(path)) {
    const [message, fix] = existsEvenIfBroken(path)
      ? [
          `The config at ${path} is a link that cannot be followed.`,
          "Connect the drive that holds it, or correct the link.",
        ]
      : [`There is no config at ${path}.`, "Correct --config."];
    throw failure("usage", "bad-config", message, fix);
  }
  const { exported, code } = await importConfig(path, (other) => displayPath(root, other));
  const { value, issues } = validate(projectSchema, exported);
  refuse([...issues, ...(value ? furtherIssues(value) : [])], (issue) => ({
    file,
    line: lineOfPath(path, issue.path),
  }));
  const { customChecks = [], passes = [] } = value ?? {};
  return { config: value ?? {}, codeDigest: customChecks.length + passes.length > 0 ? code.digest : "" };
}

/** Finds the mistakes that the schema cannot detect. */
function furtherIssues({ spec, specs, blender, checks, customChecks = [] }: Config): SettingsIssue[] {
  const issues = [...specIssues({ spec, specs }), ...unknownCodes(checks, ["checks"], customChecks)];
  const version = typeof blender === "object" && !Array.isArray(blender) ? blender.version : undefined;
  if (version !== undefined && validRange(version) === null) {
    const message = `blender.version is "${version}", which is not a range of versions.`;
    issues.push({ path: ["blender", "version"], message, fix: 'Write it as "4.3" or ">=4.2 <5".' });
  }
  return issues;
}

function refuse(
  issues: readonly SettingsIssue[],
  placeOf?: (issue: SettingsIssue) => { file: string; line: number },
): void {
  if (issues.length === 0) return;
  throw new ClipwrightError(
    "usage",
    issues.map((issue) => error("bad-config", issue.message, issue.fix, placeOf?.(issue))),
  );
}

function declaredEvents(events: NonNullable<Config["events"]>): Project["events"] {
  if (Array.isArray(events)) return new Map(events.map((name) => [name, true]));
  return new Map(Object.entries(events).map(([name, allowed]) => [name, allowed === true || allowed.map(String)]));
}

function generatedFiles({ types, csharp, data }: Config, root: string): Project["generated"] {
  const { file, namespace = "Clipwright" } = typeof csharp === "object" ? csharp : { file: csharp };
  return {
    typesPath: types && resolve(root, types),
    csharp: file === undefined ? undefined : { path: resolve(root, file), namespace },
    dataShapes: data,
  };
}

function defaultJobs(): number {
  return Math.max(1, Math.min(availableParallelism(), MOST_DEFAULT_JOBS, Math.floor(totalmem() / BYTES_PER_BLENDER)));
}

function chooseBlender(
  flag: string | undefined,
  configured: Config["blender"],
  cwd: string,
  root: string,
): BlenderChoice {
  const { executables = [], version } =
    typeof configured === "object" && !Array.isArray(configured)
      ? configured
      : { executables: [configured ?? []].flat(), version: undefined };
  // A bare name is looked up on PATH.
  const from = (base: string, name: string): string => (basename(name) === name ? name : resolve(base, name));
  const environment = process.env.CLIPWRIGHT_BLENDER;
  if (flag) return { origin: "--blender", executables: [from(cwd, flag)], version };
  if (environment) return { origin: "CLIPWRIGHT_BLENDER", executables: [from(cwd, environment)], version };
  return { origin: "the config", executables: executables.map((name) => from(root, name)), version };
}
