import { createRequire, isBuiltin } from "node:module";
import { basename } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import type { Jiti, JitiOptions, ModuleCache } from "jiti";
import * as configApi from "./config-api.js";
import { type WrittenImport, writtenImports } from "./written-imports.js";

/** An import, as it is written in the importing file. */
export interface ImportRequest {
  parent: string;
  specifier: string;
  isAsync: boolean;
}

/** Is told of each import while a config loads. */
export interface LoadObserver {
  /**
   * `file` is undefined if the import was not found. Returns the text to run, or undefined if the file is not a project
   * file.
   */
  onImport(request: ImportRequest, file: string | undefined): string | undefined;
}

const nativeRequire = createRequire(import.meta.url);
const SCRIPT = /\.[cm]?[jt]sx?$/;
const OPTIONS: JitiOptions = {
  moduleCache: false,
  tryNative: false,
  // The config imports the running copy of Clipwright, even if the project has no copy installed.
  virtualModules: { clipwright: configApi },
};

/** Unloads jiti. It caches every package.json for as long as it is loaded, so it would miss a new alias. */
export function forgetPackageFiles(): void {
  const entry = nativeRequire.cache[nativeRequire.resolve("jiti")];
  for (const { filename } of entry ? [entry, ...entry.children] : [])
    if (basename(filename) === "jiti.cjs") delete nativeRequire.cache[filename];
}

/** Runs a config with jiti, and tells an observer of each import that the project's own files make. */
export class ConfigLoader {
  readonly #createJiti = (nativeRequire("jiti") as typeof import("jiti")).createJiti;
  readonly #jiti: Jiti;
  readonly #ownFiles = new Set<string>();
  // jiti puts a module in this cache just before running it. That is the moment to intercept the module's imports.
  readonly #modules = new Proxy<ModuleCache>(Object.create(null), {
    set: (modules, file: string, module: NodeJS.Module) => {
      if (this.#ownFiles.has(file)) this.#observe(file, module);
      return Reflect.set(modules, file, module);
    },
  });

  constructor(
    path: string,
    private readonly observer: LoadObserver,
  ) {
    this.#jiti = this.#createJiti(path, OPTIONS);
  }

  /** Whether jiti ran the file. It leaves CommonJS and JSON to Node. */
  hasRun(file: string): boolean {
    return file in this.#modules;
  }

  /** The imports written in a file. The list is empty if the observer has certainly been told of them all. */
  unseenImports(file: string, text: string): WrittenImport[] {
    // The parser is slow to load, and the import statements of a file that jiti ran have all been seen.
    const sign = this.hasRun(file) ? /\b(import|require)\s*\(/ : /\b(import|require|from)\b/;
    if (!SCRIPT.test(file) || !sign.test(text)) return [];
    return writtenImports(this.#createJiti(file, { fsCache: false }), file, text);
  }

  /** The file that an import refers to, or undefined if there is no such file. */
  resolve({ parent, specifier, isAsync }: ImportRequest): string | undefined {
    const conditions = ["node", isAsync ? "import" : "require"];
    const options = { parentURL: pathToFileURL(parent), conditions, try: true } as const;
    try {
      // The `paths` of tsconfig.json are tried last, so that only a config that needs them spends time on them.
      const url =
        this.#createJiti(parent, OPTIONS).esmResolve(specifier, options) ??
        this.#createJiti(parent, { ...OPTIONS, tsconfigPaths: true }).esmResolve(specifier, options);
      return url === undefined ? undefined : fileURLToPath(url);
    } catch {
      // If tsconfig.json cannot be read, the import counts as not found.
      return undefined;
    }
  }

  async run(file: string, text: string): Promise<unknown> {
    const started = new Set(Object.keys(this.#modules));
    try {
      // Loading synchronously keeps imported modules out of Node's own cache, which can never be cleared.
      return this.#evaluate(file, text, false);
    } catch (thrown) {
      if (!mayBeTopLevelAwait(thrown)) throw thrown;
      for (const [other, { loaded }] of Object.entries(this.#modules))
        if (!loaded && !started.has(other)) delete this.#modules[other];
      return this.#evaluate(file, text, true);
    }
  }

  #evaluate(filename: string, text: string, async: boolean): unknown {
    const options = { filename, cache: this.#modules, async, forceTranspile: async || undefined };
    this.#ownFiles.add(filename);
    return this.#jiti.evalModule(text, options);
  }

  #observe(parent: string, module: NodeJS.Module): void {
    const jiti = module.require as unknown as Jiti;
    const jitiImport = jiti.import;
    const find = (specifier: string, isAsync: boolean): { id: string; text?: string } => {
      if (!isFileImport(specifier)) return { id: specifier };
      const request = { parent, specifier, isAsync };
      const file = this.resolve(request);
      const text = this.observer.onImport(request, file);
      const id = file ?? specifier;
      return { id, text: SCRIPT.test(id) && !this.hasRun(id) ? text : undefined };
    };
    jiti.import = (async (specifier, options) => {
      const { id, text } = find(String(specifier), true);
      return text === undefined ? jitiImport(id, options) : this.run(id, text);
    }) as Jiti["import"];
    module.require = Object.assign((specifier: string) => {
      const { id, text } = find(specifier, false);
      return text === undefined ? jiti(id) : this.#evaluate(id, text, false);
    }, jiti);
  }
}

export function isFileImport(specifier: string): boolean {
  return specifier !== "clipwright" && !isBuiltin(specifier) && !specifier.startsWith("data:");
}

/**
 * In code that runs synchronously, a top-level `await` fails as a syntax error, with many wordings, or as a call to an
 * undefined function.
 */
function mayBeTopLevelAwait(thrown: unknown): boolean {
  return thrown instanceof Error && (thrown.name === "SyntaxError" || thrown.message === "await is not defined");
}
