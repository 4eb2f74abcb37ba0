/** Decides when to retry a request to S3. AWS's own rules decide, if AWS's package is installed. */

import { setTimeout } from "node:timers/promises";
import { importIfInstalled } from "./s3-packages.js";

/** What went wrong with one try. `status` is absent if no answer came. */
export interface Setback {
  status?: number;
  /** S3's name for the error, such as `SlowDown`. */
  code?: string;
}

/** Each request has its own `Retry`. It pauses and returns true to try again, or returns false to give up. */
export type Retry = (setback: Setback) => Promise<boolean>;

type AwsRetry = typeof import("@smithy/core/retry");

const MOST_TRIES = 5;
const PAUSES_MS = { THROTTLING: [250, 750], TRANSIENT: [50, 250], CLIENT_ERROR: [] };

/** Returns a function that makes a `Retry` for each request. A request's pauses together fit in `timeoutSeconds`. */
export async function openRetries(timeoutSeconds: number): Promise<() => Retry> {
  const aws = await importIfInstalled(() => import("@smithy/core/retry"));
  const longestPauseMs = (timeoutSeconds * 1000) / MOST_TRIES;
  return () => (aws ? awsRetry(aws, longestPauseMs) : plainRetry(longestPauseMs));
}

function awsRetry(aws: AwsRetry, longestPauseMs: number): Retry {
  let baseMs = 0;
  // AWS's own pause can be anything from 0 to 20 s. Here only half of the pause is random, and it fits the time limit.
  const backoff = {
    setDelayBase(ms: number): void {
      baseMs = ms;
    },
    computeNextBackoffDelay: (retries: number): number =>
      (Math.min(baseMs * 2 ** retries, longestPauseMs) * (1 + Math.random())) / 2,
  };
  // Each request has its own strategy. One brief outage hits all running requests, and would use up a shared quota.
  const strategy = new aws.StandardRetryStrategy({ maxAttempts: MOST_TRIES, backoff });
  let token = strategy.acquireInitialRetryToken("s3");
  return async (setback) => {
    const error = { name: setback.code ?? "", message: "", $metadata: { httpStatusCode: setback.status } };
    const errorType = aws.isThrottlingError(error) ? "THROTTLING" : kindOf(setback, aws.isTransientError(error));
    token = strategy.refreshRetryTokenForRetry(await token, { errorType });
    // The strategy refuses another try by throwing.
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

/** Other vendors' servers and proxies can be busy or briefly broken in ways that AWS's rules do not list. */
function kindOf({ status }: Setback, isTransient: boolean): keyof typeof PAUSES_MS {
  if (status === 429 || status === 503) return "THROTTLING";
  return isTransient || status === undefined || status >= 500 ? "TRANSIENT" : "CLIENT_ERROR";
}
