/** Works out which meshes each costume wears, and adds the meshes that come from other files. */

import { inOrder } from "../../../concurrency/in-order.js";
import type { CostumeSettings } from "../../../config/wardrobe-schema.js";
import { failure } from "../../../diagnostics/failure.js";
import { compareText, suggest } from "../../../diagnostics/wording.js";
import { type Costumes, DEFAULT_LOOK } from "../../../format/wardrobe.js";
import { matchesAny } from "../../../spec/wildcards.js";
import type { CharacterSource, ListedMesh } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { selects } from "../common/wardrobe-rules.js";
import { readCostumeFile } from "./costume-file.js";
import { fitCostume } from "./fit-costume.js";
import { joinCostume } from "./join-costume.js";

export async function withCostumes(reader: SourceReader, model: CharacterSource): Promise<CharacterSource> {
  const written = Object.entries(reader.settings.costumes);
  if (written.length === 0) return model;
  const files = await inOrder(written.map(([name, settings]) => readCostumeFile(reader, model, name, settings)));

  let source = model;
  const own = new Map<string, string[]>([[DEFAULT_LOOK, []]]);
  for (const [at, [name, settings]] of written.entries()) {
    const file = files[at];
    refuseUnmatched(reader, name, settings, file?.source ?? model);
    const fitted = file && fitCostume(reader, source, file);
    if (fitted) source = joinCostume(reader, source, fitted);
    own.set(
      name,
      fitted ? [...fitted.names.values()] : namesOf(model.meshes.filter((mesh) => selects(settings, mesh))),
    );
  }
  return { ...source, costumes: withReplaced(reader, own, namesOf(model.meshes)) };
}

/** A mesh that some costumes replace is listed in all the others. */
function withReplaced(reader: SourceReader, own: ReadonlyMap<string, string[]>, ofModel: string[]): Costumes {
  const { costumes, placeOf } = reader.settings;
  const claimed = new Set([...own.values()].flat());
  const free = ofModel.filter((mesh) => !claimed.has(mesh));
  for (const [name, { replaces = [] }] of Object.entries(costumes)) {
    for (const pattern of replaces.filter((each) => !ofModel.some((mesh) => matchesAny(mesh, [each])))) {
      const message = `The costume "${name}" replaces "${pattern}", but the model has no such mesh.`;
      throw failure(
        "content",
        "unknown-name",
        message,
        suggest(pattern, free),
        placeOf(["costumes", name, "replaces"]),
      );
    }
  }
  const replaces = (name: string, mesh: string): boolean => matchesAny(mesh, costumes[name]?.replaces ?? []);
  const replaced = free.filter((mesh) => [...own.keys()].some((name) => replaces(name, mesh)));
  return Object.fromEntries(
    [...own].map(([name, meshes]) => [
      name,
      [...replaced.filter((mesh) => !replaces(name, mesh)), ...meshes].sort(compareText),
    ]),
  );
}

function refuseUnmatched(
  { settings }: SourceReader,
  costume: string,
  { collection, objects = [] }: CostumeSettings,
  { meshes, files }: CharacterSource,
): void {
  const refusal = (key: string, what: string, fix: string): Error => {
    const message = `The costume "${costume}" has ${what}, but ${files[0].name} has no such mesh.`;
    return failure("content", "unknown-name", message, fix, settings.placeOf(["costumes", costume, key]));
  };
  const fix =
    "Check the name, that the meshes are on the character, and that export.objects.exclude does not have them.";
  if (collection !== undefined && !meshes.some((mesh) => selects({ collection }, mesh)))
    throw refusal("collection", `the meshes of the collection "${collection}"`, fix);
  for (const pattern of objects.filter((each) => !meshes.some((mesh) => selects({ objects: [each] }, mesh))))
    throw refusal("objects", `the object "${pattern}"`, fix);
}

function namesOf(meshes: readonly ListedMesh[]): string[] {
  return meshes.map(({ name }) => name);
}
