import { BLOCK_ROWS, type PackedColumn } from "./schema";

export type SqlValue = number | string | null;

/** Numbers in shorter stretches than this are quicker to read row by row. */
const LEAST_MEAN_LENGTH = 6;

const starts = new Int32Array(BLOCK_ROWS + 1);
const scratch = new Float64Array(BLOCK_ROWS);

/** One column of a block. Undefined if no row has a value. */
export function pack(values: SqlValue[]): PackedColumn | undefined {
  const stretches = findStarts(values);
  if (stretches === 1 && values[0] === null) return undefined;
  const ofStretches =
    stretches === values.length ? values : Array.from(starts.subarray(0, stretches), (row) => values[row] ?? null);
  const texts = ofStretches.filter((value) => typeof value === "string");
  if (texts.length === 0 && stretches * LEAST_MEAN_LENGTH > values.length) {
    return { stretches: values.length, lengths: 1, numbers: packNumbers(values), textLengths: null, texts: null };
  }
  return {
    stretches,
    lengths: packLengths(stretches),
    numbers: texts.length < stretches ? packNumbers(ofStretches) : null,
    textLengths: texts.length > 0 ? packTextLengths(ofStretches) : null,
    texts: texts.length > 0 ? texts.join("") : null,
  };
}

/** Notes where each stretch starts and where the last one ends, and returns how many there are. */
function findStarts(values: SqlValue[]): number {
  let count = 1;
  for (let row = 1; row < values.length; row++) if (values[row] !== values[row - 1]) starts[count++] = row;
  starts[count] = values.length;
  return count;
}

function packLengths(stretches: number): number | Buffer {
  for (let nth = 0; nth < stretches; nth++) scratch[nth] = (starts[nth + 1] ?? 0) - (starts[nth] ?? 0);
  return packSeries(scratch.subarray(0, stretches));
}

function packNumbers(values: SqlValue[]): number | Buffer {
  for (let nth = 0; nth < values.length; nth++) {
    const value = values[nth];
    scratch[nth] = typeof value === "number" ? value : Number.NaN;
  }
  return packSeries(scratch.subarray(0, values.length));
}

function packTextLengths(values: SqlValue[]): number | Buffer {
  for (let nth = 0; nth < values.length; nth++) {
    const value = values[nth];
    scratch[nth] = typeof value === "string" ? value.length + 1 : 0;
  }
  return packSeries(scratch.subarray(0, values.length));
}

/** In the narrowest type that holds them all exactly. */
function packSeries(numbers: Float64Array): number | Buffer {
  const first = numbers[0] ?? Number.NaN;
  let [areSame, areBytes, areShorts, areSingles] = [true, true, true, true];
  for (let nth = 0; nth < numbers.length; nth++) {
    const value = numbers[nth] ?? 0;
    areSame &&= value === first;
    areBytes &&= value === (value & 0xff);
    areShorts &&= value === (value & 0xffff);
    areSingles &&= value === Math.fround(value) || Number.isNaN(value);
  }
  if (areSame) return first;
  const Type = areBytes ? Uint8Array : areShorts ? Uint16Array : areSingles ? Float32Array : Float64Array;
  return Buffer.from(new Type(numbers).buffer);
}

/** Writes `count` numbers. Loops stay fast only while they meet one type of array, so none reads the packed ones. */
export function unpackSeries(packed: number | Buffer, count: number, into: Float64Array | Int32Array): void {
  if (typeof packed === "number") into.fill(packed, 0, count);
  else {
    const width = packed.length / count;
    // Each blob that SQLite returns has a buffer of its own.
    const { buffer } = packed;
    if (width <= 2) into.set(width === 1 ? packed : new Uint16Array(buffer));
    else into.set(width === 4 ? new Float32Array(buffer) : new Float64Array(buffer));
  }
}

/** Whether they are all whole numbers of 16 bits, whose sums are exact. */
export function isWhole(packed: number | Buffer, count: number): boolean {
  return typeof packed === "number" ? packed === (packed & 0xffff) : packed.length <= 2 * count;
}
