import type { Block } from "./block";
import type { Columns } from "./columns";
import { BLOCK_ROWS } from "./schema";
import type { Column } from "./stored-columns";

const [NUMBER, TEXT, ABSENT, NAN] = [0, 1, 2, 3];

/** What rows are sorted by. Numbers are less than texts. Absent and NaN values go last, either way. */
export class SortKeys {
  private readonly kinds: Uint8Array;
  /** A row's number, or else where its text starts and ends among those of its block. */
  private readonly numbers: Float64Array;
  private readonly spans: Int32Array;
  /** By block. A string for each row would take several times the memory. */
  private readonly texts: string[] = [];

  private constructor(
    numbers: Float64Array,
    private readonly descending: boolean,
  ) {
    this.kinds = new Uint8Array(numbers.length);
    this.numbers = numbers;
    this.spans = new Int32Array(numbers.buffer);
  }

  /** NaN is absent. */
  static of(numbers: Float64Array, descending: boolean): SortKeys {
    const keys = new SortKeys(numbers, descending);
    keys.markAbsent(0, numbers.length);
    return keys;
  }

  static read(columns: Columns, column: Column, descending: boolean): SortKeys {
    const keys = new SortKeys(new Float64Array(columns.rows), descending);
    for (const block of columns.blocks(column)) {
      block.spread();
      keys.numbers.set(block.numbers.subarray(0, block.rows), block.start);
      keys.markAbsent(block.start, block.start + block.rows);
      keys.texts.push(block.texts ?? "");
      if (block.texts !== null) keys.addTexts(block, block.texts);
    }
    return keys;
  }

  private markAbsent(from: number, to: number): void {
    const { kinds, numbers } = this;
    for (let row = from; row < to; row++) if (Number.isNaN(numbers[row] ?? 0)) kinds[row] = ABSENT;
  }

  private addTexts({ start, stretches, lengths, textStarts, textLengths }: Block, texts: string): void {
    const { kinds, spans } = this;
    for (let nth = 0, row = start; nth < stretches; nth++) {
      const from = textStarts[nth] ?? 0;
      const length = textLengths[nth] ?? 0;
      const kind = length === 3 && texts.startsWith("NaN", from) ? NAN : TEXT;
      for (const end = row + (lengths[nth] ?? 0); row < end; row++) {
        if (length < 0) continue;
        kinds[row] = kind;
        spans[2 * row] = from;
        spans[2 * row + 1] = from + length;
      }
    }
  }

  /** Ties keep source order. */
  precedes(a: number, b: number): boolean {
    const { kinds, numbers, descending } = this;
    const kind = kinds[a] ?? 0;
    const otherKind = kinds[b] ?? 0;
    // Descending, the first two kinds change places, and so do the last two.
    if (kind !== otherKind) return descending ? (kind ^ 1) < (otherKind ^ 1) : kind < otherKind;
    if (kind === NUMBER)
      return numbers[a] === numbers[b] ? a < b : (numbers[a] ?? 0) < (numbers[b] ?? 0) !== descending;
    const order = kind === TEXT ? this.compareTexts(a, b) : 0;
    return order === 0 ? a < b : order < 0 !== descending;
  }

  /** By code point, as SQLite does. In place, as cutting the two out would take longer than comparing them. */
  private compareTexts(a: number, b: number): number {
    const { texts, spans } = this;
    const left = texts[Math.floor(a / BLOCK_ROWS)] ?? "";
    const right = texts[Math.floor(b / BLOCK_ROWS)] ?? "";
    const leftEnd = spans[2 * a + 1] ?? 0;
    const rightEnd = spans[2 * b + 1] ?? 0;
    let leftAt = spans[2 * a] ?? 0;
    let rightAt = spans[2 * b] ?? 0;
    for (; leftAt < leftEnd && rightAt < rightEnd; leftAt++, rightAt++) {
      if (left.charCodeAt(leftAt) === right.charCodeAt(rightAt)) continue;
      return (left.codePointAt(leftAt) ?? 0) - (right.codePointAt(rightAt) ?? 0);
    }
    return leftEnd - leftAt - (rightEnd - rightAt);
  }
}
