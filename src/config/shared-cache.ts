import { resolve } from "node:path";
import type { SharedCacheSettings } from "../cache/remote.js";
import { failure } from "../diagnostics/failure.js";
import type { Config } from "./project-schema.js";

const DEFAULT_TIMEOUT_SECONDS = 10;
// A URL's scheme needs at least two letters here, so that a Windows drive such as C: does not match.
const URL_START = /^\s*[a-z][a-z\d+.-]+:/i;
const BUCKET_URL = /^s3:\/\/[a-z\d][\w.-]*(\/[^@:?#]*)?$/;

/** The flag wins over the environment variable, which wins over the config. Both override only the location. */
export function chooseSharedCache(
  options: { sharedCache?: string; sharedCacheReadOnly?: boolean },
  configured: Config["sharedCache"],
  cwd: string,
  root: string,
): SharedCacheSettings | undefined {
  const own: Partial<SharedCacheSettings> =
    typeof configured === "string" ? { location: configured } : { ...configured };
  const given = options.sharedCache || process.env.CLIPWRIGHT_SHARED_CACHE;
  const location = given || own.location;
  if (!location) return undefined;
  if (URL_START.test(location) && !BUCKET_URL.test(location)) {
    // The message does not quote the location, because the location may hold a password.
    throw failure(
      "usage",
      "bad-config",
      "The shared cache must be a folder or s3://bucket/prefix, with no user, password, port or query.",
      "Put credentials in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, and a server's address in AWS_ENDPOINT_URL_S3.",
    );
  }
  return {
    location: BUCKET_URL.test(location) ? location : resolve(given ? cwd : root, location),
    readOnly: options.sharedCacheReadOnly ?? own.readOnly ?? false,
    timeoutSeconds: own.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
  };
}
