import { type ClipwrightError, failure } from "../../diagnostics/failure.js";

export interface RedisUrl {
  /** The address to show in messages. It has no user, password or query. */
  address: string;
  host: string;
  port: number;
  db: number;
  isSecure: boolean;
  username?: string;
  password?: string;
  /** Other options of ioredis, from the query. */
  options: Record<string, string | number>;
}

const REDIS_PORT = 6379;
const PARTS = /^(rediss?:\/\/)(?:([^/?#]*)@)?(.*)$/is;
const LOGIN_IN_QUERY = /(?<=[?&])(?:username|password)=[^&#]*/g;

/** A password in the URL wins over `otherPassword`. No error quotes the URL. */
export function readRedisUrl(text: string, otherPassword: string | undefined): RedisUrl {
  const [, scheme = "", login = "", rest = ""] = PARTS.exec(text.trim()) ?? [];
  // Otherwise a part of the password would be read as the host, and be printed.
  if (rest.replace(LOGIN_IN_QUERY, "").includes("@")) {
    throw badUrl(
      "The user or the password in --queue has a /, ? or # in it.",
      "Write those as %2F, %3F and %23, or give the password as CLIPWRIGHT_QUEUE_PASSWORD.",
    );
  }
  const url = scheme && URL.canParse(scheme + rest) ? new URL(scheme + rest) : undefined;
  if (!url?.host)
    throw badUrl("--queue is not a Redis address.", "Write it as redis://HOST:6379, or rediss:// for TLS.");

  const [user, ...secret] = login.split(":");
  const { username, password, db, port, family, ...options } = Object.fromEntries(url.searchParams);
  const database = Number.parseInt(url.pathname.slice(1) || db, 10) || 0;
  return {
    address: `${url.protocol}//${url.host}${database ? `/${database}` : ""}`,
    host: url.hostname.replace(/^\[|\]$/g, ""),
    port: Number(url.port || port) || REDIS_PORT,
    db: database,
    isSecure: url.protocol === "rediss:" || Boolean(options.tls),
    username: decoded(user) || username,
    password: decoded(secret.join(":")) || password || otherPassword || undefined,
    options: family ? { ...options, family: Number(family) } : options,
  };
}

/** Text that cannot be decoded, such as `100%sure`, was never encoded, so it is returned unchanged. */
function decoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}

function badUrl(message: string, fix: string): ClipwrightError {
  return failure("usage", "no-queue", message, fix);
}
