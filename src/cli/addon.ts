import { execa } from "execa";
import { Store } from "../cache/store.js";
import { loadProject, type Project } from "../config/project.js";
import { printable } from "../diagnostics/display.js";
import { ClipwrightError, EXIT_STATUS } from "../diagnostics/failure.js";
import { inPackage } from "../package/in-package.js";
import type { ExitStatus } from "../session/events.js";
import { projectBlenders } from "../session/project-blenders.js";
import { colors } from "./colors.js";
import type { Flags } from "./options.js";
import { printOutcome } from "./text.js";

type Action = "install" | "remove";
/** What `set_up.py` answers. */
type Outcome = { done: string } | { problem: string };

const ANSWER = /^clipwright-answer (.*)$/m;
const TIMEOUT_MS = 120_000;

/** Puts the add-on into every Blender that the project may use, or takes it out. */
export async function addon(action: Action, flags: Flags): Promise<ExitStatus> {
  const outcomes: Outcome[] = [];
  for (const { executable, version } of await usableBlenders(await loadProject(flags))) {
    const outcome = await setUp(executable, action);
    outcomes.push(outcome);
    printOutcome("done" in outcome, `Blender ${version}: ${"done" in outcome ? outcome.done : outcome.problem}`);
  }
  if (action === "install" && outcomes.some((outcome) => "done" in outcome))
    console.log("Restart Blender, press N in the 3D Viewport, and open the Clipwright tab.");
  return outcomes.length > 0 && outcomes.every((outcome) => "done" in outcome) ? 0 : EXIT_STATUS.machine;
}

async function usableBlenders(project: Project) {
  // The project's add-ons are not required here. A Blender that lacks one can still have the panel installed.
  const blenders = projectBlenders({ ...project, addons: [] }, new Store(project.cacheDir));
  const usable = [];
  try {
    for (const executable of blenders.installations.executables()) {
      try {
        usable.push(await blenders.installations.describe(executable));
      } catch (thrown) {
        if (!(thrown instanceof ClipwrightError)) throw thrown;
        console.log(`${colors.yellow("skipped")}  ${printable(thrown.message)}`);
      }
    }
  } finally {
    await blenders.close();
  }
  return usable;
}

/** Runs Blender without `--factory-startup`, because the preferences that Blender saves must be the user's own. */
async function setUp(executable: string, action: Action): Promise<Outcome> {
  const script = ["--python-exit-code", "1", "--python", inPackage("integrations/blender/set_up.py")];
  const { all, shortMessage } = await execa(
    executable,
    ["--background", "-noaudio", ...script, "--", action, process.execPath, inPackage("dist/cli/main.js")],
    { all: true, reject: false, stdin: "ignore", timeout: TIMEOUT_MS, windowsHide: true },
  );
  const answer = ANSWER.exec(all ?? "")?.[1];
  if (answer) return JSON.parse(answer);
  const lastWords = all?.trim().split(/\r?\n/).slice(-4).join(" ") || shortMessage;
  return { problem: `it ended before the work was done. Its last words: ${lastWords}` };
}
