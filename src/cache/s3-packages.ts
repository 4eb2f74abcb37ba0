import { systemCode } from "../diagnostics/failure.js";

// The second code comes from an older version of a package, which another program may have installed.
const ABSENT = ["ERR_MODULE_NOT_FOUND", "ERR_PACKAGE_PATH_NOT_EXPORTED"];

/** Imports one of AWS's optional packages. Returns undefined if the package is not installed. */
export async function importIfInstalled<Package>(load: () => Promise<Package>): Promise<Package | undefined> {
  try {
    return await load();
  } catch (thrown) {
    if (ABSENT.includes(systemCode(thrown) ?? "")) return undefined;
    throw thrown;
  }
}
