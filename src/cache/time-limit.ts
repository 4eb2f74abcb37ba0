import type { Transfer } from "./remote.js";

export class TooSlow extends Error {}

const TICK_MS = 50;
const LEAST_BYTES_PER_SECOND = 50_000;

/**
 * Runs a transfer of any size, and ends it if it stops or only trickles. Returns the transfer's result, and the seconds
 * before its first byte.
 * Time is counted in timer ticks, so that a remote is not blamed while this process is too busy to listen.
 */
export async function withTimeLimit<Result>(
  timeoutSeconds: number,
  work: (transfer: Transfer) => Promise<Result>,
): Promise<{ result: Result; waitSeconds: number }> {
  const controller = new AbortController();
  let [secondsLeft, waitSeconds, started] = [timeoutSeconds, 0, false];
  const moved = (bytes: number): void => {
    started = true;
    secondsLeft = Math.min(timeoutSeconds, secondsLeft + bytes / LEAST_BYTES_PER_SECOND);
  };
  let timer: NodeJS.Timeout | undefined;
  const expiry = new Promise<never>((_, reject) => {
    timer = setInterval(() => {
      secondsLeft -= TICK_MS / 1000;
      if (!started) waitSeconds += TICK_MS / 1000;
      if (secondsLeft > 0) return;
      reject(new TooSlow(started ? "it is too slow" : `it did not answer within ${timeoutSeconds} s`));
      controller.abort();
    }, TICK_MS);
  });
  try {
    return { result: await Promise.race([expiry, work({ signal: controller.signal, moved })]), waitSeconds };
  } finally {
    clearInterval(timer);
  }
}
