import type { Project } from "../../config/project.js";
import { csharpIn } from "./csharp-file.js";
import { GeneratedFile } from "./generated-file.js";
import type { OutputFolder } from "./output-folder.js";
import { TYPESCRIPT } from "./types-file.js";

/** The source files that the config asks for, which may be none. */
export class GeneratedCode {
  readonly files: GeneratedFile[] = [];

  constructor({ typesPath, csharp }: Project["generated"], output: OutputFolder) {
    if (typesPath) this.files.push(new GeneratedFile(typesPath, TYPESCRIPT, output));
    if (csharp) this.files.push(new GeneratedFile(csharp.path, csharpIn(csharp.namespace), output));
  }

  async update(): Promise<void> {
    for (const file of this.files) await file.update();
  }
}
