// public-types.txt holds the defaults that the schemas state. These tests hold the code to them:
// to write a setting's default must give the same result as to leave the setting out.

import { join } from "node:path";
import { afterAll, expect, test, vi } from "vitest";
import { parse, stringify } from "yaml";
import { loadCharacterSettings } from "../../src/config/character-settings.js";
import { loadProject } from "../../src/config/project.js";
import { removeFolder, temporaryFolder } from "../support/blender.js";
import { writeFiles } from "../support/cli.js";
import { bakeFigure } from "../support/figure.js";
import { inSource, read } from "../support/source-text.js";

type Settings = Record<string, unknown>;

/** Defaults that only the manual states, or that a schema states with more words. */
const FROM_THE_MANUAL = {
  "limits.framesPerClip": 20_000,
  "limits.clips": 5_000,
  "limits.bones": 5_000,
  "limits.yamlBytes": 1_000_000,
  "limits.yamlAliases": 1_000,
  "limits.jobSeconds": 300,
  "limits.workerWaitSeconds": 60,
  "controllers.*.hits.strengths": { ineffective: 0.1, light: 0.5, normal: 1, hard: 1.3, dramatic: 1.6 },
  "controllers.*.lookAt.head": 1,
  "controllers.*.layers.*.weight": 1,
  "controllers.*.layers.*.start": "Idle",
  spec: "none",
};

/** A default of several words is a rule, and `none` means that the feature is off. */
const stated = [...read("test/fixtures/public-types.txt").matchAll(/^config (\S+) defaults to (?!none\b)(\S+)$/gm)];
const DEFAULTS = [
  ...stated.map(([, path, text]): [string, unknown] => [path, parse(text)]),
  ...Object.entries(FROM_THE_MANUAL),
];

const root = temporaryFolder();
afterAll(() => removeFolder(root));
vi.stubEnv("CLIPWRIGHT_SHARED_CACHE", undefined);

/** A copy with the value at the path. `*` stands for each item that is there. */
function withValue(settings: unknown, [key, ...rest]: string[], value: unknown): unknown {
  if (key === undefined) return value;
  const copy = structuredClone(settings ?? {}) as Settings;
  const keys = key === "*" ? Object.keys(copy) : [key];
  if (keys.length === 0) throw new Error(`The test's settings have nothing to set ${rest.join(".")} on.`);
  for (const each of keys) copy[each] = withValue(copy[each], rest, value);
  return copy;
}

const CONFIG = { sharedCache: { location: "shared" }, fbx: { engine: "unity" }, csharp: { file: "Characters.cs" } };
let configs = 0;

async function resolved(config: unknown) {
  const file = `${configs++}.config.mjs`;
  writeFiles(root, { [file]: `export default ${JSON.stringify(config)};` });
  const project = await loadProject({ cwd: root, config: join(root, file) });
  // A project keeps the settings that it shares with characters as they were written.
  return JSON.parse(JSON.stringify([{ ...project, defaults: null }, await loadCharacterSettings(project, undefined)]));
}

// To write `retime` turns off a warning, and the preview's server fills in its own defaults.
const IN_THE_CONFIG = DEFAULTS.filter(([path]) => !/^(controllers|retime|preview|spec\.)/.test(path));

test("the config's settings have their defaults", async () => {
  expect(IN_THE_CONFIG.length).toBeGreaterThan(25);
  const written = IN_THE_CONFIG.reduce<unknown>(
    (config, [path, value]) => withValue(config, path.split("."), value),
    CONFIG,
  );
  expect(await resolved(CONFIG)).toEqual(await resolved(written));
});

test("the preview has its default address", () => {
  const address = inSource(/\bDEFAULT_(?:HOST|PORT) = "?([\d.]+)/g);
  expect(address.sort()).toEqual(["127.0.0.1", "5270"]);
});

const CONTROLLER = parse(`
  parameters: { speed: float, attack: trigger }
  layers:
    base:
      states:
        Idle: { blend: 1d, by: speed, motions: [{ at: 0, clip: Idle }, { at: 1, clip: Sway }], transitions: [{ to: Slash }] }
        Slash: { blend: choice, by: speed, motions: [{ at: 0, clip: Slash }], transitions: [{ to: Idle }] }
      any: [{ to: Idle, when: speed > 2 }]
      combos: [{ on: attack, chain: [Slash] }]
  hits: { front: Front, back: Back, left: Left, right: Right }
  feet: {}
  lookAt: {}
  reaches: { block: { limb: leftArm, range: { disc: 0.3 } } }
  connections: { clash: { clip: Slash, limb: rightArm, socket: blade, to: blade, side: back } }
`);

// A motion in `tiers` is baked by the same code as one in `motions`.
test.each(DEFAULTS.filter(([path]) => path.startsWith("controllers.") && !path.includes(".tiers.")))(
  "%s defaults to %j",
  (path, value) => {
    const [plain, written] = [CONTROLLER, withValue(CONTROLLER, path.split(".").slice(2), value)].map((settings) =>
      bakeFigure(stringify(settings)),
    );
    expect(plain.errors).toEqual([]);
    expect(plain.data.controller).toEqual(written.data.controller);
  },
);
