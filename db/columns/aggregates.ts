import type { Block } from "./block";
import type { Columns } from "./columns";
import { lowestBit, Mask } from "./mask";
import type { Partition } from "./partition";
import type { Column } from "./stored-columns";

/** For each part, how many of its rows are in the mask. */
export function countsBy({ bounds, parts, size }: Partition, mask: Mask): Int32Array {
  const counts = new Int32Array(size);
  for (let nth = 0; nth < parts.length; nth++) {
    const part = parts[nth] ?? 0;
    counts[part] = (counts[part] ?? 0) + mask.count(bounds[nth] ?? 0, bounds[nth + 1] ?? 0);
  }
  return counts;
}

/** The parts that have a row in the mask. */
export function partsWith({ bounds, parts, size }: Partition, mask: Mask): Mask {
  const found = new Mask(size);
  for (let nth = 0; nth < parts.length; nth++) {
    if (mask.first(bounds[nth] ?? 0, bounds[nth + 1] ?? 0) >= 0) found.add(parts[nth] ?? 0);
  }
  return found;
}

export interface Aggregate {
  /** Takes a block's numbers from `from` up to `to`, which are all of one part. NaN stands for a row that has none. */
  add(part: number, block: Block, from: number, to: number): void;
}

/** Gives an aggregate the numbers of the rows in a mask, in order. */
export function aggregate<A extends Aggregate>(
  columns: Columns,
  column: Column,
  by: Partition,
  mask: Mask,
  into: A,
): A {
  let stretch = 0;
  for (const block of columns.blocks(column)) {
    if (block.stretches === 1 && Number.isNaN(block.numbers[0])) continue;
    block.spread();
    if (block.stretches > 1 && mask.count(block.start, block.start + block.rows) < block.rows) keepNumbers(block, mask);
    stretch = addBlock(block, by, stretch, mask, into);
  }
  return into;
}

/** Moves those of the rows in the mask to the front. */
function keepNumbers({ start, rows, numbers }: Block, { words }: Mask): void {
  for (let at = 0, kept = 0; at < rows; at += 32) {
    for (let bits = words[(start + at) >> 5] ?? 0; bits !== 0; bits &= bits - 1) {
      numbers[kept++] = numbers[at + lowestBit(bits)] ?? 0;
    }
  }
}

/** Returns the stretch that the block ends in. */
function addBlock(block: Block, by: Partition, first: number, mask: Mask, into: Aggregate): number {
  const { bounds, parts } = by;
  const { start } = block;
  const end = start + block.rows;
  for (let stretch = first, at = 0; ; stretch++) {
    const to = Math.min(bounds[stretch + 1] ?? end, end);
    const count = to > start ? mask.count(Math.max(bounds[stretch] ?? 0, start), to) : 0;
    if (count > 0) into.add(parts[stretch] ?? 0, block, at, at + count);
    at += count;
    if (to === end) return stretch;
  }
}

/** Of finite numbers. The summation is compensated, which gives the same last digit as SQLite's `avg`. */
class Means implements Aggregate {
  private readonly sums: Float64Array;
  /** What rounding has lost from each sum. */
  private readonly errors: Float64Array;
  private readonly counts: Int32Array;

  constructor(
    size: number,
    private readonly squares: boolean,
  ) {
    this.sums = new Float64Array(size);
    this.errors = new Float64Array(size);
    this.counts = new Int32Array(size);
  }

  add(part: number, block: Block, from: number, to: number): void {
    const { numbers, isWhole } = block;
    const { sums, errors, counts, squares } = this;
    let sum = sums[part] ?? 0;
    let error = errors[part] ?? 0;
    let count = to - from;
    // Whole numbers add up exactly, and so make one term between them.
    for (let at = from; at < to; at = isWhole ? to : at + 1) {
      const number = numbers[at] ?? 0;
      if (!Number.isFinite(number)) {
        count--;
        continue;
      }
      const term = isWhole ? plainSum(block, from, to, squares) : squares ? number * number : number;
      const next = sum + term;
      const taken = next - sum;
      error += sum - (next - taken) + (term - taken);
      sum = next;
    }
    sums[part] = sum;
    errors[part] = error;
    counts[part] = (counts[part] ?? 0) + count;
  }

  result(): Float64Array {
    const { sums, errors, counts } = this;
    for (let part = 0; part < sums.length; part++) {
      const error = errors[part] ?? 0;
      sums[part] = ((sums[part] ?? 0) + (Number.isFinite(error) ? error : 0)) / (counts[part] ?? 0);
    }
    return sums;
  }
}

function plainSum({ numbers, stretches }: Block, from: number, to: number, squares: boolean): number {
  if (stretches === 1 && !squares) return (to - from) * (numbers[0] ?? 0);
  let sum = 0;
  for (let at = from; at < to; at++) {
    const number = numbers[at] ?? 0;
    sum += squares ? number * number : number;
  }
  return sum;
}

/** For each part, the mean of the finite numbers of its rows in the mask, or of their squares. NaN if it has none. */
export function meansBy(columns: Columns, column: Column, by: Partition, mask: Mask, { squares = false } = {}) {
  return aggregate(columns, column, by, mask, new Means(by.size, squares)).result();
}

class Extremes implements Aggregate {
  readonly least: Float64Array;
  readonly most: Float64Array;

  constructor(size: number) {
    this.least = new Float64Array(size).fill(Number.NaN);
    this.most = new Float64Array(size).fill(Number.NaN);
  }

  add(part: number, { numbers }: Block, from: number, to: number): void {
    let least = this.least[part] ?? 0;
    let most = this.most[part] ?? 0;
    for (let at = from; at < to; at++) {
      const number = numbers[at] ?? 0;
      if (number < least || Number.isNaN(least)) least = number;
      if (number > most || Number.isNaN(most)) most = number;
    }
    this.least[part] = least;
    this.most[part] = most;
  }
}

/** For each part, the least and the greatest number of its rows in the mask. NaN if it has none. */
export function extremesBy(columns: Columns, column: Column, by: Partition, mask: Mask): Extremes {
  return aggregate(columns, column, by, mask, new Extremes(by.size));
}

export function orNull(figure: number | undefined): number | null {
  return figure === undefined || Number.isNaN(figure) ? null : figure;
}
