import { existsSync, readdirSync, readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { basename, dirname, join, relative, resolve, sep } from "node:path";
import { isModuleNamespaceObject } from "node:util/types";
import { digestOf } from "../cache/digest.js";
import { ConfigLoader, type ImportRequest, isFileImport, type LoadObserver } from "./config-loader.js";
import { lockFiles, resolutionFiles } from "./package-files.js";
import { isInside } from "./paths.js";

const CODE_FILE = /\.([cm]?[jt]sx?|json)$/;

const { cache: nodeModules } = createRequire(import.meta.url);
/** The project files that any load of a config has read. Node must forget them before the next load. */
const filesEverRead = new Set<string>();
/** By path, the first digest seen of each file that this process may still be running in an older version. */
const firstVersions = new Map<string, string>();

/** Records one load of a config: the project files that ran, and those that its checks and passes may run later. */
export class ConfigCode implements LoadObserver {
  readonly #loader: ConfigLoader;
  readonly #texts = new Map<string, string>();
  /** The file that each import resolved to. An alias can be pointed at another file without any change to the code. */
  readonly #targets: string[] = [];
  /** The folders from whose node_modules the config imported packages. */
  readonly #installRoots = new Set<string>();
  /** Each function searches again for files that an import would use if they appeared. */
  readonly #searches: (() => string[])[] = [];
  #packageFiles: string[] = [];
  #locks = new Map<string, string>();
  #isLoaded = false;

  constructor(private readonly path: string) {
    this.#loader = new ConfigLoader(path, this);
  }

  /** The files whose change could change the config. The list is available after a failed load too. */
  get files(): string[] {
    const found = this.#searches.flatMap((search) => search());
    return [...new Set([...this.#texts.keys(), ...found, ...this.#locks.keys(), ...this.#packageFiles])];
  }

  /**
   * A digest of the code and, through lock files, the packages. It includes no paths, so it is the same in every
   * checkout.
   */
  get digest(): string {
    const order = new Map([...this.#texts.keys()].map((file, index) => [file, index]));
    const versions = [...this.#texts, ...this.#locks].map(([file, text]) => {
      const version = digestOf(text.replaceAll("\r\n", "\n"));
      if (!this.#locks.has(file) && !this.#mayStayLoaded(file)) return version;
      // If an older version may still be running, its results must not be cached under the new version's digest.
      const first = firstVersions.get(file) ?? version;
      firstVersions.set(file, first);
      return first === version ? version : [first, version];
    });
    return digestOf([versions, this.#targets.map((file) => order.get(file))]);
  }

  /** Whether a file has changed since it was read. */
  isOutdated(): boolean {
    return [...this.#texts, ...this.#locks].some(([file, text]) => readText(file) !== text);
  }

  /** Runs the config afresh, and returns its exports. */
  async run(): Promise<unknown> {
    for (const file of filesEverRead) delete nodeModules[file];
    const before = new Set(Object.keys(nodeModules));
    try {
      return await this.#loader.run(this.path, this.#read(this.path));
    } finally {
      // jiti does not see files that CommonJS code or createRequire asks for, because Node loads them itself.
      for (const file of Object.keys(nodeModules))
        if (!before.has(file) && this.#installRootOf(file) === undefined) this.#record(file);
      for (const [file, text] of this.#texts) this.#findLaterImports(file, text);
      const folder = dirname(this.path);
      this.#locks = new Map(lockFiles(folder, this.#installRoots).map((file) => [file, readText(file)]));
      this.#packageFiles = resolutionFiles(folder, this.#texts.keys());
      this.#isLoaded = true;
    }
  }

  onImport(request: ImportRequest, file: string | undefined): string | undefined {
    const root = file && this.#installRootOf(file);
    if (this.#isLoaded) return file === undefined || root ? undefined : this.#read(file);
    if (file === undefined) this.#searches.push(() => [this.#loader.resolve(request) ?? []].flat());
    else if (root) this.#installRoots.add(root);
    else this.#targets.push(file);
    return file === undefined || root ? undefined : this.#read(file);
  }

  /** A file is read once, so that the text that runs is the text in the digest. */
  #read(file: string): string {
    if (!filesEverRead.has(file) && !this.#texts.has(file)) delete nodeModules[file];
    return this.#record(file);
  }

  #record(file: string): string {
    const text = this.#texts.get(file) ?? readText(file);
    filesEverRead.add(file);
    if (!this.#isLoaded) this.#texts.set(file, text);
    return text;
  }

  /** Finds imports that have not run yet. A pass may import a file while it runs, after its cache key has been made. */
  #findLaterImports(parent: string, text: string): void {
    for (const { specifier, isAsync, isPrefix } of this.#loader.unseenImports(parent, text)) {
      const request = { parent, specifier, isAsync };
      if (!isPrefix && isFileImport(specifier)) this.onImport(request, this.#loader.resolve(request));
      // A prefix that is only "./" is skipped, because it would match every file beside the config.
      if (!isPrefix || !/^\.\.?\/.*[^./]/.test(specifier)) continue;
      const search = (): string[] => codeFilesStarting(resolve(dirname(parent), `${specifier}*`));
      this.#searches.push(search);
      for (const file of search()) this.onImport(request, file);
    }
  }

  /**
   * Whether an old version of the file may stay loaded. Node never forgets an ES module, and CommonJS code hands its
   * imports straight to Node.
   */
  #mayStayLoaded(file: string): boolean {
    if (!/\.m?js$/.test(file) || this.#loader.hasRun(file)) return false;
    return !(file in nodeModules) || isModuleNamespaceObject(nodeModules[file]?.exports);
  }

  /**
   * The folder whose node_modules holds the file, or undefined for a project file. A workspace's packages count as
   * project files, because links are followed.
   */
  #installRootOf(file: string): string | undefined {
    const folder = dirname(this.path);
    // The project may itself lie in a node_modules folder.
    const [base, rest] = isInside(folder, file) ? [folder, relative(folder, file)] : ["", file];
    const steps = rest.split(sep);
    const depth = steps.indexOf("node_modules");
    return depth < 0 ? undefined : resolve(base, [...steps.slice(0, depth), "."].join(sep));
  }
}

/** The code files that match `pattern`, which is a path with a single `*` at its end. */
function codeFilesStarting(pattern: string): string[] {
  const [folder, start] = [dirname(pattern), basename(pattern).slice(0, -1)];
  const names = existsSync(join(folder, sep)) ? readdirSync(folder).sort() : [];
  return names.filter((name) => name.startsWith(start) && CODE_FILE.test(name)).map((name) => join(folder, name));
}

/** Returns empty text if the file cannot be read. */
export function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
