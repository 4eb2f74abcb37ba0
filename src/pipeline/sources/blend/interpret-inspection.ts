/** Decides what the facts of Blender's `inspect` job mean for the character. */

import type {
  ActionPart,
  ChannelSet,
  Inspection,
  InspectionFacts,
  ObjectFacts,
  OwnerFacts,
} from "../../../blender/jobs.js";
import { failedDrivers } from "./failed-drivers.js";

type KeyEffects = Pick<ActionPart, "keysHeld" | "ignored">;

export function interpretInspection({ channelSets, ...facts }: InspectionFacts): Inspection {
  // Parts that share a set of channels also share their owners, so each set is judged once.
  const effects: KeyEffects[] = [];
  return {
    ...facts,
    objects: facts.objects.map((object) => ({ ...object, moves: movesByItself(object) })),
    owners: facts.owners.map((owner) => ({ ...owner, onlyPlaysAlong: onlyPlaysAlong(owner, facts.owners[0]) })),
    actions: facts.actions.map((action) => ({
      ...action,
      parts: action.parts.map(({ channelSet, ...part }) => {
        effects[channelSet] ??= keyEffects(channelSets[channelSet], part.owners[0]);
        return { ...part, ...effects[channelSet] };
      }),
    })),
    failedDrivers: failedDrivers(facts.failedDrivers),
  };
}

/** A driver on a modifier changes the object's shape, but does not move the object. */
function movesByItself({ isKeyed, drivenPaths, hasConstraints, hasVertexParent }: ObjectFacts): boolean {
  return isKeyed || hasConstraints || hasVertexParent || drivenPaths.some((path) => !path.startsWith("modifiers"));
}

/**
 * Another character's keys play along, but make no clip and do not set a clip's length. The same goes for a lattice's.
 * A second armature that skins nothing is taken for a control rig of this character.
 */
function onlyPlaysAlong(owner: OwnerFacts, rig: OwnerFacts): boolean {
  return owner !== rig && (owner.isAttacker || owner.skinsObjects || owner.onlyDeforms);
}

function keyEffects({ unusual, rotationModePaths }: ChannelSet, firstOwner: string): KeyEffects {
  const keysHeld: string[] = [];
  const ignored: ActionPart["ignored"] = {};
  const keyedModes = new Set(rotationModePaths);
  // Keys for another rotation mode do take effect if the action also keys the mode.
  const keysItsMode = (path: string): boolean => keyedModes.has(path.replace(/rotation_[a-z_]+$/, "rotation_mode"));
  for (const { path, owner, target, savedValue } of unusual) {
    if (target === "visibility") {
      ignored[path] = "visibility";
    } else if (target === "absent") {
      if (owner === firstOwner) ignored[path] = "absent";
    } else if (target === "other-rotation-mode" && !keysItsMode(path)) {
      ignored[path] = "rotation-mode";
    } else if (savedValue !== null) {
      keysHeld.push(savedValue);
    }
  }
  return { keysHeld, ignored };
}
