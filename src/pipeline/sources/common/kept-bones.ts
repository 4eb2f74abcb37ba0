import { SCALE_SUFFIX, SHEAR_SUFFIXES, segmentName } from "../../../clip/skeleton.js";
import { allWrittenBoxes } from "../../../config/combat-settings.js";
import { warning } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { suggest } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { BoneFacts, RigFacts } from "./rig-facts.js";
import type { Chooser } from "./source-request.js";

export interface KeptBones {
  /** Maps each kept bone, in the source's order, to its parent in the game. A top bone's parent is undefined. */
  parents: Map<string, string | undefined>;
  /** The bone itself if it is kept, or else its nearest kept ancestor. */
  standIn(bone: string): string | undefined;
}

/** Keeps the deforming bones, their roots, the bones that settings name, and the bones that hold an object. */
export function chooseBones(chooser: Chooser, facts: RigFacts): KeptBones {
  const { bones } = facts;
  const byName = new Map(bones.map((bone) => [bone.name, bone]));
  const ancestors = (name: string): string[] => {
    const line: string[] = [];
    for (let parent = byName.get(name)?.parent; parent; parent = byName.get(parent)?.parent) line.push(parent);
    return line;
  };
  // Rigify's controls hang from loose helper bones, which follow its root by constraints.
  const root = bones.find(({ name, parent }) => parent === null && name.toLowerCase() === "root")?.name;
  const rootOf = (name: string): string | undefined => {
    const top = ancestors(name).at(-1);
    return top === undefined || byName.get(top)?.deforms ? top : (root ?? top);
  };
  const kept = keptNames(chooser, facts, rootOf);

  // Rigify's DEF- bones are parented to controls. The ORG- bones that they copy have the body's true hierarchy.
  const above = (name: string): string | undefined => {
    const twins = (bone: string): string[] => [bone, bone.replace(/^ORG-/, "DEF-")];
    const fits = (other: string): boolean => kept.has(other) && other !== name && !ancestors(other).includes(name);
    return [...ancestors(name).flatMap(twins), rootOf(name) ?? name].find(fits);
  };
  const overrides = new Map(Object.entries(chooser.settings.export.bones.parents));
  const parents = new Map(
    bones.filter(({ name }) => kept.has(name)).map(({ name }) => [name, overrides.get(name) ?? above(name)]),
  );
  for (const name of parents.keys()) {
    const line = [name];
    for (
      let parent = parents.get(name);
      parent !== undefined && line.length <= parents.size;
      parent = parents.get(parent)
    ) {
      line.push(parent);
      if (parent === name)
        throw failure(
          "content",
          "bone-cycle",
          `These bones are each other's parents: ${line.join(" → ")}.`,
          "Correct export.bones.parents.",
        );
    }
  }
  return { parents, standIn: (name) => (kept.has(name) ? name : above(name)) };
}

function keptNames(chooser: Chooser, facts: RigFacts, rootOf: (name: string) => string | undefined): Set<string> {
  const { export: settings, namedBones, sockets, combat } = chooser.settings;
  const { bones } = facts;
  const names = bones.map(({ name }) => name);
  const pinned = settings.joints?.filter((joint) => joint !== facts.armature.name || names.includes(joint));
  const named: [setting: string, bone: string][] = [
    ...Object.entries(namedBones),
    // A socket or a box may also name an object.
    ...Object.entries(sockets).filter(([, target]) => names.includes(target)),
    ...allWrittenBoxes(combat).flatMap(({ bone, to }) =>
      names.filter((name) => name === bone || name === to).map((name) => ["a box", name]),
    ),
    ...Object.entries(settings.bones.parents)
      .flat()
      .map((bone): [string, string] => ["export.bones.parents", bone]),
    ...(pinned ?? []).map((joint): [string, string] => [
      "export.joints",
      names.includes(joint) ? joint : boneOfJoint(joint, bones, chooser),
    ]),
  ].filter(([, bone]) => bone !== facts.armature.name || names.includes(bone)) as [string, string][];
  for (const [setting, bone] of named.filter(([, bone]) => !names.includes(bone))) {
    throw failure(
      "content",
      "unknown-name",
      `${setting} names "${bone}", but "${facts.armature.name}" has no such bone.`,
      suggest(bone, names),
      { file: facts.file },
    );
  }
  if (pinned) return new Set(named.map(([, bone]) => bone));

  for (const pattern of settings.bones.keep.filter((item) => !item.includes("*") && !names.includes(item))) {
    chooser.findings.push(
      warning("unknown-name", `export.bones.keep has "${pattern}", which is not a bone.`, suggest(pattern, names)),
    );
  }
  const isWanted = ({ name, deforms }: BoneFacts): boolean =>
    deforms ||
    chooser.settings.spec.bones?.includes(name) ||
    matchesAny(name, settings.bones.keep) ||
    facts.holders.includes(name);
  // If no bone deforms or is otherwise wanted, every bone is kept, since there is nothing else to animate.
  const wanted = (bones.some(isWanted) ? bones.filter(isWanted) : bones).map(({ name }) => name);
  const rooted = [...wanted, ...wanted.flatMap((name) => rootOf(name) ?? [])];
  return new Set([
    ...rooted.filter((name) => !matchesAny(name, settings.bones.drop)),
    ...named.map(([, bone]) => bone),
  ]);
}

/** The bone that a pinned joint was added to. */
function boneOfJoint(joint: string, bones: readonly BoneFacts[], { settings }: Chooser): string {
  const without = (...suffixes: string[]): string => joint.replace(new RegExp(`(${suffixes.join("|")})_*$`), "");
  const end = Number(/\d+$/.exec(joint)?.[0]);
  const bendy = bones.find(
    ({ name, segments, deforms }) => deforms && segments > 1 && end <= segments && segmentName(name, end) === joint,
  );
  const exactOwner = bendy?.name ?? without(...SHEAR_SUFFIXES);
  if (exactOwner === joint) return without(SCALE_SUFFIX);
  if (settings.export.skin === "exact") return exactOwner;
  const message = `export.joints names "${joint}", which only an exact skin has.`;
  throw failure("content", "unknown-name", message, "Set export.skin: exact, or take the joint out of the list.");
}
