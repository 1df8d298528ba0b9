import { allocate } from "@/lib/model/allocate";
import { checkTokenCount } from "@/lib/model/limits";
import { type Dtype, ITEM_SIZE, readElement } from "./dtype";

const MAX_AXES = 64;

/** Where each element of an n-dimensional array lies in flat storage, counted in elements. */
export interface Layout {
  shape: number[];
  strides: number[];
  offset: number;
}

export function elementCount(shape: number[]): number {
  return shape.reduce((count, extent) => count * extent, 1);
}

export function rowMajor(shape: number[]): Layout {
  if (shape.length === 1) return { shape, strides: [1], offset: 0 };
  return { shape, strides: columnMajor(shape.toReversed()).strides.reverse(), offset: 0 };
}

export function columnMajor(shape: number[]): Layout {
  if (shape.length > MAX_AXES) throw new Error(`a tensor has ${shape.length} axes, and the limit is ${MAX_AXES}`);
  return { shape, strides: shape.map((_, axis) => elementCount(shape.slice(0, axis))), offset: 0 };
}

const isCount = (n: number) => Number.isInteger(n) && n >= 0;

/** Throws unless every element lies within storage of `capacity` elements. */
export function checkLayout({ shape, strides, offset }: Layout, capacity: number): void {
  const areCounts = isCount(offset) && shape.every(isCount) && strides.every(isCount);
  if (shape.length > MAX_AXES || shape.length !== strides.length || !areCounts) {
    throw new Error("a tensor has an invalid shape or stride");
  }
  const last = shape.reduce((at, extent, axis) => at + (extent - 1) * (strides[axis] ?? 0), offset);
  if (elementCount(shape) > 0 && last >= capacity) {
    throw new Error(`a tensor of shape [${shape.join(", ")}] does not fit its ${capacity} stored elements`);
  }
}

/** The place in storage of the nth element in row-major order. */
export function storageIndex({ shape, strides, offset }: Layout, nth: number): number {
  let at = offset;
  let rest = nth;
  for (let axis = shape.length - 1; axis >= 0; axis--) {
    const extent = shape[axis] ?? 1;
    at += (rest % extent) * (strides[axis] ?? 0);
    rest = Math.floor(rest / extent);
  }
  return at;
}

/** A view of stored bytes. Nothing is decoded until it is asked for, as images run to megabytes. */
export class Tensor {
  private view?: DataView;

  constructor(
    readonly dtype: Dtype,
    readonly layout: Layout,
    private readonly bytes: Uint8Array,
    private readonly littleEndian = true,
  ) {
    checkLayout(layout, Math.floor(bytes.length / ITEM_SIZE[dtype]));
  }

  get shape(): number[] {
    return this.layout.shape;
  }

  get size(): number {
    return elementCount(this.shape);
  }

  element(nth: number): number | bigint | boolean {
    const at = storageIndex(this.layout, nth) * ITEM_SIZE[this.dtype];
    this.view ??= new DataView(this.bytes.buffer, this.bytes.byteOffset, this.bytes.length);
    const value = readElement(this.view, at, this.dtype, this.littleEndian);
    return this.dtype === "BOOL" ? value !== 0 : value;
  }

  /** Every element, in row-major order. */
  numbers(): ArrayLike<number> {
    const { size, dtype, layout } = this;
    // A stride of 0 lets a few bytes claim any number of elements.
    checkTokenCount(size);
    if (this.littleEndian && layout.shape.length === 1 && layout.strides[0] === 1) {
      const start = layout.offset * ITEM_SIZE[dtype];
      const stored = this.bytes.subarray(start, start + size * ITEM_SIZE[dtype]);
      if (dtype === "BOOL" || dtype === "U8") return stored;
      if (dtype === "I32" || dtype === "F32") {
        // Stored data is not aligned, so a typed array needs a copy.
        const copy = dtype === "I32" ? allocate(Int32Array, size) : allocate(Float32Array, size);
        new Uint8Array(copy.buffer, copy.byteOffset, copy.byteLength).set(stored);
        return copy;
      }
    }
    const values = allocate(Float64Array, size);
    for (let nth = 0; nth < size; nth++) values[nth] = Number(this.element(nth));
    return values;
  }
}
