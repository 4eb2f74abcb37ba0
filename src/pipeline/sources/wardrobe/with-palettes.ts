/** Names the palettes, and adds the materials of those that give only a colour. Each format has swapped in its own. */

import type { RigProperty } from "../../../clip/properties.js";
import { COLOR } from "../../../config/wardrobe-schema.js";
import { type Diagnostic, warning } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { list, suggest } from "../../../diagnostics/wording.js";
import type { MaterialJson } from "../../../format/gltf-json.js";
import { BASE_COLOR, materialValue, setMember } from "../../../format/material-values.js";
import { VARIANTS } from "../../../format/wardrobe.js";
import type { Materials } from "../../../gltf/add-materials.js";
import { isMadeFrom } from "../../../gltf/edit-materials.js";
import { fromSrgb } from "../../../math/srgb.js";
import { freeName } from "../../../passes/make-skeleton.js";
import type { CharacterSource } from "../common/source.js";
import type { SourceReader } from "../common/source-request.js";
import { type Replacement, replacementsOf } from "../common/wardrobe-rules.js";

export function withPalettes({ settings, findings }: SourceReader, source: CharacterSource): CharacterSource {
  const palettes = [...new Set([...source.palettes, ...Object.keys(settings.palettes)])];
  if (palettes.length === 0) return source;
  const replacements = replacementsOf(settings.palettes);
  const placeOf = ({ palette, from }: Replacement) => settings.placeOf(["palettes", palette, from]);
  for (const each of replacements)
    findings.push(...stillValues(each, source.rig.properties).map((finding) => ({ ...finding, ...placeOf(each) })));

  const materials = source.model.materials.map({ palettes, replacements }, (own) => {
    const all = own.json.materials ?? [];
    for (const each of replacements.filter(({ from }) => !all.some((material) => isMadeFrom(material, from)))) {
      const message = `The palette "${each.palette}" replaces "${each.from}", but no mesh has such a material.`;
      const names = new Set(all.flatMap(({ name }) => name ?? []));
      throw failure("content", "unknown-name", message, suggest(each.from, names), placeOf(each));
    }
    return withColors(own, palettes, replacements);
  });
  return { ...source, palettes, model: { ...source.model, materials } };
}

function withColors(own: Materials, palettes: readonly string[], replacements: readonly Replacement[]): Materials {
  const { json } = own;
  const originals = json.materials ?? [];
  const taken = new Set(originals.flatMap(({ name }) => name ?? []));
  const copies = replacements
    .filter(({ to }) => COLOR.test(to))
    .flatMap(({ palette, from, to }) =>
      originals.flatMap((material, recolors): MaterialJson[] => {
        if (!isMadeFrom(material, from)) return [];
        const name = freeName(`${material.name}_${palette}`, taken);
        const copy = { ...structuredClone(material), name, extras: { ...material.extras, recolors, palette } };
        setMember(copy, BASE_COLOR, [...linearOf(to), materialValue(material, BASE_COLOR)[3]]);
        return [copy];
      }),
    );
  return {
    ...own,
    json: {
      ...json,
      materials: json.materials && [...originals, ...copies],
      extensions: { ...json.extensions, [VARIANTS]: { variants: palettes.map((name) => ({ name })) } },
      extensionsUsed: [...(json.extensionsUsed ?? []), VARIANTS],
    },
  };
}

function linearOf(color: string): number[] {
  const digits = color.length === 4 ? color.slice(1).replace(/./g, "$&$&") : color.slice(1);
  return [...Buffer.from(digits, "hex")].map((byte) => Math.fround(fromSrgb(byte / 255)));
}

/** A colour keeps all of a material's animation but that of its base colour. Another material has only its own. */
function stillValues({ palette, from, to }: Replacement, properties: readonly RigProperty[]): Diagnostic[] {
  const animatedIn = (material: string): string[] =>
    properties.flatMap((each) => (each.kind === "material" && each.holder === material ? each.pointer : []));
  const isColor = COLOR.test(to);
  const still = animatedIn(from).filter((each) => (isColor ? each === BASE_COLOR : !animatedIn(to).includes(each)));
  if (still.length === 0) return [];
  const values = list(new Set(still.map((pointer) => pointer.slice(pointer.lastIndexOf("/") + 1))));
  const message = `Clips animate the ${values} of "${from}", and in the palette "${palette}" they do not.`;
  const fix = isColor ? "Swap it for a material that has the same keys." : `Give "${to}" the same keys or drivers.`;
  return [warning("channel-lost", message, fix)];
}
