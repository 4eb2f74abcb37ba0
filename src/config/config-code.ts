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
/** The project's files that any load has read, which Node must forget before the next. */
const filesEverRead = new Set<string>();
/** Digests of what this process may still run in an older version, by path, as each was first seen. */
const firstVersions = new Map<string, string>();

/** One load of a config: the project's own files that it ran, or that its checks and passes may run later. */
export class ConfigCode implements LoadObserver {
  readonly #loader: ConfigLoader;
  readonly #texts = new Map<string, string>();
  /** The file that each import led to, since an alias can be pointed elsewhere with no change to any code. */
  readonly #targets: string[] = [];
  /** The folders whose node_modules it took packages from. */
  readonly #installRoots = new Set<string>();
  /** Each looks again for files that could appear. */
  readonly #searches: (() => string[])[] = [];
  #packageFiles: string[] = [];
  #locks = new Map<string, string>();
  #isLoaded = false;

  constructor(private readonly path: string) {
    this.#loader = new ConfigLoader(path, this);
  }

  /** The files in which a change matters. It works after a failed load too. */
  get files(): string[] {
    const found = this.#searches.flatMap((search) => search());
    return [...new Set([...this.#texts.keys(), ...found, ...this.#locks.keys(), ...this.#packageFiles])];
  }

  /** Covers the code, and through lock files the packages. It holds no path, so every checkout has the same. */
  get digest(): string {
    const order = new Map([...this.#texts.keys()].map((file, index) => [file, index]));
    const versions = [...this.#texts, ...this.#locks].map(([file, text]) => {
      const version = digestOf(text.replaceAll("\r\n", "\n"));
      if (!this.#locks.has(file) && !this.#mayStayLoaded(file)) return version;
      // What older code makes must not be cached as the work of the new code.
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
      // Node itself loads what CommonJS files and createRequire ask for.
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

  /** A pass may import as it runs, when its cache key is already made. */
  #findLaterImports(parent: string, text: string): void {
    for (const { specifier, isAsync, isPrefix } of this.#loader.unseenImports(parent, text)) {
      const request = { parent, specifier, isAsync };
      if (!isPrefix && isFileImport(specifier)) this.onImport(request, this.#loader.resolve(request));
      // A bare "./" would take in all that lies beside the config.
      if (!isPrefix || !/^\.\.?\/.*[^./]/.test(specifier)) continue;
      const search = (): string[] => codeFilesStarting(resolve(dirname(parent), `${specifier}*`));
      this.#searches.push(search);
      for (const file of search()) this.onImport(request, file);
    }
  }

  /** Node never forgets an ES module, and CommonJS code hands its imports straight to Node. */
  #mayStayLoaded(file: string): boolean {
    if (!/\.m?js$/.test(file) || this.#loader.hasRun(file)) return false;
    return !(file in nodeModules) || isModuleNamespaceObject(nodeModules[file]?.exports);
  }

  /** Undefined for the project's own files. A workspace's packages are among those, since links are followed. */
  #installRootOf(file: string): string | undefined {
    const folder = dirname(this.path);
    // The project may itself lie in a node_modules folder.
    const [base, rest] = isInside(folder, file) ? [folder, relative(folder, file)] : ["", file];
    const steps = rest.split(sep);
    const depth = steps.indexOf("node_modules");
    return depth < 0 ? undefined : resolve(base, [...steps.slice(0, depth), "."].join(sep));
  }
}

/** `pattern` is a path that ends in its only `*`. */
function codeFilesStarting(pattern: string): string[] {
  const [folder, start] = [dirname(pattern), basename(pattern).slice(0, -1)];
  const names = existsSync(join(folder, sep)) ? readdirSync(folder).sort() : [];
  return names.filter((name) => name.startsWith(start) && CODE_FILE.test(name)).map((name) => join(folder, name));
}

/** Empty for a file that cannot be read. */
export function readText(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}
