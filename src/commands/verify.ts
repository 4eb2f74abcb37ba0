import { framePoses } from "../clip/motion.js";
import { inOrder } from "../concurrency/in-order.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import { error, note, warning } from "../diagnostics/diagnostic.js";
import { failure } from "../diagnostics/failure.js";
import { list, millimetres } from "../diagnostics/wording.js";
import { MESHOPT } from "../format/gltf-json.js";
import { BundlePlayer } from "../gltf/bundle-player.js";
import type { Publisher } from "../output/publish/publisher.js";
import { compareSkin, describeCauses } from "../pipeline/bundle/skin-distance.js";
import type { CompileRequest } from "../pipeline/compile.js";
import { readAndPlan } from "../pipeline/compile.js";
import { forEachCharacter, type RunOptions } from "../session/each-character.js";
import { type ClipDistance, emitFindings } from "../session/events.js";
import type { BuildResult } from "../session/tally.js";
import { fails } from "../session/verdict.js";

const BUILD_FIRST = 'Run "clipwright build" first.';

/** Compares published bundles with Blender's own deformed meshes. A clip past the tolerance is an error. */
export function verify(options: RunOptions): Promise<BuildResult> {
  return forEachCharacter(options, async (session, character, settings) => {
    const attempt = await session.attempt(character, settings, (request, { findings }) =>
      verifyCharacter(request, session.publisher, findings),
    );
    emitFindings(session.emit, attempt.diagnostics);
    if ("fault" in attempt) return attempt;
    session.emit({ event: "verified", character: character.id, clips: attempt.result });
    return fails(attempt.diagnostics, session.project.strict) ? { ...attempt, fault: "content" } : attempt;
  });
}

async function verifyCharacter(
  request: CompileRequest,
  publisher: Publisher,
  findings: Diagnostic[],
): Promise<ClipDistance[]> {
  const entry = (await publisher.entries()).get(request.character.id);
  const bytes = await publisher.read(entry?.bundle);
  if (!bytes) {
    throw failure(
      "content",
      "out-of-date",
      entry ? "Its bundle is not the one that the manifest lists." : "It has not been published.",
      BUILD_FIRST,
    );
  }
  const player = await BundlePlayer.open(bytes);
  // Findings about the sources are dropped here, because `build` reports them.
  const { parts } = await readAndPlan(request, { findings: [] });
  const { model, metresPerUnit, options, clips: all } = parts.inputs;
  const profile = player.json.extensionsUsed?.includes(MESHOPT) ? "compact" : "standard";
  const written = await (await parts.packedMeshes(await parts.base(), profile)).load();
  const absent = all.filter(({ name }) => !player.hasClip(name)).map(({ name }) => name);
  if (absent.length > 0)
    throw failure("content", "out-of-date", `The published bundle lacks ${list(absent)}.`, BUILD_FIRST);

  const comparison = { player, model: await model.load(), written, metresPerUnit, fps: options.fps };
  const altered = all.filter(({ isAltered }) => isAltered).map(({ name }) => name);
  if (altered.length > 0) {
    const message = `Not compared, because settings change their poses from Blender's: ${list(altered)}.`;
    findings.push(note("not-verified", message, "To compare one, build it without those settings."));
  }
  const clips = all.filter(({ isAltered }) => !isAltered);
  const results = await inOrder(
    clips.map((clip) => compareSkin(comparison, clip, framePoses(clip.motion.recipe.value.times))),
  );
  const skipped = clips.filter((_, index) => results[index].length === 0).map(({ name }) => name);
  if (skipped.length > 0) {
    const message = `${list(skipped)} could not be compared, because the file that each is in does not have the model's meshes.`;
    findings.push(warning("not-verified", message, "Link the meshes along with the rig."));
  }

  return results.flatMap((distances) => {
    const [worst] = distances.toSorted((a, b) => b.metres - a.metres);
    if (!worst) return [];
    const { metres, causes, mesh, ...place } = worst;
    const within = metres <= options.toleranceMetres;
    if (!within) {
      const { text, fix } = describeCauses(causes);
      findings.push(
        error(
          "skin-differs",
          `The skin of "${mesh}" is ${millimetres(metres)} from Blender's, near ${place.bone}.${text}`,
          fix,
          place,
        ),
      );
    }
    return [
      {
        ...place,
        distanceMm: Math.round(metres * 1e6) / 1000,
        mesh,
        causes: within ? [] : causes.map(({ cause }) => cause),
      },
    ];
  });
}
