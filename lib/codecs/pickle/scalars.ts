import type { ByteReader } from "@/lib/codecs/byte-reader";

/** Printing a huge integer takes quadratic time, which is why Python refuses too. */
const MAX_INTEGER_BYTES = 4096;
const LONGEST_WORD = 40;

const recentWords = Array.from({ length: 4096 }, () => "");

/** A little-endian two's-complement integer. */
export function readLong(reader: ByteReader, length: number): number | bigint {
  const bytes = reader.take(length);
  if (length === 0) return 0;
  if (length > MAX_INTEGER_BYTES) {
    throw new Error(`the pickle holds an integer of ${length} bytes, and the limit is ${MAX_INTEGER_BYTES}`);
  }
  const value = BigInt.asIntN(length * 8, BigInt(`0x${Buffer.from(bytes).reverse().toString("hex")}`));
  return Number.isSafeInteger(Number(value)) ? Number(value) : value;
}

/** UTF-8 in which a lone surrogate is a three-byte sequence, as Python's `surrogatepass` writes it. */
export function readString(reader: ByteReader, length: number): string {
  const start = reader.skip(length);
  const short = length <= LONGEST_WORD ? readWord(reader.bytes, start, length) : undefined;
  if (short !== undefined) return short;
  const text = reader.bytes.toString("utf8", start, start + length);
  return text.includes("\ufffd") ? decodeSurrogates(reader.bytes.subarray(start, start + length)) : text;
}

/** A short ASCII text. Every record spells the same keys again, and recalling one is quicker than decoding it. */
function readWord(bytes: Buffer, start: number, length: number): string | undefined {
  let slot = length;
  for (let at = start; at < start + length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte > 0x7f) return undefined;
    slot = (slot * 31 + byte) & (recentWords.length - 1);
  }
  const known = recentWords[slot] ?? "";
  let same = 0;
  while (same < known.length && known.charCodeAt(same) === bytes[start + same]) same++;
  if (same === length && known.length === length) return known;
  recentWords[slot] = bytes.toString("latin1", start, start + length);
  return recentWords[slot];
}

function decodeSurrogates(bytes: Buffer): string {
  let text = "";
  let start = 0;
  for (let at = bytes.indexOf(0xed); at >= 0; at = bytes.indexOf(0xed, at + 1)) {
    const second = bytes[at + 1] ?? 0;
    const third = bytes[at + 2] ?? 0;
    if ((second & 0xe0) !== 0xa0 || (third & 0xc0) !== 0x80) continue;
    text += bytes.toString("utf8", start, at) + String.fromCharCode(0xd000 | ((second & 0x3f) << 6) | (third & 0x3f));
    start = at + 3;
  }
  return text + bytes.toString("utf8", start);
}
