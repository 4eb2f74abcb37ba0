/** Where a shared cache is, and how it is used. */
export interface SharedCacheSettings {
  /** An absolute folder, or `s3://bucket/prefix`. The location holds no credentials, so it may be printed. */
  readonly location: string;
  readonly readOnly: boolean;
  /** How long a transfer may go without progress. */
  readonly timeoutSeconds: number;
}

/** One request, as the remote sees it. */
export interface Transfer {
  /** Aborted when the caller has stopped waiting for the transfer. */
  signal: AbortSignal;
  moved(bytes: number): void;
}

/** A remote store of files, whose names use forward slashes. The messages of its errors are safe to print. */
export interface Remote {
  /** Does slow work that is not the store's fault. It is called before each transfer, outside the time limit. */
  prepare?(): Promise<void>;
  /** Reads a file, or only its first `most` bytes. Returns undefined if the file is absent. */
  read(name: string, transfer: Transfer, most?: number): Promise<Buffer | undefined>;
  /** Copies a local file to the remote. Readers see either the whole file or none of it. */
  write(name: string, path: string, transfer: Transfer): Promise<void>;
  close(): void;
}
