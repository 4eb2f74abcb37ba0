/** Who may talk to the server. Any web page can make a browser send requests to this machine. */

import { isIP } from "node:net";
import { hostname } from "node:os";

/**
 * Whether the Host header is an IP address or one of this machine's names. A web page can point its own name at this
 * machine, but the browser still sends that name as the Host, so the request is refused.
 */
export function isOwnHost(header: string | undefined, boundTo: string): boolean {
  if (!header || !URL.canParse(`http://${header}`)) return false;
  const { hostname: name, username } = new URL(`http://${header}`);
  if (username) return false;
  const bare = name.replace(/^\[|\]$/g, "");
  if (isLoopback(boundTo)) return isLoopback(bare);
  const machine = hostname().toLowerCase();
  return isIP(bare) !== 0 || ["localhost", boundTo.toLowerCase(), machine, `${machine}.local`].includes(bare);
}

/** Programs other than browsers send no origin. */
export function isAllowedOrigin(origin: string | undefined, host: string, allowed: readonly string[]): boolean {
  return origin === undefined || origin === `http://${host}` || allowed.includes(origin);
}

/**
 * Only the server's own page may write, and only if no other machine can reach the server. A browser names the page in
 * every POST, and no other page can change that header.
 */
export function mayWrite(origin: string | undefined, host: string, boundTo: string): boolean {
  return isLoopback(boundTo) && origin === `http://${host}`;
}

export function isLoopback(host: string): boolean {
  return host === "localhost" || host === "::1" || (isIP(host) === 4 && host.startsWith("127."));
}
