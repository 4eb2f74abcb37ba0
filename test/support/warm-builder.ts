import type { Blenders } from "../../src/blender/blenders.js";
import { buildAndReport, prepareOutput } from "../../src/commands/build.js";
import { loadProject, type ProjectOptions } from "../../src/config/project.js";
import { findCharacters } from "../../src/pipeline/sources/discovery/discover.js";
import { BuildSession } from "../../src/session/build-session.js";
import type { BuildEvent, BuiltEvent } from "../../src/session/events.js";
import { BLENDER } from "./blender.js";

/** Builds project after project on one running Blender, since starting it takes longer than a small build. */
export class WarmBuilder {
  #blenders?: Blenders;

  /** As `clipwright build --explain`. `jobs` is how many went to Blender. */
  async run(cwd: string, options: ProjectOptions = {}): Promise<{ events: BuildEvent[]; jobs: number }> {
    const events: BuildEvent[] = [];
    const project = await loadProject({ cwd, blender: BLENDER, jobs: 1, ...options });
    const session = new BuildSession(project, (event) => events.push(event), false, this.#blenders);
    this.#blenders = session.blenders;
    const before = session.blenders.jobsSent;
    const roster = findCharacters(project, []);
    await prepareOutput(session, roster);
    for (const character of roster.characters)
      await buildAndReport(session, character, await session.settingsOf(character), { explain: true });
    return { events, jobs: session.blenders.jobsSent - before };
  }

  /** For a project of one character, which must build. */
  async build(cwd: string, options?: ProjectOptions): Promise<BuiltEvent & { events: BuildEvent[]; jobs: number }> {
    const result = await this.run(cwd, options);
    const last = result.events.at(-1);
    if (last?.event === "built") return { ...last, ...result };
    throw new Error(JSON.stringify(result.events.filter(({ event }) => event === "diagnostic")));
  }

  async close(): Promise<void> {
    await this.#blenders?.close();
  }
}
