import { parse } from "yaml";
import { controllerSchema } from "../../src/config/controller-schema.js";
import { Controller, type ControllerOptions } from "../../src/controller/index.js";
import type { Diagnostic } from "../../src/diagnostics/diagnostic.js";
import type { CharacterData, ClipData } from "../../src/index.js";
import { bakeController, type ControllerRules } from "../../src/pipeline/data/controller/bake-controller.js";
import { openLibrary } from "../../src/runtime/index.js";
import type { ClipNames } from "../../src/spec/names.js";
import { publishedInMemory } from "./in-memory.js";

const clip = (frames: number, more: Partial<ClipData> = {}): ClipData => ({ frames, events: [], errorMm: 0, ...more });

/** It goes along Z at an even speed. Footfalls are left, then right. */
function gait(frames: number, speed: number, ...footfalls: number[]): ClipData {
  const sync = footfalls.map((frame, index) => ({ name: index % 2 ? "right" : "left", frame }));
  const keys = Array.from({ length: frames + 1 }, (_, k): [number, number, number, number] => [
    0,
    0,
    (k * speed) / 60,
    0,
  ]);
  const events = sync.map(({ name, frame }) => ({ name: "footstep", frame, argument: name }));
  return clip(frames, { loopStart: 1, sync, events, rootMotion: { keys, speed } });
}

const attack = (name: string) => ({
  clip: name,
  play: "tail" as const,
  windows: [
    { name: "startup", first: 1, last: 9 },
    { name: "active", first: 10, last: 12 },
    { name: "recovery", first: 13, last: 30 },
  ],
});

/** At 60 frames a second. */
const DATA = {
  fps: 60,
  joints: [{ name: "root", node: 0 }],
  masks: { upper: [0] },
  clips: {
    Idle: clip(120, { loopStart: 1 }),
    Walk: gait(60, 1, 1, 31),
    Run: gait(30, 4, 7, 19),
    Gallop: gait(40, 6, 1, 11, 21, 31),
    Jump: clip(30, {
      events: [
        { name: "off", frame: 1 },
        { name: "down", frame: 30 },
      ],
    }),
    Lunge: clip(31, { rootMotion: gait(30, 2).rootMotion }),
    Crouch: clip(30, { loopStart: 11, events: [{ name: "breath", frame: 11 }] }),
    Turn: clip(2, {
      rootMotion: {
        keys: [
          [0, 0, 0, 0],
          [0, 0, 0, Math.PI / 2],
        ],
        speed: 0,
      },
    }),
    Cut_Mirror: clip(30, { mirrorOf: "Cut" }),
    Flinch: clip(10, { additive: { reference: "rest" } as ClipData["additive"] }),
    ...Object.fromEntries(["Cut", "Chop", "Spin", "Poke", "Shove"].map((name) => [name, clip(30)])),
  },
  states: {
    ...Object.fromEntries(["Cut", "Chop", "Spin"].map((name) => [name, attack(name)])),
    Poke: {
      ...attack("Poke"),
      cancels: [
        { first: 6, last: 8, into: ["Chop"] },
        { first: 20, last: 22, into: ["Chop"], when: "hit" },
      ],
    },
    Shove: { ...attack("Shove"), cancels: [{ first: 6, last: 30, into: ["Spin"] }] },
  },
} as unknown as CharacterData;

/** Bakes a controller's YAML over frame data that has no bundle. */
export function baked(yaml: string): { data: CharacterData; findings: Diagnostic[] } {
  const findings: Diagnostic[] = [];
  const settings = { controller: controllerSchema.parse(parse(yaml)), placeOf: () => ({}) };
  const known = { data: DATA, names: { resolve: (name: string) => name } as ClipNames, nodes: [] };
  return {
    data: { ...DATA, controller: bakeController(settings as unknown as ControllerRules, known, findings) },
    findings,
  };
}

/** A running controller, and a log of its callbacks. */
export async function controlled(yaml: string, options: ControllerOptions = {}) {
  const { data, findings } = baked(yaml);
  const errors = findings.filter(({ severity }) => severity === "error");
  if (errors.length > 0) throw new Error(JSON.stringify(errors));
  const { files, read } = publishedInMemory({ hero: data });
  const library = await openLibrary(read);
  const log: string[] = [];
  const controller = new Controller(await library.loadFrameData("hero"), {
    onStateEnter: (state) => log.push(`+${state}`),
    onStateExit: (state) => log.push(`-${state}`),
    onEvent: (name, argument) => log.push(argument ?? name),
    ...options,
  });
  return {
    controller,
    log,
    set: (name: string, value: number | boolean = true) => controller.set(controller.parameter(name), value),
    /** StepCache by whole frames, and gives each layer's state. */
    frames(count: number): string {
      for (let frame = 0; frame < count; frame++) controller.update(1 / 60);
      return controller.layers.map(({ state }) => state).join(" ");
    },
    async rebuild(next: string): Promise<void> {
      Object.assign(files, publishedInMemory({ hero: baked(next).data }).files);
      await library.refresh();
    },
  };
}
