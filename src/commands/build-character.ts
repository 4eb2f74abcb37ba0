import { InputChanged } from "../blender/blenders.js";
import { sha256 } from "../cache/digest.js";
import { ClipwrightError } from "../diagnostics/failure.js";
import type { CharacterData } from "../format/character-data.js";
import { leftOutOfFbx } from "../output/fbx/left-out.js";
import { surprisingChanges } from "../output/publish/changes.js";
import type { FbxRelease, Publisher } from "../output/publish/publisher.js";
import type { CompileRequest, PartialBuild } from "../pipeline/compile.js";
import { compile } from "../pipeline/compile.js";
import { dataText } from "../pipeline/data/data-text.js";
import type { BuiltEvent } from "../session/events.js";
import { fails, judged } from "../session/verdict.js";

export type BuildFigures = Omit<BuiltEvent, "event" | "character" | "ms">;

/** Builds and publishes one character. Its findings go into `partial`, whether or not it throws. */
export async function buildCharacter(
  request: CompileRequest,
  partial: PartialBuild,
  publisher: Publisher,
): Promise<BuildFigures> {
  const {
    project,
    character: { id },
    tools,
  } = request;
  const compiled = await compile(request, partial, (figures) => publisher.hasBundle(id, figures));
  const { plan, summary, glb, packs, data } = compiled;
  const text = dataText(data);

  const entry = (await publisher.entries()).get(id);
  const dataChanged = entry?.data.sha256 !== sha256(text);
  const before = dataChanged ? await publisher.read(entry?.data) : undefined;
  if (before)
    partial.findings.push(...surprisingChanges(JSON.parse(before.toString()) as CharacterData, data, request));
  if (project.fbx) partial.findings.push(...(await leftOutOfFbx(compiled, project.fbx, tools.cache)));
  if (fails(judged(partial.findings, request), project.strict)) throw new ClipwrightError("content", []);

  const arePublished = (files: FbxRelease): Promise<boolean> => publisher.hasFbx(id, files);
  const fbx =
    project.fbx &&
    (await (await import("../output/fbx/fbx-files.js")).fbxFiles(compiled, project.fbx, tools, arePublished));

  tools.inputFiles.assertUnchanged();
  if (!(await publisher.publish({ id, bundle: summary, glb, packs, data: text, fbx })))
    throw new InputChanged("the published bundle");

  const remade = compiled.remade();
  const sampled = remade.clips.filter(({ from }) => from === undefined);
  const states = Object.values(data.states);
  return {
    sampled: sampled.length,
    cached: plan.clips.length - sampled.length,
    clips: plan.clips.length,
    fallbacks: states.filter(({ fallback }) => fallback).length,
    missing: states.filter(({ missing }) => missing).length,
    bytes: summary.packs.reduce((sum, { bytes }) => sum + bytes, summary.bytes + Buffer.byteLength(text)),
    errorMm: Math.max(0, ...summary.clips.map(({ errorMm }) => errorMm)),
    draft: summary.skin?.draft,
    changed: {
      clips: remade.clips.map(({ name }) => name),
      model: remade.model,
      bundle:
        entry?.bundle.sha256 !== summary.sha256 ||
        summary.packs.some(({ name, sha256: hash }) => entry?.packs?.[name]?.sha256 !== hash),
      data: dataChanged,
    },
  };
}
