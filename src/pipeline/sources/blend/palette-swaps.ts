/**
 * Has the exporter describe the materials that palettes swap in. Each gets a slot with no faces on the meshes that are to
 * show it, so the exporter also says which of their layers it reads.
 */

import type { MeshLayout } from "../../../blender/jobs.js";
import { type Diagnostic, warning } from "../../../diagnostics/diagnostic.js";
import { failure } from "../../../diagnostics/failure.js";
import { uvSetsOf } from "../../../gltf/palettes.js";
import type { Chooser } from "../common/source-request.js";
import { absentMaterial, type Replacement, swapsOf } from "../common/wardrobe-rules.js";
import type { ExportedMaterials, PlannedMesh } from "./exported-materials.js";
import type { OpenedFile } from "./opened-file.js";
import type { PlannedPrimitive } from "./surfaces.js";

interface Swap extends Replacement {
  fromId: string;
  /** Absent if the file has no such material. */
  toId?: string;
}

export function swapsIn({ settings }: Chooser, { survey: { materials } }: OpenedFile): Swap[] {
  return swapsOf(settings.export.materials ? settings.palettes : {}).flatMap((swap) => {
    const toId = materials.find(({ name }) => name === swap.to)?.id;
    return materials.filter(({ name }) => name === swap.from).map(({ id }) => ({ ...swap, fromId: id, toId }));
  });
}

export class PaletteSwaps {
  readonly all: Swap[];

  constructor(
    private readonly chooser: Chooser,
    private readonly file: OpenedFile,
  ) {
    this.all = swapsIn(chooser, file);
  }

  /** The layout, with a slot for each material that the mesh shows only in a palette. */
  withSlots(layout: MeshLayout): MeshLayout {
    const shown = shownBy(layout);
    const wanted = this.all.filter(({ fromId }) => shown.includes(fromId));
    for (const swap of wanted.filter(({ toId }) => toId === undefined)) {
      const known = this.file.survey.materials.map(({ name }) => name);
      throw absentMaterial(this.chooser, swap, this.file.name, known);
    }
    const added = [...new Set(wanted.flatMap(({ toId }) => (toId && !shown.includes(toId) ? toId : [])))];
    return {
      ...layout,
      materials: [...layout.materials, ...added],
      usedSlots: [...layout.usedSlots, ...added.map((_, at) => layout.materials.length + at)],
    };
  }

  /** Gives each primitive the material of each palette, and the UV maps that those read. */
  apply({ json, meshes }: ExportedMaterials, layouts: readonly MeshLayout[]) {
    const findings: Diagnostic[] = [];
    const setsOf = (material = -1): string[] => uvSetsOf(json.materials?.[material]).map((set) => `TEXCOORD_${set}`);
    const swapped = (plan: PlannedPrimitive, swap: Swap, other: PlannedPrimitive): PlannedPrimitive => {
      const { material = -1 } = other.json;
      if (other.tile) throw this.#misfit(swap, "it has UDIM tiles");
      const differing = setsOf(material).filter((set) => layersOf(plan, set) !== layersOf(other, set));
      const taken = [plan.json.material, ...Object.values(plan.json.palettes ?? {})].flatMap((each) => setsOf(each));
      if (differing.some((set) => taken.includes(set)))
        throw this.#misfit(swap, "baking has given one of them a UV map that takes the place of the other's");
      if (layersOf(plan, "COLOR_0") !== layersOf(other, "COLOR_0")) findings.push(colorsDiffer(swap));
      const kept = plan.attributes.filter(({ name }) => !differing.includes(name));
      const added = other.attributes.filter(
        ({ name }) => name.startsWith("TEXCOORD_") && !kept.some((own) => own.name === name),
      );
      const palettes = { ...plan.json.palettes, [swap.palette]: material };
      return { ...plan, json: { ...plan.json, palettes }, attributes: [...kept, ...added] };
    };
    const plans = meshes.map((mesh, at): PlannedMesh => {
      const idOf = ({ slots }: PlannedPrimitive) => layouts[at].materials[slots[0]];
      const showing = (id?: string) => mesh.primitives.filter((plan) => id !== undefined && idOf(plan) === id);
      const withSwaps = (plan: PlannedPrimitive): PlannedPrimitive =>
        this.all
          .filter(({ fromId, toId }) => fromId === idOf(plan) && showing(toId).length > 0)
          .reduce((soFar, swap) => swapped(soFar, swap, showing(swap.toId)[0]), plan);
      return { ...mesh, primitives: mesh.primitives.map(withSwaps) };
    });
    return { plans, findings };
  }

  #misfit({ palette, from, to }: Swap, reason: string): Error {
    const message = `The palette "${palette}" cannot show "${to}" in place of "${from}", because ${reason}.`;
    const fix =
      "Give the mesh a UV map in which no faces overlap and that fits one image, or make a costume of a copy of the mesh.";
    return failure("content", "bad-palette", message, fix, this.chooser.settings.placeOf(["palettes", palette, from]));
  }
}

function shownBy({ materials, usedSlots }: MeshLayout): (string | null)[] {
  return usedSlots.map((slot) => materials[slot]);
}

/** It is empty if the attribute is absent, or is filled with white. */
function layersOf({ attributes }: PlannedPrimitive, wanted: string): string {
  const { layers = [] } = attributes.find(({ name }) => name === wanted) ?? {};
  return layers.filter((layer) => layer !== null).join();
}

function colorsDiffer({ palette, from, to }: Swap): Diagnostic {
  const message = `In the palette "${palette}", "${to}" is shown with the vertex colours of "${from}", which are not those that it reads in Blender.`;
  return warning("material-differs", message, "Let both materials read the same colour attribute, or none.");
}
