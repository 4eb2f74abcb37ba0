import { createHash } from "node:crypto";
import { open } from "node:fs/promises";

const PIECE_BYTES = 4 * 1024 * 1024;

/** Reads a file and takes its SHA-256. Each piece is hashed while the next is read, since both take about as long. */
export async function readDigested(path: string): Promise<{ bytes: Buffer; digest: string }> {
  const file = await open(path);
  try {
    const bytes = Buffer.allocUnsafeSlow((await file.stat()).size);
    const readFrom = (at: number) => file.read(bytes, at, Math.min(PIECE_BYTES, bytes.length - at), at);
    const hash = createHash("sha256");
    let end = 0;
    for (let { bytesRead } = await readFrom(0); bytesRead > 0; ) {
      end += bytesRead;
      const next = end < bytes.length ? readFrom(end) : { bytesRead: 0 };
      hash.update(bytes.subarray(end - bytesRead, end));
      ({ bytesRead } = await next);
    }
    return { bytes: bytes.subarray(0, end), digest: hash.digest("hex") };
  } finally {
    await file.close();
  }
}
