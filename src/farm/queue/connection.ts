import type { Cluster, Redis } from "ioredis";
import { type Diagnostic, warning } from "../../diagnostics/diagnostic.js";
import { type ClipwrightError, failure, systemCode } from "../../diagnostics/failure.js";
import type { Offer } from "./messages.js";
import { clusterClient, type IoRedis, serverClient } from "./redis-clients.js";
import { type RedisUrl, readRedisUrl } from "./redis-url.js";

const FIRST_CONNECTION_SECONDS = 10;
const REPEAT_WARNING_MS = 60_000;
const OFFERS = "clipwright:offers";
export const OFFER_LIFE_SECONDS = 15;
const CHECK_REDIS = "Look at its memory limit and its access rules.";
const BAD_LOGIN = /^(WRONGPASS|NOAUTH)/;
const OUTAGE = /Connection is closed|Failed to refresh slots|None of startup nodes|cluster reconnect|CLUSTERDOWN/;

type Packages = [typeof import("bullmq"), IoRedis];

/** One Redis or a cluster, and the BullMQ package that goes with it. It reconnects for as long as it is open. */
export class Connection {
  /** `waitSeconds` is how long `ask` waits for an answer. */
  static async open(text: string, waitSeconds: number): Promise<Connection> {
    const url = readRedisUrl(text, process.env.CLIPWRIGHT_QUEUE_PASSWORD);
    const connection = new Connection(await importPackages(), url, waitSeconds);
    try {
      await connection.#inTime(Math.min(waitSeconds, FIRST_CONNECTION_SECONDS), connection.#connect());
      return connection;
    } catch (thrown) {
      connection.close();
      throw thrown;
    }
  }

  readonly bullmq: Packages[0];
  /** For messages, so without its password. */
  readonly address: string;
  redis: Redis | Cluster;
  /** Hears of the errors that no caller waits for, and of each at most once a minute. */
  onWarning: (warning: Diagnostic, isOutage: boolean) => void = () => {};
  readonly #ioredis: IoRedis;
  readonly #url: RedisUrl;
  readonly #warnedAt = new Map<string, number>();
  #lastError?: string;
  #isOpen = true;

  private constructor(
    packages: Packages,
    url: RedisUrl,
    private readonly waitSeconds: number,
  ) {
    [this.bullmq, this.#ioredis] = packages;
    this.#url = url;
    this.address = url.address;
    this.redis = this.#listenTo(serverClient(this.#ioredis, url, () => this.#isOpen));
  }

  /** An answer from Redis, in bounded time. */
  ask<Answer>(question: Promise<Answer>): Promise<Answer> {
    return this.#inTime(this.waitSeconds, question);
  }

  /** For work that can be left undone. Its failure is only reported. */
  async attempt(seconds: number, work: Promise<unknown>): Promise<void> {
    await within(seconds, work.catch(this.report));
  }

  /** Takes an error that no caller waits for. `node` is the one in a cluster that it came from. */
  readonly report = (thrown: Error, node?: string): void => {
    if (!this.#isOpen) return;
    const [reason, now] = [this.#reasonOf(thrown) + (node ? `, at the node ${node}` : ""), performance.now()];
    this.#lastError = reason;
    for (const [earlier, at] of this.#warnedAt) if (now - at > REPEAT_WARNING_MS) this.#warnedAt.delete(earlier);
    if (this.#warnedAt.has(reason)) return;
    this.#warnedAt.set(reason, now);
    const [problem, fix] = isOutage(thrown)
      ? [`cannot be reached: ${reason}.`, "Start it, or check the network. Work goes on when it is back."]
      : [`gave an error: ${reason}.`, CHECK_REDIS];
    this.onWarning(warning("queue-error", `Redis at ${this.address} ${problem}`, fix), isOutage(thrown));
  };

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
    this.#isOpen = false;
    this.redis.disconnect();
  }

  async #connect(): Promise<void> {
    const server = this.redis;
    const info = await server.info();
    // ioredis would carry on in database 0.
    if (this.#url.db !== 0) await server.select(this.#url.db);
    if (!/^(cluster_enabled:1|\w+_mode:cluster)\b/m.test(info)) return;
    // A cluster's client waits for such a cluster without saying why.
    if ((await server.cluster("INFO")).includes("cluster_state:fail")) this.#lastError = "its cluster is down";
    if (!this.#isOpen) return;
    server.disconnect();
    this.redis = this.#listenTo(clusterClient(this.#ioredis, this.#url, () => this.#isOpen, this.waitSeconds));
    await this.#now();
  }

  #listenTo<Client extends Redis | Cluster>(client: Client): Client {
    for (const event of ["error", "node error"]) client.on(event, this.report);
    client.on("ready", () => {
      this.#lastError = undefined;
    });
    // BullMQ makes copies, and stops listening to them before they have ended.
    const duplicate = client.duplicate.bind(client) as (...overrides: unknown[]) => Client;
    return Object.assign(client, { duplicate: (...overrides: unknown[]) => this.#listenTo(duplicate(...overrides)) });
  }

  async #inTime<Answer>(seconds: number, question: Promise<Answer>): Promise<Answer> {
    const outcome = (await within(seconds, Promise.allSettled([question])))?.[0];
    if (!outcome) throw this.#unreachable(this.#lastError ?? "no answer");
    if (outcome.status === "fulfilled") return outcome.value;
    const thrown: Error = outcome.reason;
    if (thrown.name === "ClipwrightError") throw thrown;
    const reason = this.#reasonOf(thrown);
    if (isOutage(thrown) || BAD_LOGIN.test(thrown.message)) throw this.#unreachable(reason);
    throw failure("machine", "no-queue", `Redis at ${this.address} refused a command: ${reason}.`, CHECK_REDIS);
  }

  #unreachable(reason: string): ClipwrightError {
    return failure(
      "machine",
      "no-queue",
      `Redis at ${this.address} cannot be reached: ${reason}.`,
      "Start it, or correct --queue. Its password can be given as CLIPWRIGHT_QUEUE_PASSWORD.",
    );
  }

  /** Redis repeats the arguments of a command that it does not know, and those of a login hold the password. */
  #reasonOf(thrown: Error & { lastNodeError?: Error }): string {
    const cause = thrown.lastNodeError ?? thrown;
    if (BAD_LOGIN.test(cause.message)) return "the user or the password is wrong or missing";
    const text = (systemCode(cause) ?? cause.message).replace(/, with args beginning with.*|\.$/s, "");
    return this.#url.password ? text.replaceAll(this.#url.password, "***") : text;
  }

  /** By Redis's clock, since a farm's machines need not agree. In a cluster, the key picks the same node each time. */
  async #now(): Promise<number> {
    return Number(await this.redis.eval("return redis.call('TIME')[1]", 1, OFFERS));
  }
}

/** Whether Redis was out of reach, as against refusing. */
export function isOutage(thrown: Error): boolean {
  return systemCode(thrown) !== undefined || OUTAGE.test(thrown.message);
}

/** Undefined if the work takes longer. */
function within<Result>(seconds: number, work: Promise<Result>): Promise<Result | undefined> {
  return new Promise((resolve, reject) => {
    const timer = setTimeout(() => resolve(undefined), seconds * 1000);
    work.then(resolve, reject).finally(() => clearTimeout(timer));
  });
}

async function importPackages(): Promise<Packages> {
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
