/** When a request to S3 is made again. AWS's own rules decide, if its package is installed. */

import { setTimeout } from "node:timers/promises";
import { importIfInstalled } from "./s3-packages.js";

/** What went wrong with one try. It has no status if no answer came. */
export interface Setback {
  status?: number;
  /** S3's name for it, such as `SlowDown`. */
  code?: string;
}

/** For one request. It pauses and gives true, or gives false if there is to be no other try. */
export type Retry = (setback: Setback) => Promise<boolean>;

type AwsRetry = typeof import("@smithy/core/retry");

const MOST_TRIES = 5;
const PAUSES_MS = { THROTTLING: [250, 750], TRANSIENT: [50, 250], CLIENT_ERROR: [] };

/** Gives what makes the `Retry` of each request. All of a request's pauses together fit in `timeoutSeconds`. */
export async function openRetries(timeoutSeconds: number): Promise<() => Retry> {
  const aws = await importIfInstalled(() => import("@smithy/core/retry"));
  const longestPauseMs = (timeoutSeconds * 1000) / MOST_TRIES;
  return () => (aws ? awsRetry(aws, longestPauseMs) : plainRetry(longestPauseMs));
}

function awsRetry(aws: AwsRetry, longestPauseMs: number): Retry {
  let baseMs = 0;
  // AWS's pause can be nothing, or 20 s. Here only half of it is left to chance, and it fits the time limit.
  const backoff = {
    setDelayBase(ms: number): void {
      baseMs = ms;
    },
    computeNextBackoffDelay: (retries: number): number =>
      (Math.min(baseMs * 2 ** retries, longestPauseMs) * (1 + Math.random())) / 2,
  };
  // Not shared: one hiccup meets all the requests that are under way, and would use up a strategy's quota.
  const strategy = new aws.StandardRetryStrategy({ maxAttempts: MOST_TRIES, backoff });
  let token = strategy.acquireInitialRetryToken("s3");
  return async (setback) => {
    const error = { name: setback.code ?? "", message: "", $metadata: { httpStatusCode: setback.status } };
    const errorType = aws.isThrottlingError(error) ? "THROTTLING" : kindOf(setback, aws.isTransientError(error));
    token = strategy.refreshRetryTokenForRetry(await token, { errorType });
    // It says no by throwing.
    return token.then(Boolean, () => false);
  };
}

function plainRetry(longestPauseMs: number): Retry {
  let retries = 0;
  return async (setback) => {
    const pauseMs = PAUSES_MS[kindOf(setback, setback.code === "RequestTimeout")].at(retries++);
    return pauseMs !== undefined && setTimeout(Math.min(pauseMs, 2 * longestPauseMs), true);
  };
}

/** Other makers' servers and proxies are busy or briefly broken in ways that AWS does not list. */
function kindOf({ status }: Setback, isTransient: boolean): keyof typeof PAUSES_MS {
  if (status === 429 || status === 503) return "THROTTLING";
  return isTransient || status === undefined || status >= 500 ? "TRANSIENT" : "CLIENT_ERROR";
}
