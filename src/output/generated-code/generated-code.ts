import type { Project } from "../../config/project.js";
import type { OutputFolder } from "../publish/output-folder.js";
import { csharpIn } from "./csharp-file.js";
import { GeneratedFile } from "./generated-file.js";
import { typescriptOf } from "./types-file.js";

/** The generated source files that the config asks for. There may be none. */
export class GeneratedCode {
  readonly files: GeneratedFile[] = [];
  #isBehind = false;

  constructor({ typesPath, csharp, dataShapes }: Project["generated"], output: OutputFolder) {
    if (typesPath) this.files.push(new GeneratedFile(typesPath, typescriptOf(dataShapes), output));
    if (csharp) this.files.push(new GeneratedFile(csharp.path, csharpIn(csharp.namespace, dataShapes), output));
  }

  /** Updates every file that it can, then throws the first failure. */
  async update(): Promise<void> {
    const outcomes = await Promise.allSettled(this.files.map((file) => file.update()));
    const failed = outcomes.find((outcome) => outcome.status === "rejected");
    this.#isBehind = failed !== undefined;
    if (failed) throw failed.reason;
  }

  /**
   * Updates between characters, and never throws, so no character fails. After a failure, only `catchUp` tries again.
   */
  async tryUpdate(): Promise<void> {
    if (!this.#isBehind) await this.update().catch(() => {});
  }

  /** Does the update that failed earlier, if one did, and throws if it fails again. */
  async catchUp(): Promise<void> {
    if (this.#isBehind) await this.update();
  }
}
