/** Where a shared cache is, and how it is used. */
export interface SharedCacheSettings {
  /** An absolute folder, or `s3://bucket/prefix`. It holds no credentials, so it may be printed. */
  readonly location: string;
  readonly readOnly: boolean;
  /** How long a transfer may go without progress. */
  readonly timeoutSeconds: number;
}

/** One request, as the remote sees it. */
export interface Transfer {
  /** Aborted when nobody waits for it any longer. */
  signal: AbortSignal;
  moved(bytes: number): void;
}

/** Files somewhere else, by names with forward slashes. Its errors have messages that are safe to print. */
export interface Remote {
  /** Called before each transfer, and outside its time limit, for waits that are not the store's doing. */
  prepare?(): Promise<void>;
  /** The file, or with `most` only its start. Undefined if it is absent. */
  read(name: string, transfer: Transfer, most?: number): Promise<Buffer | undefined>;
  /** Copies a local file there. Readers see all of it or none. */
  write(name: string, path: string, transfer: Transfer): Promise<void>;
  close(): void;
}
