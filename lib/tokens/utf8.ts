const lenient = new TextDecoder("utf-8", { ignoreBOM: true });
const strict = new TextDecoder("utf-8", { ignoreBOM: true, fatal: true });

const LONGEST_SPELT_BY_HAND = 32;

/** Invalid bytes become U+FFFD. A leading BOM is text like any other. */
export function decodeUtf8(bytes: Uint8Array): string {
  return lenient.decode(bytes);
}

export function decodeValidUtf8(bytes: Uint8Array): string | undefined {
  // A call to the decoder costs more than spelling a short token does.
  const ascii = bytes.length <= LONGEST_SPELT_BY_HAND ? decodeAscii(bytes) : undefined;
  if (ascii !== undefined) return ascii;
  const text = lenient.decode(bytes);
  if (!text.includes("\ufffd")) return text;
  // Throwing is slow, and without the first byte of a real U+FFFD there is no doubt.
  if (!bytes.includes(0xef)) return undefined;
  try {
    return strict.decode(bytes);
  } catch {
    return undefined;
  }
}

function decodeAscii(bytes: Uint8Array): string | undefined {
  let text = "";
  for (let at = 0; at < bytes.length; at++) {
    const byte = bytes[at] ?? 0;
    if (byte >= 0x80) return undefined;
    text += String.fromCharCode(byte);
  }
  return text;
}

/** How many bytes the character that starts with `lead` has. */
export function sequenceLength(lead: number): number {
  if (lead < 0xc2 || lead > 0xf4) return 1;
  if (lead < 0xe0) return 2;
  return lead < 0xf0 ? 3 : 4;
}

export function isContinuation(byte: number): boolean {
  return (byte & 0xc0) === 0x80;
}

export function toHex(bytes: ArrayLike<number>): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0").toUpperCase()).join(" ");
}
