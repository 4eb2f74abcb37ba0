import type { CharacterMembers, Inspection, SurveyedArmature, SurveyedObject } from "../../../blender/jobs.js";
import { digestOf } from "../../../cache/digest.js";
import { inOrder } from "../../../concurrency/in-order.js";
import { error, warning } from "../../../diagnostics/diagnostic.js";
import { failure, throwIfErrors } from "../../../diagnostics/failure.js";
import { count, list, quoted, suggest } from "../../../diagnostics/wording.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { SourceReader } from "../common/source-request.js";
import { allPaths, type SourceOptions } from "../discovery/source-files.js";
import { armatureNamed, armaturesIn, chooseAnimatedArmature, chooseModelArmature } from "./armature.js";
import { interpretInspection } from "./interpret-inspection.js";
import { belongsTo, joinArmatures } from "./joined-armatures.js";
import { reportLeftOut } from "./left-out.js";
import { withLinkedFiles } from "./linked-files.js";
import { reportLink } from "./links.js";
import { chooseModelFile, missingRig } from "./model-file.js";
import { chooseObjects, isStandIn } from "./objects.js";
import { openFile } from "./open-file.js";
import type { OpenedFile } from "./opened-file.js";
import { swapsIn } from "./palette-swaps.js";
import { withStandIns } from "./prop-files.js";
import { runJob } from "./run-job.js";

/** The character as it appears in one file. */
export interface BlendSource {
  /**
   * The file that Blender opens, with the linked files that can move the rig. For borrowed actions, it is the model's.
   */
  file: OpenedFile;
  /** The file that the actions and markers are in. */
  home: OpenedFile;
  armature: SurveyedArmature;
  objects: SurveyedObject[];
  members: CharacterMembers;
  inspection: Inspection;
}

export interface BlendSources {
  model: BlendSource;
  /** Every source, starting with the model. */
  all: BlendSource[];
}

/** Opens a character's files, finds which holds the model, and inspects the character in each. */
export async function openSources(reader: SourceReader): Promise<BlendSources> {
  const { settings } = reader;
  const { own, model: named, listed } = reader.files;
  const files = withStandIns(reader, await inOrder(allPaths(reader.files).map((path) => openFile(reader, path))));
  const modelFile = chooseModelFile(
    reader,
    files.filter(({ path }) => own.includes(path)),
    files,
    files.find(({ path }) => path === named),
  );
  const modelOptions = listed.get(modelFile.path) ?? {};
  const armature = modelOptions.armature
    ? armatureNamed(modelFile, modelOptions.armature, "The source's armature")
    : chooseModelArmature(reader, modelFile);
  const model = draftOf(
    reader,
    modelFile,
    armature,
    (other, soFar) =>
      belongsTo(soFar.survey, other, soFar.armature) && !matchesAny(other.name, settings.export.objects.exclude),
  );
  const { objects } = model;
  if (modelFile.survey.placeholders.length > 0 && objects.every(({ isEmpty }) => isEmpty)) throw missingRig(modelFile);
  reportLeftOut(reader, model.file, model.armature, objects);

  const others = files
    .filter((file) => file !== modelFile)
    .flatMap((file) => animationSource(reader, file, model, listed.get(file.path) ?? {}) ?? []);
  const drafts = [model, ...others];
  for (const { home } of drafts)
    for (const library of home.libraries) reportLink(reader, library, home.name, home.survey.placeholders);
  const all = await inOrder(
    drafts.map((draft) => inspect(reader, draft, listed.get(draft.home.path) ?? {}, draft === model)),
  );
  return { model: all[0], all };
}

type Draft = Omit<BlendSource, "members" | "inspection"> & Pick<CharacterMembers, "joined">;

function draftOf(
  { settings }: SourceReader,
  opened: OpenedFile,
  rig: SurveyedArmature,
  isJoined: Parameters<typeof joinArmatures>[2],
): Draft {
  const { survey, armature, joined } = joinArmatures(opened.survey, rig, isJoined);
  const file = { ...opened, survey };
  return { file, home: file, armature, joined, objects: chooseObjects(survey, armature, settings) };
}

function ownBonesOf({ armature, joined }: Draft): SurveyedArmature {
  return { ...armature, bones: armature.bones.filter((bone) => !joined.some(({ names }) => names.includes(bone))) };
}

/** Returns undefined for a file that has no animation for this character. */
function animationSource(
  reader: SourceReader,
  file: OpenedFile,
  model: Draft,
  options: SourceOptions,
): Draft | undefined {
  const { survey } = file;
  const names = new Set(model.objects.map(({ name }) => name));
  const standIn = survey.armatures.find(isStandIn);
  // Only its objects' names show that a file has a copy of the prop.
  const hasArmature = standIn ? survey.objects.some(({ name }) => names.has(name)) : armaturesIn(survey).length > 0;
  if (!hasArmature && survey.placeholders.length > 0) throw missingRig(file);
  if (survey.actionCount === 0) return undefined;
  if (options.useModelRig || !hasArmature) {
    const keyInputs = { ...model.file.keyInputs, "the file of actions": file.keyInputs };
    const digest = digestOf([model.file.document.digest, file.document.digest]);
    const document = { ...model.file.document, borrowFrom: file.document.path, digest };
    const blender = file.release > model.file.release ? file.blender : model.file.blender;
    const reads = [...model.file.reads, ...file.reads];
    return { ...model, file: { ...model.file, name: file.name, blender, document, keyInputs, reads }, home: file };
  }

  const armature = options.armature
    ? armatureNamed(file, options.armature, "The source's armature")
    : (standIn ?? chooseAnimatedArmature(reader, file, ownBonesOf(model), options.relativeTo));
  if (!armature) {
    const message = `Its actions were left out, because no armature in it has the bones of "${model.armature.name}".`;
    reader.findings.push(
      warning("other-skeleton", message, "If it is not an animation file, start its name with an underscore.", {
        file: file.name,
      }),
    );
    return undefined;
  }
  const isJoined = ({ name, inScene }: SurveyedArmature): boolean =>
    inScene === armature.inScene && model.joined.some(({ names: [own] }) => own.replace(/_+$/, "") === name);
  const draft = draftOf(reader, file, armature, isJoined);
  return { ...draft, objects: draft.objects.filter(({ name }) => names.has(name)) };
}

async function inspect(
  reader: SourceReader,
  draft: Draft,
  options: SourceOptions,
  withModel: boolean,
): Promise<BlendSource> {
  const { armature, joined, objects } = draft;
  const { limits, scripts } = reader.project;
  if (armature.bones.length > limits.bones) {
    const message = `"${armature.name}" has ${count(armature.bones.length, "bone")}, and the limit is ${limits.bones}.`;
    throw failure("content", "limit", message, "Remove bones, or raise limits.bones.", { file: draft.file.name });
  }
  const members = {
    armature: isStandIn(armature) ? null : armature.id,
    joined,
    objects: objects.map(({ id }) => id),
    origin: originOf(draft, options),
    swaps: swapsIn(reader, draft.file).flatMap(({ fromId, toId }): [string, string][] =>
      toId ? [[fromId, toId]] : [],
    ),
  };
  const inspectIn = async (file: OpenedFile, kind: string): Promise<Inspection> => {
    const { meta } = await reader.cache.run({
      kind,
      subject: file.name,
      inputs: { ...file.keyInputs, "the choice of objects": [members, withModel] },
      make: (key) => runJob(reader, file, { kind: "inspect", members, withModel }, { key }),
    });
    return interpretInspection(meta);
  };
  // Only an inspection can list the linked files that move the rig. Those files can change the rest pose that the
  // inspection finds, so it is then run again with them.
  const first = await inspectIn(draft.file, "rig and actions");
  const fingerprints = [first.motion, ...first.objects.flatMap(({ placement }) => placement ?? [])];
  const moving = fingerprints.flatMap(({ shapingFiles }) => shapingFiles);
  const { file, located } = await withLinkedFiles(reader, draft.file, moving);
  for (const each of located) reportLink(reader, each, file.name);
  const inspection =
    moving.length > 0 ? withFingerprintsOf(first, await inspectIn(file, "rig and actions with linked files")) : first;

  const blocked = inspection.failedDrivers.filter(({ needsPython }) => needsPython && !scripts);
  const fix = "Use a simple expression, or if you trust the file set scripts: true in the config.";
  const findings = blocked.map(({ label, expression, onlyShows }) => {
    const message = `The driver on ${label} needs Python ("${expression}"), and scripts are off.`;
    const place = { file: file.name };
    return onlyShows ? warning("driver-failed", message, fix, place) : error("driver-blocked", message, fix, place);
  });
  throwIfErrors("content", findings);
  reader.findings.push(...findings);
  return { ...draft, file, members, inspection };
}

/** Keeps the first inspection's fingerprints, because the second's hold this machine's paths to the linked files. */
function withFingerprintsOf({ motion, model, objects }: Inspection, linked: Inspection): Inspection {
  const placed = linked.objects.map((object, index) => ({ ...object, placement: objects[index].placement }));
  return { ...linked, motion, model, objects: placed };
}

function originOf({ file, armature }: Draft, { relativeTo }: SourceOptions): CharacterMembers["origin"] {
  if (!relativeTo) return null;
  const { bone } = relativeTo;
  const others = relativeTo.armature
    ? [armatureNamed(file, relativeTo.armature, "relativeTo.armature")]
    : armaturesIn(file.survey).filter((other) => other !== armature);
  const holders = others.filter((other) => other.bones.includes(bone));
  if (holders.length === 1) return { armature: holders[0].id, bone };
  const [message, fix] =
    holders.length === 0
      ? [
          `relativeTo.bone is "${bone}", but no other armature in the file has that bone.`,
          suggest(
            bone,
            others.flatMap(({ bones }) => bones),
          ),
        ]
      : [`${list(quoted(holders.map(({ name }) => name)))} each have a bone "${bone}".`, "Set relativeTo.armature."];
  throw failure("content", "unknown-name", message, fix, { file: file.name });
}
