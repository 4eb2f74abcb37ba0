import { dirname, resolve } from "node:path";
import { unreadable } from "./faults.js";

export function isEmbedded(uri: string): boolean {
  return uri.startsWith("data:");
}

/** The file that a URI in the file at `from` stands for. A build reads nothing from the network. */
export function linkedPath(from: string, uri: string): string {
  if (/^([a-z][a-z\d+.-]+:|[/\\]{2})/i.test(uri)) {
    const fix = "Put that file beside this one and link it by a relative path, or export one .glb.";
    throw unreadable(`It links "${uri}", which is an address and not a path.`, fix);
  }
  return resolve(dirname(from), unescaped(uri).replaceAll("\\", "/"));
}

/** Some exporters do not escape a percent sign. */
function unescaped(uri: string): string {
  try {
    return decodeURIComponent(uri);
  } catch {
    return uri;
  }
}
