import { failure } from "../diagnostics/failure.js";
import { escapeRegExp } from "../spec/wildcards.js";
import { ConfigCode, readText } from "./config-code.js";
import { forgetPackageFiles } from "./config-loader.js";

/**
 * The last load of each config, by path. A failed load is kept too, since a watch must know which files could fix it.
 */
const lastLoads = new Map<string, ConfigCode>();

/** The files that affected the last load of a config, and the files that would affect it if they appeared. */
export function configFiles(path: string): string[] {
  return lastLoads.get(path)?.files ?? [path];
}

/** Whether a file of the config was written after the last load had read it. */
export function changedSinceLoad(path: string): boolean {
  return lastLoads.get(path)?.isOutdated() ?? false;
}

/** Runs the config afresh, with all that it imports. `nameOf` gives the name to show for a file. */
export async function importConfig(
  path: string,
  nameOf: (path: string) => string,
): Promise<{ exported: unknown; code: ConfigCode }> {
  if (lastLoads.has(path)) forgetPackageFiles();
  const code = new ConfigCode(path);
  let module: unknown;
  try {
    module = await code.run();
  } catch (thrown) {
    const text = thrown instanceof Error ? `${thrown.message}\n${thrown.stack}` : String(thrown);
    const places = code.files.flatMap((file) => {
      const match = new RegExp(`${escapeRegExp(file).replace(/\\\\/g, "[\\\\/]")}:(\\d+)`).exec(text);
      return match ? [{ file, line: Number(match[1]), index: match.index }] : [];
    });
    const [place] = places.sort((a, b) => a.index - b.index);
    const cause = text.split("\n")[0].trim().replace(/\.$/, "");
    throw failure("usage", "bad-config", `The config could not be loaded: ${cause}.`, "Correct it and run again.", {
      file: nameOf(place?.file ?? path),
      line: place?.line,
    });
  } finally {
    lastLoads.set(path, code);
  }
  if (typeof module !== "object" || module === null) return { exported: module, code };
  if ("default" in module) return { exported: module.default, code };
  if (/\bmodule\.exports\b/.test(readText(path))) return { exported: module, code };
  const fix = "Write it as: export default defineConfig({ … });";
  throw failure("usage", "bad-config", "The config has no default export.", fix, { file: nameOf(path) });
}
