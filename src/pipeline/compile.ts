import type { CharacterData } from "../format/character-data.js";
import type { PartialBuild } from "../session/outline.js";
import { Bundler, type BundleSummary } from "./bundle/bundler.js";
import { bakeCharacterData } from "./data/character-data.js";
import { type Plan, planCharacter } from "./plan/plan.js";
import type { Context } from "./sources/blend/context.js";
import { runChecks } from "./validate/run-checks.js";
import { checkBudget } from "./validate/size-budget.js";

export interface Compiled {
  plan: Plan;
  bundler: Bundler;
  summary: BundleSummary;
  /** Absent if `isPublished` said that it is not needed. */
  glb?: Uint8Array;
  data: CharacterData;
}

/** All of a build but publishing. Its findings go into the context. */
export async function compile(
  context: Context,
  isPublished: (sha256: string) => Promise<boolean> = async () => true,
  partial: PartialBuild = {},
): Promise<Compiled> {
  context.progress(0, 0);
  const plan = await planCharacter(context);
  partial.planned = { context, plan };
  const bundler = await Bundler.create(context, plan);
  const { summary, glb } = await bundler.bundle(isPublished);
  context.diagnostics.push(...summary.diagnostics);
  const data = bakeCharacterData(context, plan, summary);
  partial.data = data;
  context.diagnostics.push(...(await runChecks(context, plan, bundler, data)));
  context.diagnostics.push(...(await checkBudget(context, bundler, summary.bytes, data)));
  return { plan, bundler, summary, glb, data };
}
