/** Gives clips that come from libraries back to an animator, as actions in a new .blend file. */

import { randomUUID } from "node:crypto";
import { constants, lstatSync } from "node:fs";
import { copyFile, mkdir, unlink } from "node:fs/promises";
import { dirname, extname, join, resolve } from "node:path";
import { displayPath } from "../config/paths.js";
import { type Diagnostic, note, warning } from "../diagnostics/diagnostic.js";
import { failure, systemCode, writeFailure } from "../diagnostics/failure.js";
import { list, quoted, suggest } from "../diagnostics/wording.js";
import { type CompileRequest, readAndPlan } from "../pipeline/compile.js";
import type { PlannedClip } from "../pipeline/plan/planned-clip.js";
import { isBlend } from "../pipeline/sources/discovery/formats.js";
import { type ActionMiss, type ActionToSave, saveActions } from "../pipeline/sources/save-actions.js";
import { forEachCharacter, type RunOptions } from "../session/each-character.js";
import { emitFindings } from "../session/events.js";
import type { BuildResult } from "../session/tally.js";
import { pathOfCharacter } from "./path-of-character.js";

export interface SavedAction extends ActionMiss {
  name: string;
}

const CUTTING_SETTINGS = ["file", "action", "tracks", "range", "turn"] as const;

interface Wanted {
  /** By their names in the game. If it is empty, all that come from libraries are wanted. */
  clips: readonly string[];
  to: string;
}

/** `character` is an id or a path. No file is changed or replaced. */
export async function saveAsActions(
  options: RunOptions,
  character: string,
  wanted: Wanted,
): Promise<BuildResult & { saved: SavedAction[] }> {
  const path = resolve(options.cwd ?? "", wanted.to);
  if (extname(path).toLowerCase() !== ".blend")
    throw failure("usage", "bad-config", `--to is "${wanted.to}", which is not a .blend file.`, "End it in .blend.");
  if (lstatSync(path, { throwIfNoEntry: false })) throw alreadyThere(wanted.to);

  let saved: SavedAction[] = [];
  const paths = [await pathOfCharacter(character, options)];
  const result = await forEachCharacter({ ...options, paths }, async (session, found, settings) => {
    const attempt = await session.attempt(found, settings, (request, { findings }) =>
      save(request, wanted, path, findings),
    );
    if ("result" in attempt) saved = attempt.result;
    emitFindings(session.emit, attempt.diagnostics);
    return attempt;
  });
  return { ...result, saved };
}

async function save(
  request: CompileRequest,
  { clips, to }: Wanted,
  path: string,
  findings: Diagnostic[],
): Promise<SavedAction[]> {
  const { project, character, settings, tools } = request;
  // Findings about the sources are dropped here, because `build` reports them.
  const { source, plan } = await readAndPlan(request, { findings: [] });
  const actions = chooseActions(plan.clips, clips);
  // A glTF file has no frame rate, so it is imported at the game's.
  const spec = { ...settings.spec, fps: plan.fps };
  const played = { ...source, rig: source.playedRig ?? source.rig };

  // Blender makes its paths relative to the file that it saves, so that file is put beside the wanted one.
  const draft = join(dirname(path), `.${randomUUID()}.tmp`);
  await mkdir(dirname(path), { recursive: true }).catch((thrown) =>
    Promise.reject(writeFailure(thrown, dirname(path))),
  );
  try {
    const misses = await saveActions(
      { character, project, settings: { ...settings, spec } },
      tools,
      played,
      actions,
      draft,
    );
    await copyFile(draft, path, constants.COPYFILE_EXCL);
    const saved = actions.map(({ name }, index) => ({ name, ...misses[index] }));
    findings.push(...saved.filter(({ metres }) => metres > settings.toleranceMetres).map(missWarning));
    findings.push(...actions.filter(({ motion }) => motion.objects.length > 0).map(objectsWarning));
    findings.push(...settingsToChange(request, source.files[0].path, saved));
    return saved;
  } catch (thrown) {
    throw systemCode(thrown) === "EEXIST" ? alreadyThere(to) : thrown;
  } finally {
    await unlink(draft).catch(() => {});
  }
}

function chooseActions(clips: readonly PlannedClip[], names: readonly string[]): ActionToSave[] {
  const offered = clips.flatMap((clip) => actionOf(clip) ?? []);
  if (offered.length === 0) {
    const fix = "List a library under sources in character.yaml.";
    throw failure("usage", "unknown-clip", "None of its clips comes from a library.", fix);
  }
  if (names.length === 0) return offered;
  return [...new Set(names)].map((name) => {
    const action = offered.find((each) => each.name === name);
    if (action) return action;
    const clip = clips.find((each) => each.name === name);
    const known = offered.map((each) => each.name);
    const [message, fix] = !clip
      ? [`There is no clip "${name}".`, suggest(name, known)]
      : clip.from === undefined
        ? [`"${name}" does not come from a library: it is ${clip.source.origin}.`, "Edit it there."]
        : [`"${name}" is made from "${clip.from}" by its settings.`, `Ask for "${clip.origin}".`];
    throw failure("usage", "unknown-clip", message, fix);
  });
}

/** The keys are the poses that a build samples, before the clip's settings alter them, as those will apply again. */
function actionOf({ name, from, source, times, sourceFrames, pacing }: PlannedClip): ActionToSave | undefined {
  if (!source.given || from !== undefined) return undefined;
  return {
    name,
    motion: source.given,
    keys: times.map((time, pose) => ({ time: time / pacing.ratio, frame: sourceFrames[pose] })),
    markers: source.markers
      .filter(({ frame }) => frame >= pacing.first && frame <= pacing.last)
      .map((marker) => ({ name: marker.name, time: marker.frame - pacing.first })),
    cyclic: source.cyclic,
  };
}

/** Says what would keep the new file's actions from being built as they are. */
function* settingsToChange({ character, settings }: CompileRequest, model: string, saved: readonly SavedAction[]) {
  if (!isBlend(model) && settings.model === undefined) {
    const message = "In the character's folder, the new file would be taken for the model.";
    yield note("model-chosen", message, `Add "model: ${displayPath(character.folder, model)}" to character.yaml.`);
  }
  for (const { name } of saved) {
    const keys = CUTTING_SETTINGS.filter((key) => settings.clips[name]?.[key] !== undefined);
    if (keys.length === 0) continue;
    const message = `clips.${name} still makes this clip from the library.`;
    const fix = `To build the new action, remove ${list(keys)} there. The action has their effect already.`;
    yield note("action-left-out", message, fix, { clip: name });
  }
}

function alreadyThere(to: string): Error {
  return failure("usage", "foreign-file", `${to} exists already, and is never replaced.`, "Give --to another name.");
}

function missWarning({ name, bone, metres }: SavedAction): Diagnostic {
  const message = `The action leaves "${bone}" ${(metres * 1000).toFixed(1)} mm from where the clip has it.`;
  const fix = "A connected bone cannot leave its parent's tail, and keys cannot shear a bone. Check it as you polish.";
  return warning("over-tolerance", message, fix, { clip: name, bone });
}

function objectsWarning({ name, motion }: ActionToSave): Diagnostic {
  const message = `The action has no keys for ${list(quoted(motion.objects))}, which the library's clip places.`;
  return warning("channel-lost", message, "Key them in the new file, if they should move.", { clip: name });
}
