/** Chooses how a library's motion reaches the character, and words what is doubtful in that. */

import { type FindingLocation, warning } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list, quoted, suggest } from "../../../diagnostics/wording.js";
import { plainName } from "../../../retarget/bone-names.js";
import type { Bone } from "../../../retarget/bones.js";
import { copyingFit, type Mapping, mapSkeletons, sharesNames, skeletonsOf } from "../../../retarget/choose-fit.js";
import type { Fit } from "../../../retarget/fit.js";
import type { Skeletons } from "../../../retarget/fit-copy.js";
import type { Humanoid } from "../../../retarget/humanoid.js";
import type { SourceRig } from "../common/source.js";
import { nameOf, type SourceReader } from "../common/source-request.js";
import type { Library } from "./read-library.js";

const MOST_BONES_SHOWN = 60;
const RETARGET = "List the file under sources with retarget: true.";

/** Returns undefined for a library of another skeleton that is not to be retargeted. */
export function fitOf(reader: SourceReader, library: Library, rig: SourceRig): Fit | undefined {
  const { retarget = false, bones } = library.options;
  const place = { file: nameOf(reader, library.path) };
  const skeletons = skeletonsOf(library.source.rig.nodes, rig.nodes);
  const copy = bones ? undefined : copyingFit(skeletons, !retarget);
  if (copy) return copy;
  if (!retarget && !bones) {
    if (!sharesNames(skeletons)) {
      const message = "Its clips were left out, because it does not have the character's bones.";
      reader.findings.push(warning("other-skeleton", message, RETARGET, place));
      return undefined;
    }
    const message = "It has the character's bones in other places, so its clips were retargeted.";
    reader.findings.push(warning("rig-differs", message, RETARGET, place));
  }

  const mapping = mapSkeletons({
    ...skeletons,
    given: givenMap(library, skeletons, place),
    body: reader.settings.body,
  });
  if (!mapping.fit) throw unmapped(mapping, skeletons, place);
  const doubt = bones ? undefined : doubtOf(mapping, mapping.fit);
  if (doubt) reader.findings.push(warning("retarget-doubt", doubt.message, doubt.fix, place));
  return mapping.fit;
}

function givenMap({ options }: Library, { from, onto }: Skeletons, place: FindingLocation): Map<Bone, Bone | null> {
  const find = (name: string, bones: readonly Bone[], whose: string): Bone => {
    const bone =
      bones.find((each) => each.name === name) ?? bones.find((each) => plainName(each.name) === plainName(name));
    if (bone) return bone;
    const fix = suggest(name, new Set(bones.map((each) => each.name)));
    throw failure(
      "content",
      "unknown-name",
      `The source's bones names "${name}", but ${whose} has no such bone.`,
      fix,
      place,
    );
  };
  return new Map(
    Object.entries(options.bones ?? {}).map(([own, theirs]) => [
      find(own, onto.bones, "the character's game skeleton"),
      theirs === null ? null : find(theirs, from.bones, "the file"),
    ]),
  );
}

/** One line of YAML, in which any name stays text. */
function mapLine(pairs: readonly (readonly [own: string, theirs: string])[]): string {
  return `bones: { ${pairs.map((pair) => pair.map((name) => JSON.stringify(name)).join(": ")).join(", ")} }`;
}

function mainJoints({ hips, neck, arms, legs }: Humanoid): Bone[] {
  return [hips, ...neck.slice(-1), ...[...arms, ...legs].flatMap(({ limb }) => limb)].filter(({ isTip }) => !isTip);
}

function unmapped({ source, target }: Mapping, { from, onto }: Skeletons, place: FindingLocation): Error {
  const namesOf = (bones: readonly Bone[]): string[] => bones.filter(({ isTip }) => !isTip).map(({ name }) => name);
  const lacks = [
    ["its skeleton", source],
    ["the character's skeleton", target],
  ] as const;
  const causes = lacks.flatMap(([whose, found]) =>
    "missing" in found ? `no ${list(found.missing, 6, "or")} could be recognised in ${whose}` : [],
  );
  const line =
    "hips" in source && "missing" in target
      ? mapLine(mainJoints(source).map(({ name }) => ["?", name]))
      : mapLine(
          namesOf("hips" in target ? mainJoints(target) : onto.bones)
            .slice(0, MOST_BONES_SHOWN)
            .map((name) => [name, "?"]),
        );
  const choices = namesOf("hips" in source ? onto.bones : from.bones);
  const fix = `Add this to the source in character.yaml: ${line}. Remove any pair that you do not need, and put one of these for each "?": ${list(quoted(choices), MOST_BONES_SHOWN, "or")}.`;
  return failure("content", "no-bone-map", `It cannot be retargeted, because ${list(causes)}.`, fix, place);
}

function doubtOf({ source, target }: Mapping, { links }: Fit): { message: string; fix: string } | undefined {
  if ("missing" in source && "missing" in target) return undefined;
  if ("missing" in source || "missing" in target) {
    const whose = "missing" in source ? "its skeleton" : "the character's skeleton";
    return {
      message: `No humanoid could be recognised in ${whose}, so only bones of the same names were mapped, and the feet are not planted.`,
      fix: "Check the clips. Then give the hips, the head and the joints of the limbs under bones in character.yaml, or bones: {} to keep this map.",
    };
  }
  const doubts = new Set([...source.doubts, ...target.doubts]);
  const kinds = (["arms", "legs"] as const).filter((kind) => doubts.has(kind) || doubts.has("sides"));
  if (kinds.length === 0) return undefined;
  const pairs = kinds
    .flatMap((kind) => target[kind].flatMap(({ limb }) => limb))
    .flatMap((bone) => {
      const from = links.get(bone)?.from;
      return from && !bone.isTip && !from.isTip ? [[bone.name, from.name] as const] : [];
    });
  const why = doubts.has("sides") ? "nothing shows which side is the left" : "other bones would fit nearly as well";
  return {
    message: `The ${list(kinds)} were mapped by their shape, and ${why}.`,
    fix: `Check this map, and add it to the source in character.yaml: ${mapLine(pairs)}`,
  };
}
