import type { ControllerData } from "../format/controller-data.js";
import type { Character } from "../runtime/character.js";
import type { Place } from "../runtime/place.js";
import { idOf } from "../runtime/snapshot.js";
import { Body } from "./body/body.js";
import type { LayerCallbacks } from "./machine/layer.js";
import { Machine } from "./machine/machine.js";
import { Mixer } from "./machine/mixer.js";
import { lengthOf, type Part, part, type SavedParts, takeOver } from "./parts.js";

export interface Posing {
  pose: Float32Array;
  mixer: Mixer;
  body: Body;
}

/** What a rebuild that has lost the controller leaves, since it must not stop a game that is running. */
const NO_CONTROLLER: ControllerData = { parameters: [], layers: [], body: {} };

const handleNames = new WeakMap<Character, string[]>();

/** All of a controller that belongs to one build of its character. */
export class ControllerBuild {
  readonly revision: number;
  /** The same wherever these files are loaded, whatever was loaded before them. */
  readonly id: number;
  readonly data: ControllerData;
  /** For each handle, the index of its parameter, or -1 if that is gone. */
  readonly handles: number[];
  readonly machine: Machine;
  /** Absent for a character that was loaded without its bundle. */
  readonly posing?: Posing;
  /** All that changes. */
  readonly parts: readonly Part[];
  /** How many numbers the parts take in a snapshot. */
  readonly savedLength: number;

  constructor(character: Character, place: Place, callbacks: LayerCallbacks) {
    const { entry, bundle } = character.contents;
    this.revision = character.revision;
    this.id = idOf(entry.data.sha256, bundle && entry.bundle.sha256);
    this.data = character.data.controller ?? NO_CONTROLLER;
    this.handles = handlesOf(character, this.data);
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
    this.mix();
  }

  /** Makes the layers' pose. */
  mix(): void {
    const { machine, posing } = this;
    posing?.mixer.mix(machine.layers, machine.parameters, posing.pose);
  }

  /** A new build goes on from another's parts, with all that still has its name. Returns what it had no place for. */
  continueFrom(saved: SavedParts): string[] {
    const lost = this.machine.continueFrom(saved);
    takeOver(this.posing?.body.parts ?? [], saved);
    this.mix();
    return lost;
  }
}

/** A name keeps its handle through rebuilds that move its parameter. */
function handlesOf(character: Character, { parameters }: ControllerData): number[] {
  const present = parameters.map(({ name }) => name);
  const names = [...new Set([...(handleNames.get(character) ?? []), ...present])];
  handleNames.set(character, names);
  return names.map((name) => present.indexOf(name));
}
