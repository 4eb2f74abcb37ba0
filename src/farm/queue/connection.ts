import type { Redis } from "ioredis";
import { type ClipwrightError, failure, systemCode } from "../../diagnostics/failure.js";
import type { Offer } from "./messages.js";

const FIRST_CONNECTION_SECONDS = 10;
const RECONNECT_MS = 500;
const OFFERS = "clipwright:offers";
export const OFFER_LIFE_SECONDS = 15;

/** Redis, and the BullMQ package that goes with it. Once made, it reconnects for as long as it is open. */
export class Connection {
  static async open(url: string, waitSeconds: number): Promise<Connection> {
    const address = addressOf(url);
    const [bullmq, { Redis }] = await importPackages();
    const redis = new Redis(url, {
      password: process.env.CLIPWRIGHT_QUEUE_PASSWORD,
      // BullMQ's blocking commands must outlast an outage. Whoever waits on one keeps their own time limit.
      maxRetriesPerRequest: null,
      // BullMQ's copies of the connection share this, so they end with it.
      retryStrategy: (): number | null => (connection.#isClosed ? null : RECONNECT_MS),
    });
    const connection: Connection = new Connection(bullmq, redis, address);
    if (await within(Math.min(waitSeconds, FIRST_CONNECTION_SECONDS), redis.ping())) return connection;
    connection.close();
    throw connection.unreachable();
  }

  #lastError = "no answer";
  #isClosed = false;

  private constructor(
    readonly bullmq: typeof import("bullmq"),
    readonly redis: Redis,
    /** For messages, so without its password. */
    readonly address: string,
  ) {
    redis.on("error", (thrown) => {
      this.#lastError = systemCode(thrown) ?? thrown.message;
    });
  }

  unreachable(): ClipwrightError {
    return failure(
      "machine",
      "no-queue",
      `Redis at ${this.address} cannot be reached: ${this.#lastError}.`,
      "Start it, or correct --queue. Its password can be given as CLIPWRIGHT_QUEUE_PASSWORD.",
    );
  }

  /** Offers lapse unless they are made again, so a killed worker needs no clearing up. */
  async offer(offers: readonly Offer[]): Promise<void> {
    const now = await this.#now();
    await this.redis.zremrangebyscore(OFFERS, 0, now);
    await this.redis.zadd(OFFERS, ...offers.flatMap((offer) => [now + OFFER_LIFE_SECONDS, JSON.stringify(offer)]));
  }

  async withdraw(offers: readonly Offer[]): Promise<void> {
    await this.redis.zrem(OFFERS, ...offers.map((offer) => JSON.stringify(offer)));
  }

  async offers(): Promise<Offer[]> {
    return (await this.redis.zrangebyscore(OFFERS, await this.#now(), "+inf")).map((text) => JSON.parse(text));
  }

  close(): void {
    this.#isClosed = true;
    this.redis.disconnect();
  }

  /** By Redis's clock, since a farm's machines need not agree. */
  async #now(): Promise<number> {
    return Number((await this.redis.time())[0]);
  }
}

/** Undefined if the work fails, or takes longer. */
export function within<Result>(seconds: number, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve) => {
    const timer = setTimeout(() => resolve(undefined), seconds * 1000);
    work.then(resolve, () => resolve(undefined)).finally(() => clearTimeout(timer));
  });
}

function addressOf(url: string): string {
  const { protocol, host, pathname } = URL.canParse(url) ? new URL(url) : { protocol: "", host: "", pathname: "" };
  if (host && ["redis:", "rediss:"].includes(protocol)) return `${protocol}//${host}${pathname}`;
  throw failure(
    "usage",
    "no-queue",
    "--queue is not a Redis address.",
    "Write it as redis://HOST:6379, or rediss:// for TLS.",
  );
}

async function importPackages() {
  try {
    return await Promise.all([import("bullmq"), import("ioredis")]);
  } catch (thrown) {
    if (systemCode(thrown) !== "ERR_MODULE_NOT_FOUND") throw thrown;
    throw failure(
      "usage",
      "missing-package",
      "The queue needs the packages bullmq and ioredis.",
      "Install them beside Clipwright: npm install bullmq@6 ioredis",
    );
  }
}
