/** Reports what Blender animates or simulates on a character, and a game will not. */

import type { LostChannel } from "../../../blender/jobs.js";
import { type Diagnostic, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";
import { groupBy } from "../../../math/group-by.js";
import type { Chooser } from "../common/source-request.js";
import type { FoundClip } from "./found-clip.js";
import { BAKED_SIMULATIONS } from "./hazards.js";
import type { BlendSource } from "./open-sources.js";
import { curveName, isChosenCurve } from "./plan-properties.js";

// A warning names this many channels, so that none goes unnamed in practice.
const MOST_NAMED = 40;
const OF_MATERIALS: LostChannel["kind"][] = ["material", "uv-warp", "placement"];

type Wording = (channels: LostChannel[]) => [message: string, fix: string];

const WORDINGS: Record<LostChannel["kind"], Wording> = {
  material: (channels) => [
    `A game cannot animate ${named(channels, ({ holder, name, path }) => `${name ?? path} in material "${holder}"`)}. The material stays as it is at rest.`,
    "Animate a value that only multiplies a texture, an unlinked input of the shader, or the Mapping of an image. " +
      "A material can follow an object's property only if no other object has that material.",
  ],
  custom(channels) {
    const names = channels.map(({ holder, name }) => curveName({ holder: holder ?? "", name: name ?? "" }));
    return [
      `No driver reads these animated custom properties, and they are not exported: ${list(quoted(new Set(names)), MOST_NAMED)}.`,
      "To let the game read one, add its name to export.curves. Otherwise delete its keys.",
    ];
  },
  "uv-warp": (channels) => [
    `${named(channels, ({ owner, name }) => `Modifier "${name}" on "${owner}"`)} warps some faces only in part, so the UVs stay as they are at rest.`,
    "Give each face's vertices a weight of all 1 or all 0 in its vertex group, and apply any Mirror modifier above it.",
  ],
  placement: (channels) => [
    `A game cannot move ${named(channels, ({ holder, owner, name }) => `a texture of material "${holder}" with ${name === null ? "" : `modifier "${name}" on `}"${owner}"`)}. The texture stays as it is at rest.`,
    "Use one image that a UV map places, and move it with a Mapping node or a UV Warp modifier.",
  ],
  instance: (channels) => [
    `A game cannot hide one object of an instance, so it always shows ${named(channels, ({ owner }) => `"${owner}"`)}.`,
    "Animate the visibility of the whole instance, or parent the object to the rig by itself.",
  ],
  switch: (channels) => [
    `A game cannot switch ${named(channels, ({ owner, name }) => `modifier "${name}" on "${owner}"`)} on and off. The model is as the viewport shows it at rest.`,
    "To hide faces, make them an object and animate its visibility. To move a texture, animate a UV Warp's offset.",
  ],
  setting: (channels) => [
    `These are keyed or driven, but glTF cannot animate them: ${named(channels, ({ owner, path }) => `${owner}: ${path}`)}.`,
    "Delete their keys or drivers, or make the effect in the game.",
  ],
};

function named(channels: readonly LostChannel[], nameOf: (channel: LostChannel) => string): string {
  return list(new Set(channels.map(nameOf)), MOST_NAMED);
}

/** `clips` are the source's clips that are built. A channel that only other actions key is not lost. */
export function lostChannelFindings(
  { settings }: Chooser,
  source: BlendSource,
  clips: readonly FoundClip[],
): Diagnostic[] {
  const played = new Set(
    clips.flatMap(({ take, parts }) => [
      ...take.bindings.map(({ action }) => action),
      ...parts.map(({ action }) => action.id),
    ]),
  );
  const isLost = ({ kind, holder, name, actions }: LostChannel): boolean =>
    (actions?.some((action) => played.has(action)) ?? true) &&
    (kind === "custom"
      ? !isChosenCurve({ holder: holder ?? "", name: name ?? "" }, settings.export.curves)
      : !OF_MATERIALS.includes(kind) || settings.export.materials);
  return [...groupBy(source.inspection.lostChannels.filter(isLost), ({ kind }) => kind)].map(([kind, channels]) =>
    warning("channel-lost", ...WORDINGS[kind](channels), { file: source.home.name }),
  );
}

export function simulationFindings({ settings }: Chooser, { inspection, home }: BlendSource): Diagnostic[] {
  return inspection.objects.flatMap(({ name: object, simulations }) =>
    simulations.flatMap(({ name, type }) => {
      const canBeBaked = BAKED_SIMULATIONS.includes(type);
      if (canBeBaked && settings.export.simulate) return [];
      const fix = canBeBaked
        ? "Set export.simulate: true, which bakes it into each clip. If the game simulates it, turn not-simulated off."
        : "Only cloth and soft bodies can be baked. Bake it to keys in Blender, or make the effect in the game.";
      return warning("not-simulated", `The simulation "${name}" on "${object}" is not exported.`, fix, {
        file: home.name,
      });
    }),
  );
}
