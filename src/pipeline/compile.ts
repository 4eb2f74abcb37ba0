/** The pipeline, from a character's files to its bundle and its data. Each step is a folder beside this file. */

import type { Report } from "../concurrency/progress.js";
import type { CharacterSettings } from "../config/character-settings.js";
import type { Project } from "../config/project.js";
import type { Diagnostic } from "../diagnostics/diagnostic.js";
import type { WithFindings } from "../diagnostics/gather-findings.js";
import type { CharacterData } from "../format/character-data.js";
import { type Bundle, type BundleSummary, makeBundle } from "./bundle/bundle.js";
import type { LastFit } from "./bundle/bundle-inputs.js";
import type { ClipRunner } from "./bundle/clip-runner.js";
import { openBundle, type Planned } from "./bundle/open-bundle.js";
import { bakeData } from "./data/character-data.js";
import { type Plan, planCharacter } from "./plan/plan.js";
import type { CharacterSource } from "./sources/common/source.js";
import type { SourceTools } from "./sources/common/source-request.js";
import type { CharacterLocation } from "./sources/discovery/discover.js";
import { unreadSettings } from "./sources/discovery/unread-settings.js";
import { readSources } from "./sources/read-sources.js";
import { validate } from "./validate/validate.js";

export interface CompileRequest {
  project: Project;
  character: CharacterLocation;
  settings: CharacterSettings;
  tools: SourceTools & { blenders: Partial<ClipRunner>; progress: Report };
  /** Allows a draft, whose skin is as it was last fitted. */
  draftFrom?: LastFit;
}

/** What a build has worked out so far. It survives a failure, so that everything known can still be reported. */
export interface PartialBuild {
  findings: Diagnostic[];
  source?: CharacterSource;
  plan?: Plan;
  data?: CharacterData;
  lastFit?: LastFit;
}

export interface Compiled extends Planned, Bundle {
  data: CharacterData;
}

/** Does all of a build except publishing. The bundle's bytes are left out if `isPublished` says they are in place. */
export async function compile(
  request: CompileRequest,
  partial: PartialBuild,
  isPublished: (summary: BundleSummary) => Promise<boolean> = async () => true,
): Promise<Compiled> {
  const rules = { id: request.character.id, project: request.project, settings: request.settings };
  request.tools.progress(0, 0);

  const planned = await readAndPlan(request, partial);
  const bundle = await noting(partial, makeBundle(planned.parts, isPublished));
  request.tools.signal.throwIfAborted();
  const data = await noting(partial, bakeData(planned, bundle.summary, rules));
  partial.data = data;
  partial.lastFit = bundle.summary.lastFit;
  partial.findings = partial.findings.concat(await validate({ ...planned, ...bundle, data }, rules));
  return { ...planned, ...bundle, data };
}

/** Runs the steps that sample nothing: reading the sources, and planning. */
export async function readAndPlan(
  { project, character, settings, tools, draftFrom }: CompileRequest,
  partial: PartialBuild,
): Promise<Planned> {
  const rules = { id: character.id, project, settings };
  partial.findings = partial.findings.concat(
    await unreadSettings(project, character, tools.inputFiles),
    settings.warnings,
  );

  const source = await noting(partial, readSources({ character, project, settings }, tools));
  partial.source = source;
  const plan = await noting(partial, planCharacter(source, rules));
  partial.plan = plan;
  return openBundle(source, plan, { ...rules, draftFrom }, tools);
}

async function noting<Value>(partial: PartialBuild, step: Promise<WithFindings<Value>>): Promise<Value> {
  const { value, findings } = await step;
  partial.findings = partial.findings.concat(findings);
  return value;
}
