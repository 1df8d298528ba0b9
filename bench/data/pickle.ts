/** A number that Python holds as a float, even if it is whole. Any other is a whole number from 0. */
export class Float {
  constructor(readonly value: number) {}
}

export type Pickled = null | number | string | Float | Pickled[] | { [key: string]: Pickled };

const [PROTO, FRAME, STOP, MARK, MEMOIZE, BINGET] = [0x80, 0x95, 0x2e, 0x28, 0x94, 0x68];
const [NONE, BININT1, BININT2, BININT, BINFLOAT, SHORT_BINUNICODE] = [0x4e, 0x4b, 0x4d, 0x4a, 0x47, 0x8c];
const [EMPTY_LIST, APPEND, APPENDS, EMPTY_DICT, SETITEM, SETITEMS] = [0x5d, 0x61, 0x65, 0x7d, 0x73, 0x75];

/** The bytes of `pickle.dumps(value, 5)`, for a small value with short ASCII strings. Opcodes decide what decoding costs. */
export function pickle(value: Pickled): Buffer {
  const bytes: number[] = [];
  const strings = new Map<string, number>();
  let memoized = 0;

  function writeInteger(integer: number): void {
    const [opcode, size] = integer < 2 ** 8 ? [BININT1, 1] : integer < 2 ** 16 ? [BININT2, 2] : [BININT, 4];
    bytes.push(opcode);
    for (let nth = 0; nth < size; nth++) bytes.push((integer >>> (8 * nth)) & 0xff);
  }

  function writeString(text: string): void {
    const known = strings.get(text);
    if (known !== undefined) {
      bytes.push(BINGET, known);
      return;
    }
    bytes.push(SHORT_BINUNICODE, text.length);
    for (let at = 0; at < text.length; at++) bytes.push(text.charCodeAt(at));
    bytes.push(MEMOIZE);
    strings.set(text, memoized++);
  }

  function writeContainer(entries: Pickled[][], empty: number, addOne: number, addMany: number): void {
    bytes.push(empty, MEMOIZE);
    memoized++;
    if (entries.length > 1) bytes.push(MARK);
    for (const entry of entries) entry.forEach(write);
    if (entries.length > 0) bytes.push(entries.length > 1 ? addMany : addOne);
  }

  function write(part: Pickled): void {
    if (part === null) bytes.push(NONE);
    else if (typeof part === "number") writeInteger(part);
    else if (typeof part === "string") writeString(part);
    else if (part instanceof Float)
      bytes.push(BINFLOAT, ...new Uint8Array(Float64Array.of(part.value).buffer).reverse());
    else if (Array.isArray(part))
      writeContainer(
        part.map((item) => [item]),
        EMPTY_LIST,
        APPEND,
        APPENDS,
      );
    else writeContainer(Object.entries(part), EMPTY_DICT, SETITEM, SETITEMS);
  }

  write(value);
  bytes.push(STOP);
  return Buffer.concat([Buffer.from([PROTO, 5, FRAME]), u64(bytes.length), Buffer.from(bytes)]);
}

export function u64(value: number): Buffer {
  const bytes = Buffer.allocUnsafe(8);
  bytes.writeBigUInt64LE(BigInt(value));
  return bytes;
}
