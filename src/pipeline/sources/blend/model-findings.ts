/** What was lost or is doubtful in reading the model. */

import type { MeshResult } from "../../../blender/jobs.js";
import type { Diagnostic } from "../../../diagnostics/diagnostic.js";
import { note, warning } from "../../../diagnostics/diagnostic.js";
import { list, quoted } from "../../../diagnostics/wording.js";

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

export function* meshFindings(name: string, mesh: MeshResult, lostKeys: readonly string[]): Iterable<Diagnostic> {
  const lost = [...mesh.absoluteKeys, ...lostKeys];
  if (lost.length > 0) {
    yield warning(
      "morph-lost",
      `"${name}" lost the shape keys ${list(quoted(lost))}: they are absolute, or a modifier gives them another number of vertices.`,
      "Make them relative and apply that modifier, or set export.modifiers: false to keep the shape keys instead.",
    );
  }
  for (const { modifier, cause } of mesh.unrepeatable) {
    const [why, fix] = UNREPEATABLE[cause];
    yield note("not-repeatable", `Modifier "${modifier}" on "${name}" makes two clean builds differ: ${why}.`, fix);
  }
}

export function unreadableImage(image: string): Diagnostic {
  return warning(
    "texture-unreadable",
    `Blender cannot read the image "${image}". The character was built without it.`,
    "Save the image again, as PNG or JPEG.",
  );
}
