import { displayPath } from "../config/paths.js";
import { findConfig, loadProject, type Project, type ProjectOptions } from "../config/project.js";
import { ClipwrightError, EXIT_STATUS } from "../diagnostics/failure.js";
import { count } from "../diagnostics/wording.js";
import { findCharacters } from "../pipeline/sources/discovery/discover.js";
import { goesWithoutBlender, isBlenderMissing } from "../session/goes-without-blender.js";
import { projectBlenders } from "../session/project-blenders.js";
import { printOutcome } from "./text.js";

/** Says which Blender is used and what is missing. Returns the exit status. */
export async function doctor(options: ProjectOptions): Promise<number> {
  printOutcome(true, `Node ${process.versions.node} on ${process.platform}`);
  const project = await loadProject(options);
  const config = findConfig(options);
  printOutcome(
    true,
    `${config ? displayPath(project.cwd, config) : "No config"}, with the spec "${project.defaultSpec.name}"`,
  );
  printOutcome(true, charactersText(project));

  // No cache is passed, so each Blender is really started.
  const blenders = projectBlenders({ ...project, jobs: 1 });
  const isOptional = await goesWithoutBlender(project);
  if (isOptional) printOutcome(true, "Every source is glTF, so no Blender is needed");
  let usable = 0;
  try {
    for (const executable of blenders.installations.executables()) {
      await blenders.installations.describe(executable).then(
        ({ version }) =>
          printOutcome(
            true,
            `Blender ${version} at ${executable} ${usable++ === 0 ? "is used" : "is used for files too new for those above"}`,
          ),
        (thrown) => printOutcome(false, thrown.message),
      );
    }
  } catch (thrown) {
    if (!isOptional || !isBlenderMissing(thrown)) throw thrown;
  } finally {
    await blenders.close();
  }
  return usable > 0 || isOptional ? 0 : EXIT_STATUS.machine;
}

function charactersText(project: Project): string {
  try {
    return `${count(findCharacters(project, []).characters.length, "character")} in ${displayPath(project.cwd, project.charactersDir)}`;
  } catch (thrown) {
    if (thrown instanceof ClipwrightError && thrown.diagnostics[0].code === "no-characters")
      return "No characters folder";
    throw thrown;
  }
}
