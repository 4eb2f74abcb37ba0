/** Turns the settings and the source's own boxes into rules, which say what boxes a state has on which frames. */

import type { Anchor, BoxShape, SourceBox } from "../../../clip/box-shapes.js";
import { nodeNamed, type RigNode } from "../../../clip/rig.js";
import { swapSides } from "../../../clip/sides.js";
import type { CharacterSettings } from "../../../config/character-settings.js";
import type { WrittenBox } from "../../../config/combat-settings.js";
import { type DataShapes, dataIssues } from "../../../config/data-shapes.js";
import { error, type FindingLocation } from "../../../diagnostics/diagnostic.js";
import { suggest } from "../../../diagnostics/wording.js";
import type { GameData } from "../../../format/combat-data.js";
import type { BoxRole } from "../../../format/state-boxes.js";
import { ACTIVE, type FrameRange, windowsNamed } from "../../../format/state-windows.js";
import type { Timing } from "../../../format/timing.js";
import type { Vector3 } from "../../../math/affine.js";
import { type Mistakes, rangesOf } from "../../../spec/frame-ranges.js";
import { isAttack } from "../../../spec/state-table.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { CharacterSource, SourceClip } from "../../sources/common/source.js";

/** Of the rules for one name that cover a frame, the last holds. */
export interface BoxRule {
  name: string;
  /** Absent if it covers every frame. */
  ranges?: FrameRange[];
  /** Absent if the rule turns the box off. */
  box?: { shape: BoxShape; group?: string; data?: GameData };
  /** The source turns the box on and off. `ranges` then hold only in a clip that never turns it off. */
  followsSource?: boolean;
}

export type RuleSettings = Pick<CharacterSettings, "combat" | "sockets" | "states">;

const HOLDERS = { hitboxes: "hitbox", hurtboxes: "hurtbox" } as const;

export class BoxRules {
  /** The hurtboxes of every state. */
  readonly standing: BoxRule[];

  constructor(
    private readonly source: CharacterSource,
    private readonly settings: RuleSettings,
    private readonly shapes: DataShapes,
    private readonly mistakes: Mistakes,
  ) {
    const written = settings.combat.hurtboxes;
    const unwritten = source.boxes.filter(
      (box) => box.role === "hurtboxes" && !written.some(({ name }) => name === box.name),
    );
    this.standing = [
      ...written.map((box) => ({ name: box.name, box: this.#boxOf("hurtboxes", box), followsSource: true })),
      ...unwritten.map((box) => this.#sourceRule(box)),
    ];
  }

  /** `clip` is absent if the state has no clip of its own. */
  of(state: string, timing: Timing, clip: SourceClip | undefined): Record<BoxRole, BoxRule[]> {
    const { hitboxes = [], hurtboxes = [] } = this.settings.combat.states.get(state) ?? {};
    const unwritten = this.source.boxes.filter(
      (box) => box.role === "hitboxes" && !hitboxes.some(({ name, off }) => name === box.name && !off),
    );
    const hitsIn = ({ object }: SourceBox): boolean =>
      this.source.clips.some(({ keyedBoxes }) => keyedBoxes.includes(object))
        ? clip?.keyedBoxes.includes(object) === true
        : isAttack(this.settings.states.get(state));
    const active = windowsNamed(timing.state, ACTIVE);
    const drawn = (clip ? unwritten : []).map((box) => ({
      ...this.#sourceRule(box),
      ranges: hitsIn(box) ? active : [],
    }));
    return {
      hitboxes: this.#withWritten("hitboxes", drawn, hitboxes, state, timing),
      hurtboxes: this.#withWritten("hurtboxes", this.standing, hurtboxes, state, timing),
    };
  }

  #withWritten(
    role: BoxRole,
    given: readonly BoxRule[],
    written: readonly WrittenBox[],
    state: string,
    timing: Timing,
  ): BoxRule[] {
    const rules = [...given];
    for (const box of written) {
      const { name, path, off, during = role === "hitboxes" && !off ? ACTIVE : undefined } = box;
      const ranges =
        during === undefined ? undefined : rangesOf(during, state, timing, [...path, "during"], this.mistakes);
      if (!off) {
        rules.push({ name, ranges, box: this.#boxOf(role, box) });
        continue;
      }
      const known = new Set(
        [...rules, ...this.source.boxes.filter((each) => each.role === role)].map((each) => each.name),
      );
      const names = [...known].filter((other) => matchesAny(other, [name]));
      if (names.length === 0)
        this.#refuse("unknown-name", `There is no ${HOLDERS[role]} "${name}" to turn off.`, suggest(name, known), path);
      rules.push(...names.map((other) => ({ name: other, ranges })));
    }
    return rules;
  }

  #sourceRule(source: SourceBox): BoxRule {
    const { role, name, object } = source;
    return {
      name,
      box: this.#boxOf(role, { name, path: [object] }, { file: this.source.files[0].name }),
      followsSource: true,
    };
  }

  /** What the settings leave out comes from the character's own hurtbox of that name, and then from the source's box. */
  #boxOf(role: BoxRole, own: WrittenBox, place?: FindingLocation): BoxRule["box"] {
    const standing =
      role === "hurtboxes" ? this.settings.combat.hurtboxes.find(({ name }) => name === own.name) : undefined;
    const source = this.source.boxes.find((box) => box.role === role && box.name === own.name);
    // A box that moves to another bone leaves its offsets behind.
    const written = { ...(own.bone === undefined ? standing : { radius: standing?.radius }), ...own };
    const shape = this.#shapeOf(role, written, source);
    if (!shape) return undefined;

    const { group = own.group, ...sourceData } = "source" in shape ? shape.source.data : {};
    const declared = this.shapes[HOLDERS[role]];
    const data = mergedData(mergedData(declared && {}, standing?.data), own.data);
    const at = place ? own.path : [...own.path, "data"];
    for (const { path, message, fix } of dataIssues(declared, mergedData(sourceData, data), at))
      this.mistakes.findings.push(error("bad-data", message, fix, place ?? this.mistakes.placeOf(path)));
    return { shape, group: own.group ?? group?.toString(), data };
  }

  #shapeOf(role: BoxRole, written: WrittenBox, source: SourceBox | undefined): BoxShape | undefined {
    const { bone, offset, to, shape, radius, path } = written;
    if (source && [bone, offset, to, shape].every((field) => field === undefined)) return { source, radius };
    if (bone === undefined || radius === undefined) {
      const message = `${path.join(".")} has no ${bone === undefined ? "bone" : "radius"}.`;
      return this.#refuse("bad-box", message, "Give it a bone and a radius, or the name of a box to change.", path);
    }
    if (shape === "sphere" && to !== undefined)
      return this.#refuse(
        "bad-box",
        `${path.join(".")} is a sphere, and also has a to.`,
        "Remove one of the two.",
        path,
      );

    const start: Vector3 = offset ?? [0, 0, 0];
    const from = this.#anchor(bone, start, [...path, "bone"]);
    if (!from) return undefined;
    const isCapsule = (shape ?? (role === "hitboxes" ? "sphere" : "capsule")) === "capsule";
    const length = isCapsule ? this.source.rig.nodes[from.node].length : 0;
    const end =
      typeof to === "string"
        ? this.#anchor(to, [0, 0, 0], [...path, "to"])
        : this.#anchor(bone, to ?? [start[0], start[1] + length, start[2]], path);
    return end && { from, to: end, radius };
  }

  #anchor(name: string, [x, y, z]: Vector3, path: PropertyKey[]): Anchor | undefined {
    const { rig, boneNames } = this.source;
    const { sockets } = this.settings;
    const isSocket = Object.hasOwn(sockets, name) && !boneNames.includes(name);
    const node = nodeNamed(rig.nodes, isSocket ? sockets[name] : name);
    // A bone's node keeps the source's axes. An object's has Y up.
    if (node >= 0) return { node, offset: rig.nodes[node].kind === "bone" ? [x, y, z] : [x, z, -y] };
    const known = new Set([...boneNames, ...Object.keys(sockets), ...rig.nodes.map((each) => each.name)]);
    const message = `${path.join(".")} names "${name}", but the character has no such bone, socket or attached object.`;
    return this.#refuse("unknown-name", message, suggest(name, known), path);
  }

  #refuse(code: string, message: string, fix: string, path: PropertyKey[]): undefined {
    this.mistakes.findings.push(error(code, message, fix, this.mistakes.placeOf(path)));
  }
}

/** A mirrored punch is thrown with the other fist, so the source's hitbox goes with it. A sword stays in its hand. */
export function swapsSides({ role, node }: SourceBox, nodes: readonly RigNode[]): boolean {
  return role === "hitboxes" && nodes[nodes[node].parent]?.kind !== "object";
}

/** The source with its boxes named as a mirrored clip shows them. The settings of such a state use those names. */
export function withSidesSwapped(source: CharacterSource): CharacterSource {
  const swapped = (box: SourceBox) => (swapsSides(box, source.rig.nodes) ? { ...box, name: swapSides(box.name) } : box);
  return { ...source, boxes: source.boxes.map(swapped) };
}

/** Two sets of fields are joined. Any other JSON replaces what is under it. */
export function mergedData(under: GameData | undefined, over: GameData | undefined): GameData | undefined {
  const hasFields = (data: unknown): data is object =>
    typeof data === "object" && data !== null && !Array.isArray(data);
  if (over === undefined) return under;
  return hasFields(under) && hasFields(over) ? { ...under, ...over } : over;
}
