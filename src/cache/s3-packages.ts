import { systemCode } from "../diagnostics/failure.js";

// The second is for an older version, which another program may have installed.
const ABSENT = ["ERR_MODULE_NOT_FOUND", "ERR_PACKAGE_PATH_NOT_EXPORTED"];

/** AWS's packages are optional. Undefined if this one is not installed. */
export async function importIfInstalled<Package>(load: () => Promise<Package>): Promise<Package | undefined> {
  try {
    return await load();
  } catch (thrown) {
    if (ABSENT.includes(systemCode(thrown) ?? "")) return undefined;
    throw thrown;
  }
}
