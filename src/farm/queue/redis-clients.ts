import { isIP } from "node:net";
import type { Cluster, Redis, RedisOptions } from "ioredis";
import type { RedisUrl } from "./redis-url.js";

export type IoRedis = { Redis: typeof Redis; Cluster: typeof Cluster };

const RECONNECT_MS = 500;
const CLUSTER_RETRY_MS = 250;
const LEAST_CLUSTER_TRIES = 16;

/**
 * The client reconnects while `isOpen` returns true. BullMQ's duplicates of it do the same, so they all end together.
 */
export function serverClient({ Redis }: IoRedis, url: RedisUrl, isOpen: () => boolean): Redis {
  const { host, port, db } = url;
  return new Redis({ ...nodeOptions(url), host, port, db, retryStrategy: () => (isOpen() ? RECONNECT_MS : null) });
}

/** A client of the whole cluster that the URL's server belongs to. A command outlasts a failover of `waitSeconds`. */
export function clusterClient(
  { Cluster }: IoRedis,
  url: RedisUrl,
  isOpen: () => boolean,
  waitSeconds: number,
): Cluster {
  return new Cluster([{ host: url.host, port: url.port }], {
    redisOptions: nodeOptions(url),
    clusterRetryStrategy: () => (isOpen() ? RECONNECT_MS : null),
    // The client gives up just before its caller would, because only the client's own error names the cause.
    maxRedirections: Math.max(LEAST_CLUSTER_TRIES, Math.floor((waitSeconds * 900) / CLUSTER_RETRY_MS)),
    retryDelayOnClusterDown: CLUSTER_RETRY_MS,
    retryDelayOnFailover: CLUSTER_RETRY_MS,
    retryDelayOnMoved: CLUSTER_RETRY_MS,
    retryDelayOnTryAgain: CLUSTER_RETRY_MS,
    // The default of 1 s is too short for TLS on a machine that is busy with Blender.
    slotsRefreshTimeout: 5000,
    // Host names are not resolved here, so that every address of a name is tried.
    dnsLookup: (host, found) => found(null, host),
    natMap: (node) => {
      const [, host, port] = /^(.*):(\d+)$/.exec(node) ?? [];
      return url.isSecure && host && !isIP(host) ? { host, port: Number(port), tls: tlsOptions(host, url) } : null;
    },
  });
}

function nodeOptions(url: RedisUrl): RedisOptions {
  const { options, username, password, host, isSecure } = url;
  return {
    ...options,
    username,
    // A user may have no password, and is then logged in with an empty one.
    password: password ?? "",
    tls: isSecure ? tlsOptions(host, url) : undefined,
    // BullMQ's blocking commands must outlast an outage. Code that waits for a command sets its own time limit.
    maxRetriesPerRequest: null,
  };
}

/**
 * Hosted services route by the TLS server name, which Node sends only if told to. An IP address is not a valid name.
 */
function tlsOptions(host: string, { options }: RedisUrl): RedisOptions["tls"] {
  // In the URL's query, `tls` can name one of ioredis's own sets of certificates.
  const profile = options.tls as "RedisCloudFixed" | undefined;
  return { profile, servername: isIP(host) ? undefined : host.replace(/\.$/, "") };
}
