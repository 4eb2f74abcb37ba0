/** Saves a copy of a model of any format as a .blend file, with given motion as its actions. */

import { type ActionMiss, type ActionToSave, writeActions } from "./blend/write-actions.js";
import type { CharacterSource } from "./common/source.js";
import type { SourceRequest, SourceTools } from "./common/source-request.js";
import { findSourceFiles } from "./discovery/source-files.js";

export type { ActionMiss, ActionToSave };

/** Blender opens or imports the model's file alone. Findings about it are dropped, because a build reports them. */
export async function saveActions(
  request: SourceRequest,
  tools: SourceTools,
  { rig, files: [model] }: CharacterSource,
  actions: readonly ActionToSave[],
  path: string,
): Promise<ActionMiss[]> {
  const search = { ...request, ...tools, findings: [] };
  const listed = [...(await findSourceFiles(search)).listed].filter(([each]) => each === model.path);
  return writeActions({ ...search, files: { own: [model.path], listed: new Map(listed) } }, rig, actions, path);
}
