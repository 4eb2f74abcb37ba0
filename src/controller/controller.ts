import type { ControllerData, DamageTier } from "../format/controller-data.js";
import type { Character, Names } from "../runtime/character.js";
import { noPoses, RuntimeError, unknownName } from "../runtime/errors.js";
import { moveBy, type Place } from "../runtime/place.js";
import { TRAVEL } from "../runtime/root-motion.js";
import { Body } from "./body/body.js";
import { damageTier } from "./damage-tier.js";
import type { Layer, LayerCallbacks } from "./machine/layer.js";
import { Machine } from "./machine/machine.js";
import { Mixer } from "./machine/mixer.js";

export interface ControllerOptions<Own extends Names = Names> extends LayerCallbacks<Own> {
  /** `unscaled` takes no notice of the time scale, and `fixed` runs in whole steps. Default: `normal`. */
  time?: "normal" | "fixed" | "unscaled";
  /** The step of `fixed` time. Default: one of the character's frames. */
  stepSeconds?: number;
  /** What goes on while `visible` is false: all, the states and root motion without poses, or nothing. Default: `always`. */
  culling?: "always" | "stateOnly" | "nothing";
  /** Given each step's root motion, in the character's space, in place of its being applied to `place`. */
  onRootMotion?(step: Place): void;
}

/** Stands for a parameter, in every controller of one character. */
export type ParameterHandle = number & { [HANDLE]: true };
declare const HANDLE: unique symbol;

const Slot = { unstepped: 0, unposed: 1, updatesToPose: 2, place: 3 } as const;
// Sixty updates of 1/60 s must make sixty steps, though their sum is a little short of a second.
const STEP_SLACK = 1e-6;

/** Runs the controller that a character's data holds. */
export class Controller<Own extends Names = Names> {
  /** Where the character stands. Root motion moves it, and so may the game. */
  readonly place: Place = { x: 0, y: 0, z: 0, yaw: 0 };
  visible = true;
  /** For a distant character: a pose is made at one update in so many. States and root motion go on at every one. */
  poseEvery = 1;
  readonly #options: ControllerOptions;
  readonly #memory = new Float64Array(Slot.place + TRAVEL);
  readonly #step: Place = { x: 0, y: 0, z: 0, yaw: 0 };
  #built: Built;
  #isUpdating = false;

  constructor(
    readonly character: Character<Own>,
    options: ControllerOptions<Own> = {},
  ) {
    if (!((options.stepSeconds ?? 1) > 0)) throw new RangeError(`A step cannot last ${options.stepSeconds} seconds.`);
    this.#options = options;
    this.#built = this.#build();
  }

  /** What the last update made. A rebuild replaces it, as it does `layers` and `body`. */
  get pose(): Float32Array {
    return this.#posing.pose;
  }

  get layers(): readonly Layer[] {
    return this.#current.machine.layers;
  }

  /** Hit reactions, IK and poses that adapt. */
  get body(): Body {
    return this.#posing.body;
  }

  /** The tier of the present damage, if the controller has tiers. */
  get damageTier(): DamageTier | undefined {
    const { data, machine } = this.#current;
    return (
      data.damageTiers && damageTier(data.damageTiers.thresholds, machine.parameters.memory[data.damageTiers.parameter])
    );
  }

  layer(name: Own["layers"]): Layer {
    const layer = this.layers.find((other) => other.name === name);
    if (layer) return layer;
    throw unknownName(
      this.character.id,
      "layer",
      name,
      this.layers.map((other) => other.name),
    );
  }

  /** Ask once, and keep the handle. */
  parameter(name: Own["parameters"]): ParameterHandle {
    const { data, handles } = this.#current;
    const handle = handles.findIndex((index) => data.parameters[index]?.name === name);
    if (handle >= 0) return handle as ParameterHandle;
    throw unknownName(
      this.character.id,
      "parameter",
      name,
      data.parameters.map((parameter) => parameter.name),
    );
  }

  /** A trigger is set by `true`, and stays so until it is used. */
  set(parameter: ParameterHandle, value: number | boolean): void {
    const { parameters } = this.#current.machine;
    const index = this.#indexOf(parameter);
    if (index >= 0) parameters.set(index, Number(value));
  }

  /** A bool or a trigger gives 0 or 1. */
  get(parameter: ParameterHandle): number {
    const { parameters } = this.#current.machine;
    const index = this.#indexOf(parameter);
    return index < 0 ? 0 : parameters.memory[index];
  }

  /** `timeScale` is the game's slow motion or pause. */
  update(seconds: number, timeScale = 1): void {
    this.#refuseInCallback("update");
    const { time, culling } = this.#options;
    const passed = time === "unscaled" ? seconds : seconds * timeScale;
    if (!(passed >= 0 && passed < Number.POSITIVE_INFINITY))
      throw new RangeError(`Cannot update by ${passed} seconds.`);
    if (!this.visible && culling === "nothing") return;
    const memory = this.#memory;
    this.#isUpdating = true;
    try {
      if (time === "fixed") this.#advanceInSteps(passed);
      else this.#advance(passed);
    } finally {
      this.#isUpdating = false;
    }
    if (!this.visible && culling === "stateOnly") memory[Slot.updatesToPose] = 0;
    else if (--memory[Slot.updatesToPose] <= 0 || memory[Slot.updatesToPose] >= this.poseEvery) this.#makePose();
  }

  /** Calls each layer's exit, for a character that is being removed. A later update enters those states again. */
  stop(): void {
    for (const layer of this.layers) layer.stop();
  }

  /** Pass an earlier snapshot to write over it, and nothing is allocated. */
  save(snapshot: Float64Array = new Float64Array(this.#current.snapshotLength)): Float64Array {
    this.#refuseInCallback("save");
    const { memories } = this.#checked(snapshot);
    const memory = this.#memory;
    memory[Slot.place] = this.place.x;
    memory[Slot.place + 1] = this.place.y;
    memory[Slot.place + 2] = this.place.z;
    memory[Slot.place + 3] = this.place.yaw;
    for (let k = 0, at = 0; k < memories.length; at += memories[k++].length) snapshot.set(memories[k], at);
    return snapshot;
  }

  /** Goes back to a snapshot of any controller of this build of the character. No callback is made. */
  restore(snapshot: ArrayLike<number>): void {
    this.#refuseInCallback("restore");
    const { memories } = this.#checked(snapshot);
    for (let k = 0, at = 0; k < memories.length; k++)
      for (let own = 0; own < memories[k].length; own++) memories[k][own] = snapshot[at++];
    const memory = this.#memory;
    this.place.x = memory[Slot.place];
    this.place.y = memory[Slot.place + 1];
    this.place.z = memory[Slot.place + 2];
    this.place.yaw = memory[Slot.place + 3];
  }

  #advanceInSteps(seconds: number): void {
    const { stepSeconds = 1 / this.character.data.fps } = this.#options;
    const memory = this.#memory;
    memory[Slot.unstepped] += seconds;
    for (; memory[Slot.unstepped] >= stepSeconds * (1 - STEP_SLACK); memory[Slot.unstepped] -= stepSeconds)
      this.#advance(stepSeconds);
  }

  #advance(seconds: number): void {
    const { machine, posing } = this.#current;
    machine.step(seconds);
    posing?.body.advance(seconds);
    this.#memory[Slot.unposed] += seconds;
    const step = this.#step;
    step.x = machine.output[0];
    step.y = machine.output[1];
    step.z = machine.output[2];
    step.yaw = machine.output[3];
    if (this.#options.onRootMotion) this.#options.onRootMotion(step);
    else moveBy(this.place, step);
  }

  #makePose(): void {
    const { machine, posing } = this.#current;
    const memory = this.#memory;
    posing?.mixer.mix(machine.layers, machine.parameters, posing.pose);
    posing?.body.apply(memory[Slot.unposed], machine.output[TRAVEL]);
    memory[Slot.unposed] = 0;
    memory[Slot.updatesToPose] = this.poseEvery;
  }

  get #current(): Built {
    if (this.#built.revision === this.character.revision) return this.#built;
    const old = this.#built;
    // A rebuild that has lost the controller, or a parameter, must not stop a game that is running.
    this.#built = this.#build(old.data);
    this.#built.machine.continueFrom(old.machine);
    return this.#built;
  }

  get #posing(): Posing {
    const { posing } = this.#current;
    if (!posing) throw noPoses(this.character.id);
    return posing;
  }

  #build(earlier?: ControllerData): Built {
    const character = this.character as Character;
    const data = character.data.controller ?? (earlier && { parameters: [], layers: [], body: {} });
    if (!data)
      throw new RuntimeError("unknown-name", `${character.id} has no controller. Declare one in its character.yaml.`);
    const inertialize = (seconds: number): void => posing?.body.inertialize(seconds);
    const machine = new Machine(character.data, data, { callbacks: this.#options, inertialize });
    const pose = character.contents.bundle && character.createPose();
    const posing: Posing | undefined = pose && {
      pose,
      mixer: Mixer.of(character),
      body: new Body(character, data.body, pose, this.place, machine.layers),
    };
    posing?.mixer.mix(machine.layers, machine.parameters, posing.pose);
    const memories = [this.#memory, ...machine.memories, ...(posing ? [posing.pose, ...posing.body.memories] : [])];
    const snapshotLength = memories.reduce((sum, { length }) => sum + length, 0);
    return {
      revision: character.revision,
      data,
      handles: handlesOf(character, data),
      machine,
      posing,
      memories,
      snapshotLength,
    };
  }

  #indexOf(parameter: ParameterHandle): number {
    const index = this.#built.handles[parameter];
    if (index === undefined)
      throw new RangeError(`${parameter} is not a handle of this controller. Get one from parameter(name).`);
    return index;
  }

  #checked(snapshot: ArrayLike<number>): Built {
    if (snapshot.length !== this.#current.snapshotLength)
      throw new RangeError("That is not a snapshot of this controller.");
    return this.#built;
  }

  /** A step that is half done can be neither kept nor begun again. */
  #refuseInCallback(method: string): void {
    if (this.#isUpdating) throw new RangeError(`A callback cannot call ${method}. Call it once update has returned.`);
  }
}

const handleNames = new WeakMap<Character, string[]>();

/** A name keeps its handle through rebuilds that move its parameter. */
function handlesOf(character: Character, { parameters }: ControllerData): number[] {
  const present = parameters.map(({ name }) => name);
  const names = [...new Set([...(handleNames.get(character) ?? []), ...present])];
  handleNames.set(character, names);
  return names.map((name) => present.indexOf(name));
}

interface Posing {
  pose: Float32Array;
  mixer: Mixer;
  body: Body;
}

/** The parts that belong to one build of the character. */
interface Built {
  revision: number;
  data: ControllerData;
  /** For each handle, the index of its parameter, or -1 if that is gone. */
  handles: number[];
  machine: Machine;
  /** Absent for a character that was loaded without its bundle. */
  posing?: Posing;
  memories: (Float64Array | Float32Array)[];
  snapshotLength: number;
}
