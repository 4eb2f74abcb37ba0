/** Says which boxes each clip has on which of its frames, for an editor that shows clips and not states. */

import type { Anchor } from "../clip/box-shapes.js";
import type { Rig } from "../clip/rig.js";
import type { CharacterSettings } from "../config/character-settings.js";
import type { Project } from "../config/project.js";
import type { CharacterData } from "../format/character-data.js";
import { type BoxData, boxesOfState, type GameData } from "../format/combat-data.js";
import type { BoxRole } from "../format/state-boxes.js";
import { plainState, TIME_SLACK, Timing } from "../format/timing.js";
import { affine, axisLength, transformPoint } from "../math/affine.js";
import { type BoxRule, BoxRules } from "../pipeline/data/boxes/box-rules.js";
import type { PlannedClip } from "../pipeline/plan/planned-clip.js";
import type { CharacterSource } from "../pipeline/sources/common/source.js";

export interface OutlinedBox {
  role: BoxRole;
  name: string;
  /** In the clip's frames. Default: 1. */
  first?: number;
  /** Default: the clip's last frame. */
  last?: number;
  group?: string;
  data?: GameData;
  /** Absent if an object in the source gives the shape. */
  ends?: OutlinedEnd[];
}

/** A ball at one end of a capsule. Its numbers are in the own space of the bone or the object that it is `on`. */
interface OutlinedEnd {
  on: string;
  offset: number[];
  radius: number;
}

const ROLES = ["hitboxes", "hurtboxes"] as const;

/** @internal */
export class BoxOutliner {
  /** Most hurtboxes are the same in every clip, so each is listed once. */
  readonly boxes: OutlinedBox[] = [];
  readonly #indices = new Map<string, number>();
  readonly #rules: BoxRules;

  constructor(
    private readonly source: CharacterSource,
    private readonly data: CharacterData,
    settings: CharacterSettings,
    { dataShapes }: Project,
  ) {
    // The build has reported the mistakes already.
    this.#rules = new BoxRules(source, settings, dataShapes, { findings: [], placeOf: settings.placeOf });
  }

  /** Gives indices in `boxes`. `state` is the state that the clip was made for, if there is one. */
  indicesOf(clip: PlannedClip, state: string | undefined): number[] | undefined {
    const { clips, states, boxes } = this.data;
    if (state === undefined && Object.hasOwn(states, clip.name)) return undefined;
    const played = state === undefined ? plainState(clip.name, clips[clip.name]) : states[state];
    const onGround = boxesOfState(boxes, state ?? clip.name);
    const baked = played.clip === clip.name ? onGround : onGround?.air;
    if (!baked) return undefined;

    const timing = new Timing(played, clips[clip.name]);
    const rules = this.#rules.of(state ?? clip.name, timing, clip.source);
    const outlined = ROLES.flatMap((role) =>
      (baked[role] ?? []).flatMap((run) =>
        spansOf(run, rules[role], baked.frames).map(({ first, last, rule }) => ({
          role,
          name: run.name,
          ...inClipFrames(timing, first, last < baked.frames ? last : undefined),
          group: run.group,
          data: run.data,
          ends: endsOf(rule, this.source.rig),
        })),
      ),
    );
    return outlined.map((box) => this.#indexOf(box));
  }

  #indexOf(box: OutlinedBox): number {
    const key = JSON.stringify(box);
    const index = this.#indices.get(key) ?? this.boxes.push(box) - 1;
    this.#indices.set(key, index);
    return index;
  }
}

/** A box may move to another bone within one run, so the run is cut wherever its rule changes. */
function spansOf({ name, first = 1, last }: BoxData, rules: readonly BoxRule[], frames: number) {
  const end = last ?? frames;
  const own = rules.filter((rule) => rule.name === name);
  const cuts = own.flatMap(({ ranges = [] }) => ranges.flatMap((range) => [range.first, range.last + 1]));
  const starts = [...new Set([first, ...cuts.filter((cut) => cut > first && cut <= end)])].sort((a, b) => a - b);
  return starts.map((start, at) => ({
    first: start,
    last: (starts[at + 1] ?? end + 1) - 1,
    rule: own.findLast(({ ranges }) => ranges?.some((range) => start >= range.first && start <= range.last) ?? true),
  }));
}

function inClipFrames(timing: Timing, first: number, last: number | undefined): Pick<OutlinedBox, "first" | "last"> {
  const clock = Float64Array.of(first - 1, last ?? 0);
  timing.toClipTime(clock, 0, 0);
  timing.toClipTime(clock, 1, 0);
  return {
    first: first > 1 ? Math.floor(clock[0] + TIME_SLACK) + 1 : undefined,
    last: last && Math.ceil(clock[1] - TIME_SLACK),
  };
}

function endsOf(rule: BoxRule | undefined, { nodes }: Pick<Rig, "nodes">): OutlinedEnd[] | undefined {
  const shape = rule?.box?.shape;
  if (!shape || "source" in shape) return undefined;
  const rounded = (number: number): number => Number(number.toPrecision(5));
  return [shape.from, shape.to].map(({ node, offset }: Anchor) => {
    const correction = affine(nodes[node].correction);
    return {
      on: nodes[node].name,
      offset: transformPoint(correction, 0, ...offset).map(rounded),
      radius: rounded(shape.radius * axisLength(correction, 0, 0)),
    };
  });
}
