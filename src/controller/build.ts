import type { CharacterData } from "../format/character-data.js";
import type { ControllerData } from "../format/controller-data.js";
import type { Character } from "../runtime/character.js";
import type { Place } from "../runtime/place.js";
import { shared } from "../runtime/shared.js";
import { idOf } from "../runtime/snapshot.js";
import { Body } from "./body/body.js";
import type { LayerCallbacks } from "./machine/layer.js";
import { Machine } from "./machine/machine.js";
import { Mixer } from "./machine/mixer.js";
import { copyParts, lengthOf, type Part, part, readBareParts, type SavedParts, takeOver } from "./snapshot/parts.js";

export interface Posing {
  pose: Float32Array;
  mixer: Mixer;
  body: Body;
}

/** Stands in if a rebuild has lost the controller, because a rebuild must not stop a running game. */
const NO_CONTROLLER: ControllerData = { parameters: [], layers: [], body: {} };

const handleNames = new WeakMap<Character, string[]>();

/** A name keeps its handle through rebuilds that move its parameter. */
const handlesOf = shared(({ controller = NO_CONTROLLER }: CharacterData, character: Character): number[] => {
  const present = controller.parameters.map(({ name }) => name);
  const names = [...new Set([...(handleNames.get(character) ?? []), ...present])];
  handleNames.set(character, names);
  return names.map((name) => present.indexOf(name));
});

/** The parts of a controller that belong to one build of its character. */
export class ControllerBuild {
  readonly revision: number;
  /** This id is the same wherever these files are loaded, whatever was loaded before them. */
  readonly id: number;
  readonly data: ControllerData;
  /** For each handle, the index of its parameter, or -1 if that is gone. */
  readonly handles: number[];
  readonly machine: Machine;
  /** Absent for a character that was loaded without its bundle. */
  readonly posing?: Posing;
  /** All of the memory that changes as it plays, which a snapshot saves. */
  readonly parts: readonly Part[];
  /** How many numbers the parts take in a snapshot. */
  readonly savedLength: number;
  /** How many numbers the parts take in a snapshot from Clipwright 1.0, which has no keys or labels. */
  readonly bareLength: number;

  constructor(character: Character, place: Place, callbacks: LayerCallbacks) {
    const { entry, bundle } = character.contents;
    this.revision = character.revision;
    this.id = idOf(entry.data.sha256, bundle && entry.bundle.sha256);
    this.data = character.data.controller ?? NO_CONTROLLER;
    this.handles = handlesOf(character.data, character);
    const inertialize = (seconds: number): void => this.posing?.body.inertialize(seconds);
    this.machine = new Machine(character.data, this.data, { callbacks, inertialize });
    this.parts = this.machine.parts;
    if (bundle) {
      const pose = character.createPose();
      const body = new Body(character, this.data.body, pose, place, this.machine.layers);
      this.posing = { pose, mixer: Mixer.of(character), body };
      this.parts = [...this.parts, part(pose, "pose"), ...body.parts];
    }
    this.savedLength = lengthOf(this.parts);
    this.bareLength = this.parts.reduce((sum, { memory, isKey }) => sum + (isKey ? 0 : memory.length), 0);
    this.mix();
  }

  /** Makes the layers' pose. */
  mix(): void {
    const { machine, posing } = this;
    posing?.mixer.mix(machine.layers, machine.parameters, posing.pose);
  }

  /** Copies everything that still has the same name from another build's parts. Returns what no longer fits. */
  continueFrom(saved: SavedParts): string[] {
    const lost = this.machine.continueFrom(saved);
    takeOver(this.posing?.body.parts ?? [], saved);
    this.mix();
    return lost;
  }

  /**
   * Reads a snapshot from Clipwright 1.0, from `start` on. Returns false if it does not fit, and this build must then
   * be thrown away.
   */
  readBare(snapshot: ArrayLike<number>, start: number): boolean {
    readBareParts(this.parts, snapshot, start);
    return this.machine.layers.every(({ fader }) => fader.noteIds());
  }

  /** `other` must be made from the same files. */
  copy(other: ControllerBuild): void {
    copyParts(this.parts, other.parts);
  }
}
