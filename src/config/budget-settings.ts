import * as z from "zod";
import type { FigureName } from "../gltf/weigh/weights.js";
import { withoutUndefined } from "./merging.js";

const amount = z.int().min(0);

export const budgetsSchema = z
  .strictObject({
    triangles: amount.describe("The most triangles, at full detail."),
    joints: amount.describe("The most joints in the skeleton."),
    morphs: amount.describe("The most morph targets, of all meshes together."),
    drawCalls: amount.describe("The most draw calls. Each material of each mesh takes one."),
    textureMemoryMb: z.number().min(0).describe("The most video memory that textures take, with mipmaps."),
  })
  .partial();

/** The most that a character may have of each figure. `download` and `textureMemory` are in bytes. */
export type Budgets = Partial<Record<FigureName | "download", number>>;

interface Written {
  budgetMb?: number;
  budgets?: z.output<typeof budgetsSchema>;
}

export function mergeBudgets(shared: Written, own: Written): Budgets {
  const { textureMemoryMb, ...counts } = { ...withoutUndefined(shared.budgets), ...own.budgets };
  const bytes = (mb: number | undefined): number | undefined => mb && Math.round(mb * 1e6);
  return withoutUndefined({
    ...counts,
    download: bytes(own.budgetMb ?? shared.budgetMb),
    textureMemory: bytes(textureMemoryMb),
  });
}
