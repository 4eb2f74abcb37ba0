/**
 * Returns the hash in lower-case hex. A page served over plain HTTP has no `crypto.subtle`, so there is a slower
 * fallback.
 */
export async function sha256(bytes: Uint8Array): Promise<string> {
  const subtle = globalThis.crypto?.subtle;
  const digest = subtle ? await subtle.digest("SHA-256", new Uint8Array(bytes)) : digestByHand(bytes);
  return Array.from(new Uint8Array(digest), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/** SHA-256 as in FIPS 180-4. Its constants are the fractional bits of the roots of the first primes. */
export function digestByHand(bytes: Uint8Array): ArrayBuffer {
  const primes: number[] = [];
  for (let candidate = 2; primes.length < 64; candidate++)
    if (primes.every((prime) => candidate % prime)) primes.push(candidate);
  const fraction = (root: number): number => (root % 1) * 2 ** 32;
  const rounds = Uint32Array.from(primes, (prime) => fraction(Math.cbrt(prime)));
  const hash = Uint32Array.from(primes.slice(0, 8), (prime) => fraction(Math.sqrt(prime)));

  const padded = new Uint8Array(Math.ceil((bytes.length + 9) / 64) * 64);
  const view = new DataView(padded.buffer);
  padded.set(bytes);
  padded[bytes.length] = 0x80;
  view.setBigUint64(padded.length - 8, BigInt(bytes.length) * 8n);

  const turn = (word: number, bits: number): number => (word >>> bits) | (word << (32 - bits));
  const words = new Uint32Array(64);
  const work = new Uint32Array(8);
  for (let block = 0; block < padded.length; block += 64) {
    work.set(hash);
    for (let i = 0; i < 64; i++) {
      const [far, near] = [words[i - 15], words[i - 2]];
      words[i] =
        i < 16
          ? view.getUint32(block + i * 4)
          : words[i - 16] +
            (turn(far, 7) ^ turn(far, 18) ^ (far >>> 3)) +
            words[i - 7] +
            (turn(near, 17) ^ turn(near, 19) ^ (near >>> 10));
      const [a, e] = [work[0], work[4]];
      const mixed =
        work[7] + (turn(e, 6) ^ turn(e, 11) ^ turn(e, 25)) + ((e & work[5]) ^ (~e & work[6])) + rounds[i] + words[i];
      const majority = (a & work[1]) ^ (a & work[2]) ^ (work[1] & work[2]);
      work.copyWithin(1, 0);
      work[4] += mixed;
      work[0] = mixed + (turn(a, 2) ^ turn(a, 13) ^ turn(a, 22)) + majority;
    }
    for (let i = 0; i < 8; i++) hash[i] += work[i];
  }
  const digest = new DataView(new ArrayBuffer(32));
  for (let i = 0; i < 8; i++) digest.setUint32(i * 4, hash[i]);
  return digest.buffer;
}
