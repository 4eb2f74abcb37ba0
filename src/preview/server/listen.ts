import { once } from "node:events";
import type { Server } from "node:http";
import { type AddressInfo, isIPv6 } from "node:net";
import { failure, messageOf, systemCode } from "../../diagnostics/failure.js";

const NEIGHBOURING_PORTS = 20;
const LAST_PORT = 65_535;
const ANY_PORT = 0;
// Windows reserves ranges of ports, and refuses them with EACCES.
const PORT_TAKEN = ["EADDRINUSE", "EACCES"];
const ALL_INTERFACES = ["0.0.0.0", "::"];

/** Listens on the port, or on a free one after it. Returns the server's address. */
export async function listen(server: Server, host: string, wanted: number): Promise<string> {
  const ports = Array.from({ length: NEIGHBOURING_PORTS }, (_, step) => Math.min(wanted + step, LAST_PORT));
  for (const port of [...ports, ANY_PORT]) {
    try {
      await once(server.listen(port, host), "listening");
      break;
    } catch (thrown) {
      if (port !== ANY_PORT && PORT_TAKEN.includes(systemCode(thrown) ?? "")) continue;
      throw failure(
        "usage",
        "preview-address",
        `The preview cannot be served on ${host}: ${messageOf(thrown)}.`,
        "Give an address of this machine as --host or preview.host, or leave both out.",
      );
    }
  }
  const name = ALL_INTERFACES.includes(host) ? "127.0.0.1" : isIPv6(host) ? `[${host}]` : host;
  return `http://${name}:${(server.address() as AddressInfo).port}/`;
}
