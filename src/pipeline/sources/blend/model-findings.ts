/** What was lost or is doubtful in reading the model. */

import type { LookFacts, MeshResult } from "../../../blender/jobs.js";
import { type Diagnostic, note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";

type Approximation = LookFacts["approximations"][number];

const UNREPEATABLE = {
  bevel: [
    "this Blender's Bevel gives UVs that differ in their last digit from run to run",
    "If builds must match byte for byte, apply the modifier, or share one cache between them.",
  ],
  noise: [
    "Blender draws a texture of the type Noise at random each time",
    "Use a texture of the type Clouds, or apply the modifier.",
  ],
};

export function* meshFindings(name: string, mesh: MeshResult, lost: readonly string[]): Iterable<Diagnostic> {
  if (mesh.hasTooManyPieces) {
    yield warning(
      "object-left-out",
      `The instances and the hair of "${name}" are left out, because they would add more than 500,000 vertices.`,
      "Show fewer of them in the viewport, or make the hair of cards.",
    );
  }
  if (lost.length > 0) {
    yield warning(
      "morph-lost",
      `"${name}" lost the shape keys ${list(quoted(lost))}: a modifier gives them another number of vertices.`,
      "Apply that modifier, or set export.modifiers: false to keep the shape keys instead.",
    );
  }
  for (const { modifier, cause } of mesh.unrepeatable) {
    const [why, fix] = UNREPEATABLE[cause];
    yield note("not-repeatable", `Modifier "${modifier}" on "${name}" makes two clean builds differ: ${why}.`, fix);
  }
}

const APPROXIMATED: Record<Approximation["kind"], (name: string) => string> = {
  view: (name) => `node "${name}" depends on the light or the view`,
  shader: (name) => `glTF has no shader like "${name}"`,
  input: (name) => `its ${name} is not exported`,
  pattern: (name) => `the pattern in its ${name} is not exported`,
  sequence: (name) => `only one frame of "${name}" is exported`,
  instance: (name) => `node "${name}" is baked for the whole object, and not for each of its instances`,
};

/** `extensions` are those that the exporter has given the material. */
export function lookFindings({ name, approximations }: LookFacts, extensions: readonly string[]): Diagnostic[] {
  const lost = approximations.filter(({ unlessExtension }) => !extensions.includes(unlessExtension ?? ""));
  if (lost.length === 0) return [];
  const reasons = new Set(lost.map((each) => APPROXIMATED[each.kind](each.name)));
  const message = `Material "${name}" only comes near to Blender's: ${list(reasons, 20)}.`;
  const fix =
    "Look at it in the preview. For the same look, make the material of a Principled BSDF, or give it a shader in the game.";
  return [warning("material-differs", message, fix)];
}

export function unreadableImage(image: string): Diagnostic {
  return warning(
    "texture-unreadable",
    `Blender cannot read the image "${image}". The character was built without it.`,
    "Save the image again, as PNG or JPEG.",
  );
}
