import { isWhole, type SqlValue, unpackSeries } from "./packing";
import { BLOCK_ROWS, type PackedColumn } from "./schema";

/** One column of one block at a time, as stretches of rows. Each has a number, a text or neither. */
export class Block {
  /** Its first row. Rows count from 0, and so are one less than positions. */
  start = 0;
  rows = 0;
  stretches = 0;
  /** Every row has a small whole number. */
  isWhole = false;
  /** The rest are by stretch. */
  readonly lengths = new Int32Array(BLOCK_ROWS);
  readonly numbers = new Float64Array(BLOCK_ROWS);
  /** -1 where there is no text. */
  readonly textLengths = new Int32Array(BLOCK_ROWS);
  readonly textStarts = new Int32Array(BLOCK_ROWS);
  /** Null if no stretch has one. */
  texts: string | null = null;

  load(start: number, rows: number, packed: PackedColumn | undefined): this {
    this.start = start;
    this.rows = rows;
    this.stretches = packed?.stretches ?? 1;
    this.isWhole = isWhole(packed?.numbers ?? Number.NaN, this.stretches);
    this.texts = packed?.texts ?? null;
    unpackSeries(packed?.lengths ?? rows, this.stretches, this.lengths);
    unpackSeries(packed?.numbers ?? Number.NaN, this.stretches, this.numbers);
    if (packed?.textLengths) this.locateTexts(packed.textLengths);
    return this;
  }

  private locateTexts(packedLengths: number | Buffer): void {
    const { stretches, textLengths, textStarts } = this;
    unpackSeries(packedLengths, stretches, textLengths);
    for (let nth = 0, at = 0; nth < stretches; nth++) {
      const length = (textLengths[nth] ?? 0) - 1;
      textLengths[nth] = length;
      textStarts[nth] = at;
      at += Math.max(length, 0);
    }
  }

  hasText(stretch: number): boolean {
    return this.texts !== null && this.textLengths[stretch] !== -1;
  }

  value(stretch: number): SqlValue {
    if (this.texts !== null && this.hasText(stretch)) {
      const from = this.textStarts[stretch] ?? 0;
      return this.texts.slice(from, from + (this.textLengths[stretch] ?? 0));
    }
    const number = this.numbers[stretch] ?? Number.NaN;
    return Number.isNaN(number) ? null : number;
  }

  /** Spreads `numbers` out, to be by row. */
  spread(): void {
    const { lengths, numbers } = this;
    if (this.stretches === 1) numbers.fill(numbers[0] ?? Number.NaN);
    else if (this.stretches < this.rows) {
      // From the end, so that none is overwritten before it is read.
      for (let nth = this.stretches - 1, row = this.rows; nth >= 0; nth--) {
        const number = numbers[nth] ?? Number.NaN;
        for (const first = row - (lengths[nth] ?? 0); row > first; ) numbers[--row] = number;
      }
    }
  }
}
