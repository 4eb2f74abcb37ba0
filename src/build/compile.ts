import type { CharacterData } from "../format/character-data.js";
import { Bundler, type BundleSummary } from "./bundle/bundler.js";
import { bakeCharacterData } from "./character-data.js";
import { runChecks } from "./checking/run-checks.js";
import type { Context } from "./context.js";
import type { Workings } from "./outline.js";
import { type Plan, planCharacter } from "./plan.js";
import { checkBudget } from "./size-budget.js";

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
  workings: Workings = {},
): Promise<Compiled> {
  context.progress(0, 0);
  const plan = await planCharacter(context);
  workings.planned = { context, plan };
  const bundler = await Bundler.create(context, plan);
  const { summary, glb } = await bundler.bundle(isPublished);
  context.diagnostics.push(...summary.diagnostics);
  const data = bakeCharacterData(context, plan, summary);
  workings.data = data;
  context.diagnostics.push(...(await runChecks(context, plan, bundler, data)));
  context.diagnostics.push(...(await checkBudget(context, bundler, summary.bytes, data)));
  return { plan, bundler, summary, glb, data };
}
