import type { DamageTier } from "../format/controller-data.js";
import type { Character, Names } from "../runtime/character.js";
import { noPoses, RuntimeError, unknownName } from "../runtime/errors.js";
import { checkPlace, moveBy, type Place } from "../runtime/place.js";
import { TRAVEL } from "../runtime/root-motion.js";
import { HEADER, isBare, Seal, unfitBare } from "../runtime/snapshot.js";
import type { Body } from "./body/body.js";
import { ControllerBuild, type Posing } from "./build.js";
import { damageTier } from "./damage-tier.js";
import type { Layer, LayerCallbacks } from "./machine/layer.js";
import { handOver, partsIn, readParts, writeParts } from "./snapshot/parts.js";

export interface ControllerOptions<Own extends Names = Names> extends LayerCallbacks<Own> {
  /** `unscaled` ignores the time scale, and `fixed` runs in whole steps. Default: `normal`. */
  time?: "normal" | "fixed" | "unscaled";
  /** The step of `fixed` time. Default: one of the character's frames. */
  stepSeconds?: number;
  /**
   * What keeps running while `visible` is false: everything, the states and root motion without poses, or nothing.
   * Default: `always`.
   */
  culling?: "always" | "stateOnly" | "nothing";
  /**
   * Receives each step's root motion, in the character's space. If this is set, the motion is not applied to `place`.
   */
  onRootMotion?(step: Place): void;
}

/** Stands for a parameter, in every controller of one character. */
export type ParameterHandle = number & { [HANDLE]: true };
declare const HANDLE: unique symbol;

const Slot = { unstepped: 0, unposed: 1, updatesToPose: 2, place: 3, count: 3 + TRAVEL } as const;
/** Where a snapshot has the id of its build, the controller's own slots, and the build's parts. */
const Saved = { build: HEADER, slots: HEADER + 1, parts: HEADER + 1 + Slot.count } as const;
// Sixty updates of 1/60 s must make sixty steps, though their sum is a little short of a second.
const STEP_SLACK = 1e-6;

/** Controllers that hand no step to the game share this one. */
const sharedStep: Place = { x: 0, y: 0, z: 0, yaw: 0 };

/** Runs the controller that a character's data holds. */
export class Controller<Own extends Names = Names> {
  /** Where the character stands. Root motion moves it, and so may the game. */
  readonly place: Place = { x: 0, y: 0, z: 0, yaw: 0 };
  visible = true;
  /**
   * For a distant character: with 4, only every fourth update makes a pose. States and root motion run at every update.
   */
  poseEvery = 1;
  readonly #options: ControllerOptions;
  readonly #step: Place = { x: 0, y: 0, z: 0, yaw: 0 };
  readonly #seal: Seal;
  #built: ControllerBuild;
  #isUpdating = false;
  /** The seconds that `fixed` time has yet to play, and the seconds that have been played since the last pose. */
  #unstepped = 0;
  #unposed = 0;
  #updatesToPose = 0;

  constructor(
    readonly character: Character<Own>,
    options: ControllerOptions<Own> = {},
  ) {
    const stepSeconds = options.stepSeconds ?? 1;
    if (!(stepSeconds > 0 && stepSeconds < Number.POSITIVE_INFINITY))
      throw new RangeError(`A step cannot last ${stepSeconds} seconds.`);
    const { id, data, contents } = character;
    if (!data.controller)
      throw new RuntimeError("unknown-name", `${id} has no controller. Declare one in its character.yaml.`);
    const loader = contents.bundle ? "load" : "loadFrameData";
    this.#seal = new Seal(`this controller, which has ${id} from ${loader}`, "controller", id, loader);
    this.#options = options;
    this.#built = this.#build();
  }

  /** The pose that the last update made. A rebuild replaces this array, and also `layers` and `body`. */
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

  /** Looks a parameter up. Call this once, and keep the handle. */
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
    checkPlace("A controller's place", this.place);
    this.#isUpdating = true;
    try {
      if (time === "fixed") this.#advanceInSteps(passed);
      else this.#advance(passed);
    } finally {
      this.#isUpdating = false;
    }
    if (!this.visible && culling === "stateOnly") this.#updatesToPose = 0;
    else if (--this.#updatesToPose <= 0 || this.#updatesToPose >= this.poseEvery) this.#makePose();
  }

  /** Calls each layer's exit, for a character that is being removed. A later update enters those states again. */
  stop(): void {
    for (const layer of this.layers) layer.stop();
  }

  /** Saves the controller. Pass an earlier snapshot to overwrite it, and nothing is allocated. */
  save(snapshot: Float64Array = new Float64Array(Saved.parts + this.#current.savedLength)): Float64Array {
    this.#refuseInCallback("save");
    checkPlace("A controller's place", this.place);
    const built = this.#current;
    if (snapshot.length !== Saved.parts + built.savedLength) {
      throw new RangeError(
        "That is not a snapshot of this controller, or a rebuild has changed their length. Make a new one with save().",
      );
    }
    snapshot[Saved.build] = built.id;
    snapshot[Saved.slots + Slot.unstepped] = this.#unstepped;
    snapshot[Saved.slots + Slot.unposed] = this.#unposed;
    snapshot[Saved.slots + Slot.updatesToPose] = this.#updatesToPose;
    snapshot[Saved.slots + Slot.place] = this.place.x;
    snapshot[Saved.slots + Slot.place + 1] = this.place.y;
    snapshot[Saved.slots + Slot.place + 2] = this.place.z;
    snapshot[Saved.slots + Slot.place + 3] = this.place.yaw;
    writeParts(built.parts, snapshot, Saved.parts);
    this.#seal.close(snapshot, snapshot.length);
    return snapshot;
  }

  /**
   * Restores a snapshot from any controller of this character. It may come from another build, if this build has the
   * snapshot's states. No callback is called.
   */
  restore(snapshot: ArrayLike<number>): void {
    this.#refuseInCallback("restore");
    const built = this.#current;
    const start = isBare(snapshot, Slot.count + built.bareLength) ? 0 : Saved.slots;
    if (start === 0) {
      this.#restoreBare(snapshot);
    } else {
      this.#seal.check(snapshot);
      if (snapshot[Saved.build] === built.id) readParts(built.parts, snapshot, Saved.parts);
      else this.#restoreByNames(snapshot);
    }
    this.#unstepped = snapshot[start + Slot.unstepped];
    this.#unposed = snapshot[start + Slot.unposed];
    this.#updatesToPose = snapshot[start + Slot.updatesToPose];
    this.place.x = snapshot[start + Slot.place];
    this.place.y = snapshot[start + Slot.place + 1];
    this.place.z = snapshot[start + Slot.place + 2];
    this.place.yaw = snapshot[start + Slot.place + 3];
  }

  /** The snapshot is tried on a spare build first, so that nothing changes if it does not fit. */
  #restoreByNames(snapshot: ArrayLike<number>): void {
    const spare = this.#build();
    const lost = spare.continueFrom(partsIn(snapshot, Saved.parts));
    if (lost.length > 0) {
      throw new RangeError(
        `That snapshot is of another build of ${this.character.id}, and this one has no place for ${lost.join(", or for ")}. Load the build that saved it.`,
      );
    }
    this.#built.copy(spare);
  }

  /** A snapshot from Clipwright 1.0 does not name its build, so it is accepted only before any rebuild. */
  #restoreBare(snapshot: ArrayLike<number>): void {
    const spare = this.#build();
    if (spare.revision > 0 || !spare.readBare(snapshot, Slot.count)) throw unfitBare(this.character.id);
    this.#built.copy(spare);
  }

  #advanceInSteps(seconds: number): void {
    const { stepSeconds = 1 / this.character.data.fps } = this.#options;
    this.#unstepped += seconds;
    for (; this.#unstepped >= stepSeconds * (1 - STEP_SLACK); this.#unstepped -= stepSeconds)
      this.#advance(stepSeconds);
  }

  #advance(seconds: number): void {
    const { machine, posing } = this.#current;
    machine.step(seconds);
    posing?.body.advance(seconds);
    this.#unposed += seconds;
    const step = this.#options.onRootMotion ? this.#step : sharedStep;
    step.x = machine.output[0];
    step.y = machine.output[1];
    step.z = machine.output[2];
    step.yaw = machine.output[3];
    if (this.#options.onRootMotion) this.#options.onRootMotion(step);
    else moveBy(this.place, step);
  }

  #makePose(): void {
    // A callback may have written `place` since the update began.
    checkPlace("A controller's place", this.place);
    const built = this.#current;
    built.mix();
    built.posing?.body.apply(this.#unposed, built.machine.output[TRAVEL]);
    this.#unposed = 0;
    // A count that is not finite would never run out.
    this.#updatesToPose = Number.isFinite(this.poseEvery) ? this.poseEvery : 1;
  }

  get #current(): ControllerBuild {
    if (this.#built.revision !== this.character.revision) this.#takeUpRebuild();
    return this.#built;
  }

  /** Whatever the rebuild has lost is dropped, because a rebuild must not stop a running game. */
  #takeUpRebuild(): void {
    const old = this.#built;
    const built = this.#build();
    built.continueFrom(handOver(old.parts));
    this.#built = built;
    for (const layer of old.machine.layers) {
      const { states = [] } = built.data.layers.find(({ name }) => name === layer.name) ?? {};
      if (!states.some(({ name }) => name === layer.state)) layer.stop();
    }
  }

  get #posing(): Posing {
    const { posing } = this.#current;
    if (!posing) throw noPoses(this.character.id);
    return posing;
  }

  #build(): ControllerBuild {
    return new ControllerBuild(this.character as Character, this.place, this.#options);
  }

  #indexOf(parameter: ParameterHandle): number {
    const index = this.#built.handles[parameter];
    if (index === undefined)
      throw new RangeError(`${parameter} is not a handle of this controller. Get one from parameter(name).`);
    return index;
  }

  /** A step that is half done cannot be saved or begun again. */
  #refuseInCallback(method: string): void {
    if (this.#isUpdating) throw new RangeError(`A callback cannot call ${method}. Call it once update has returned.`);
  }
}
