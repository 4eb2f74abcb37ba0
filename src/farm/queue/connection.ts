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

/** A connection to one Redis server or a cluster, with the BullMQ package. It keeps reconnecting until it is closed. */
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
  /** The address to show in messages. It has no password. */
  readonly address: string;
  redis: Redis | Cluster;
  /** Called for the errors that no caller waits for, at most once a minute for each error. */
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

  /** Waits for an answer from Redis, and fails after `waitSeconds`. */
  ask<Answer>(question: Promise<Answer>): Promise<Answer> {
    return this.#inTime(this.waitSeconds, question);
  }

  /** Waits for optional work. If the work fails, the failure is reported and not thrown. */
  async attempt(seconds: number, work: Promise<unknown>): Promise<void> {
    await within(seconds, work.catch(this.report));
  }

  /** Reports an error that no caller waits for. In a cluster, `node` is the node that the error came from. */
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

  /** An offer expires unless it is renewed, so nothing has to be cleaned up after a killed worker. */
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
    // If the database cannot be selected, ioredis would carry on in database 0. Selecting it here throws instead.
    if (this.#url.db !== 0) await server.select(this.#url.db);
    if (!/^(cluster_enabled:1|\w+_mode:cluster)\b/m.test(info)) return;
    // A cluster client waits for a cluster that is down without saying why, so the reason is noted here.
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
    // BullMQ duplicates the client, and stops listening for the duplicates' errors before they have ended.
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

  /** Describes an error without the password. Redis echoes the arguments of an unknown command, even of a login. */
  #reasonOf(thrown: Error & { lastNodeError?: Error }): string {
    const cause = thrown.lastNodeError ?? thrown;
    if (BAD_LOGIN.test(cause.message)) return "the user or the password is wrong or missing";
    const text = (systemCode(cause) ?? cause.message).replace(/, with args beginning with.*|\.$/s, "");
    return this.#url.password ? text.replaceAll(this.#url.password, "***") : text;
  }

  /** The time on Redis's clock, since a farm's clocks may differ. In a cluster, the key always picks the same node. */
  async #now(): Promise<number> {
    return Number(await this.redis.eval("return redis.call('TIME')[1]", 1, OFFERS));
  }
}

/** Whether Redis could not be reached. It is false if Redis refused a command. */
export function isOutage(thrown: Error): boolean {
  return systemCode(thrown) !== undefined || OUTAGE.test(thrown.message);
}

/** Resolves to undefined if the work takes longer than `seconds`. */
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
