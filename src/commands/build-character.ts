import { InputChanged } from "../blender/blenders.js";
import { sha256 } from "../cache/digest.js";
import { ClipwrightError } from "../diagnostics/failure.js";
import type { CharacterData } from "../format/character-data.js";
import { surprisingChanges } from "../output/publish/changes.js";
import type { FbxRelease, Publisher } from "../output/publish/publisher.js";
import { compile } from "../pipeline/compile.js";
import { dataText } from "../pipeline/data/data-text.js";
import type { Context } from "../pipeline/sources/blend/context.js";
import type { BuiltEvent } from "../session/events.js";
import type { PartialBuild } from "../session/outline.js";
import { fails, judged } from "../session/verdict.js";

export type BuildFigures = Omit<BuiltEvent, "event" | "character" | "ms">;

/** Builds and publishes one character. Its findings go into the context, whether or not it throws. */
export async function buildCharacter(
  context: Context,
  publisher: Publisher,
  partial: PartialBuild,
): Promise<BuildFigures> {
  const { id } = context.character;
  const isPublished = (hash: string): Promise<boolean> => publisher.hasBundle(id, hash);
  const { plan, bundler, summary, glb, data } = await compile(context, isPublished, partial);
  const text = dataText(data);

  const entry = (await publisher.entries()).get(id);
  const dataChanged = entry?.data.sha256 !== sha256(text);
  const before = dataChanged ? await publisher.read(entry?.data) : undefined;
  if (before)
    context.diagnostics.push(...surprisingChanges(JSON.parse(before.toString()) as CharacterData, data, context));
  if (fails(judged(context), context.project.strict)) throw new ClipwrightError("content", []);

  const { fbx: settings } = context.project;
  const arePublished = (files: FbxRelease): Promise<boolean> => publisher.hasFbx(id, files);
  const fbx =
    settings &&
    (await (await import("../output/fbx/fbx-files.js")).fbxFiles(context, { plan, bundler }, settings, arePublished));

  context.inputs.assertUnchanged();
  if (!(await publisher.publish({ id, bundle: summary, glb, data: text, fbx })))
    throw new InputChanged("the published bundle");

  const changed = bundler.clips.filter((steps) => context.steps.wasMade(steps.sampled)).map(({ clip }) => clip);
  const sampled = changed.filter(({ from }) => from === undefined);
  const states = Object.values(data.states);
  return {
    sampled: sampled.length,
    cached: plan.clips.length - sampled.length,
    clips: plan.clips.length,
    fallbacks: states.filter(({ fallback }) => fallback).length,
    missing: states.filter(({ missing }) => missing).length,
    bytes: summary.bytes + Buffer.byteLength(text),
    errorMm: Math.max(0, ...summary.clips.map(({ errorMm }) => errorMm)),
    changed: {
      clips: changed.map(({ name }) => name),
      model: context.steps.wasMade(bundler.model.exported),
      bundle: entry?.bundle.sha256 !== summary.sha256,
      data: dataChanged,
    },
  };
}
