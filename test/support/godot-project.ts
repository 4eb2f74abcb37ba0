import { cpSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { REPO } from "./blender.js";
import { writeFiles } from "./cli.js";
import { runGodot } from "./godot.js";

/** Godot's errors and warnings. One about certificates comes from the machine, and not from the project. */
export function complaintsIn(stderr: string): string[] {
  return stderr.split("\n").filter((line) => /ERROR|WARNING/.test(line) && !line.includes("X509Certificate"));
}

/** Copies in the add-on and the scripts of test/godot, and has the editor scan them. */
export async function makeGodotProject(folder: string): Promise<void> {
  cpSync(join(REPO, "test/godot"), folder, { recursive: true });
  cpSync(join(REPO, "integrations/godot"), folder, { recursive: true });
  const { stderr } = await runGodot(folder, ["--import"]);
  if (complaintsIn(stderr).length > 0) throw new Error(stderr);
}

/** Runs a script that extends job.gd. Gives its answer, and what Godot complained of. */
export async function askGodot<Answer>(project: string, script: string, job: object) {
  const [question, reply] = [join(project, ".job.json"), join(project, ".answer.json")];
  writeFiles(project, { ".job.json": JSON.stringify(job) });
  rmSync(reply, { force: true });
  const flags = ["--fixed-fps", "60", "--quit-after", "100000", "--script", script, "--", question, reply];
  const { stderr, failed } = await runGodot(project, flags);
  if (failed || stderr.includes("SCRIPT ERROR")) throw new Error(`${script} failed:\n${stderr.slice(0, 3000)}`);
  return { answer: JSON.parse(readFileSync(reply, "utf8")) as Answer, complaints: complaintsIn(stderr) };
}
