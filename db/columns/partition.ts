import { byCodePoint } from "@/lib/filter/evaluate";
import type { Block } from "./block";
import type { Columns } from "./columns";
import { Mask } from "./mask";
import type { SqlValue } from "./packing";
import type { Column } from "./stored-columns";

/** A run's rows divided into parts, as by SQL's GROUP BY. A part is any number of stretches of rows. */
export interface Partition {
  /** The row at which each stretch starts, and then the number of rows. */
  bounds: Int32Array;
  /** Each stretch's part, from 0. */
  parts: Int32Array;
  size: number;
}

export interface ValuePartition extends Partition {
  /** Each part's. */
  values: SqlValue[];
}

export interface FamilyPartition extends Partition {
  /** Each part's first row, in order. */
  firsts: Int32Array;
}

/** The part of a `FamilyPartition` with the rows that have no group, or no problem. */
export const NO_FAMILY = 0;

class IntList {
  items = new Int32Array(1024);
  length = 0;

  push(item: number): void {
    if (this.length === this.items.length) {
      const longer = new Int32Array(2 * this.length);
      longer.set(this.items);
      this.items = longer;
    }
    this.items[this.length++] = item;
  }

  toArray(): Int32Array {
    return this.items.subarray(0, this.length);
  }
}

/** The part of a block's stretch, which starts at `row`. It is asked in row order. */
type PartOf = (block: Block, stretch: number, row: number) => number;

function divide(columns: Columns, column: Column, partOf: PartOf) {
  const [bounds, parts] = [new IntList(), new IntList()];
  for (const block of columns.blocks(column)) addStretches(block, partOf, bounds, parts);
  bounds.push(columns.rows);
  return { bounds: bounds.toArray(), parts: parts.toArray() };
}

function addStretches(block: Block, partOf: PartOf, bounds: IntList, parts: IntList): void {
  for (let nth = 0, row = block.start, last = -1; nth < block.stretches; row += block.lengths[nth++] ?? 0) {
    const part = partOf(block, nth, row);
    if (part === last) continue;
    bounds.push(row);
    parts.push(part);
    last = part;
  }
}

export function partitionBy(columns: Columns, column: Column): ValuePartition {
  const known = new Map<SqlValue, number>();
  const stretches = divide(columns, column, (block, stretch) => {
    const value = block.value(stretch);
    const part = known.get(value) ?? known.size;
    if (part === known.size) known.set(value, part);
    return part;
  });
  return { ...stretches, size: known.size, values: [...known.keys()] };
}

export function partitionByFamily(columns: Columns, column: "group_start" | "problem_start"): FamilyPartition {
  const firsts = new IntList();
  firsts.push(-1);
  const stretches = divide(columns, column, ({ numbers }, stretch, row) => {
    const first = ((numbers[stretch] ?? 0) | 0) - 1;
    if (first === row) firsts.push(row);
    return lastUpTo(firsts.items, firsts.length, first);
  });
  return { ...stretches, size: firsts.length, firsts: firsts.toArray() };
}

/** The place of the last item that is no greater than `limit`, among the first `length`. They are in order. */
function lastUpTo(items: Int32Array, length: number, limit: number): number {
  let high = length - 1;
  if (items[high] === limit) return high;
  for (let low = 0; low < high; ) {
    const middle = (low + high + 1) >> 1;
    if ((items[middle] ?? 0) <= limit) low = middle;
    else high = middle - 1;
  }
  return high;
}

export function partAt({ bounds, parts }: Partition, row: number): number {
  return parts[lastUpTo(bounds, parts.length, row)] ?? 0;
}

/** One part, with every row. */
export function undivided(rows: number): Partition {
  return { bounds: Int32Array.of(0, rows), parts: Int32Array.of(0), size: 1 };
}

/** The stretches within which neither of two partitions changes its part. */
export interface Overlay {
  bounds: Int32Array;
  /** Each stretch's part of the one, and of the other. */
  lefts: Int32Array;
  rights: Int32Array;
}

export function overlay(left: Partition, right: Partition): Overlay {
  const most = left.parts.length + right.parts.length;
  const [bounds, lefts, rights] = [new Int32Array(most + 1), new Int32Array(most), new Int32Array(most)];
  const count = merge(left.bounds, left.parts, right.bounds, right.parts, { bounds, lefts, rights });
  return { bounds: bounds.subarray(0, count + 1), lefts: lefts.subarray(0, count), rights: rights.subarray(0, count) };
}

function merge(
  leftBounds: Int32Array,
  leftParts: Int32Array,
  rightBounds: Int32Array,
  rightParts: Int32Array,
  into: Overlay,
): number {
  const { bounds, lefts, rights } = into;
  let count = 0;
  for (let left = 0, right = 0; left < leftParts.length; count++) {
    const leftEnd = leftBounds[left + 1] ?? 0;
    const rightEnd = rightBounds[right + 1] ?? 0;
    lefts[count] = leftParts[left] ?? 0;
    rights[count] = rightParts[right] ?? 0;
    bounds[count + 1] = Math.min(leftEnd, rightEnd);
    if (leftEnd <= rightEnd) left++;
    if (rightEnd <= leftEnd) right++;
  }
  return count;
}

/** Numbers, then texts, then NaN, then NULL. */
function compareValues(a: SqlValue, b: SqlValue): number {
  if (typeof a === "number" && typeof b === "number") return a < b ? -1 : Number(a > b);
  const kind = (value: SqlValue) => (typeof value === "number" ? 0 : value === null ? 3 : value === "NaN" ? 2 : 1);
  return kind(a) - kind(b) || byCodePoint(String(a), String(b));
}

export function partsByValue(values: SqlValue[]): number[] {
  return [...values.keys()].sort((a, b) => compareValues(values[a] ?? null, values[b] ?? null));
}

export function rowsInParts({ bounds, parts }: Partition, chosen: Mask): Mask {
  const mask = new Mask(bounds.at(-1) ?? 0);
  for (let nth = 0; nth < parts.length; nth++) {
    if (chosen.has(parts[nth] ?? 0)) mask.addRange(bounds[nth] ?? 0, bounds[nth + 1] ?? 0);
  }
  return mask;
}
