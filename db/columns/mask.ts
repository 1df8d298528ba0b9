/** A set of the numbers below `length`, such as a run's rows, with a bit for each. */
export class Mask {
  readonly words: Int32Array;

  constructor(readonly length: number) {
    this.words = new Int32Array(Math.ceil(length / 32));
  }

  /** Of the first `count`. */
  static full(length: number, count = length): Mask {
    const mask = new Mask(length);
    mask.addRange(0, count);
    return mask;
  }

  has(row: number): boolean {
    return ((this.words[row >> 5] ?? 0) & (1 << row)) !== 0;
  }

  add(row: number): void {
    this.words[row >> 5] = (this.words[row >> 5] ?? 0) | (1 << row);
  }

  delete(row: number): void {
    this.words[row >> 5] = (this.words[row >> 5] ?? 0) & ~(1 << row);
  }

  addRange(from: number, to: number): void {
    const { words } = this;
    for (let word = from >> 5; word << 5 < to; word++) words[word] = (words[word] ?? 0) | bitsWithin(word, from, to);
  }

  count(from = 0, to = this.length): number {
    const { words } = this;
    let count = 0;
    for (let word = from >> 5; word << 5 < to; word++)
      count += countBits((words[word] ?? 0) & bitsWithin(word, from, to));
    return count;
  }

  /** The first from `from` up to `to`, or -1. */
  first(from: number, to = this.length): number {
    for (let word = from >> 5; word << 5 < to; word++) {
      const bits = (this.words[word] ?? 0) & bitsWithin(word, from, to);
      if (bits !== 0) return (word << 5) + lowestBit(bits);
    }
    return -1;
  }

  /** In order. */
  rows(skipped = 0, limit = this.length): Int32Array {
    const { words } = this;
    const rows = new Int32Array(Math.max(Math.min(limit, this.count() - skipped), 0));
    for (let word = 0, nth = -skipped; word < words.length && nth < rows.length; word++) {
      let bits = words[word] ?? 0;
      // The whole word is among the skipped.
      if (nth <= -32) {
        nth += countBits(bits);
        continue;
      }
      for (; bits !== 0 && nth < rows.length; bits &= bits - 1, nth++) {
        if (nth >= 0) rows[nth] = (word << 5) + lowestBit(bits);
      }
    }
    return rows;
  }

  and(other: Mask): Mask {
    return this.combine(other, 0, 0);
  }

  without(other: Mask): Mask {
    return this.combine(other, 0, -1);
  }

  or(other: Mask): Mask {
    return this.combine(other, -1, -1);
  }

  /** By De Morgan's laws, all three are an `and` with some sides inverted. */
  private combine(other: Mask, invertsOwn: number, invertsOther: number): Mask {
    const result = new Mask(this.length);
    const [words, own, others] = [result.words, this.words, other.words];
    for (let word = 0; word < words.length; word++) {
      words[word] = (((own[word] ?? 0) ^ invertsOwn) & ((others[word] ?? 0) ^ invertsOther)) ^ invertsOwn;
    }
    return result;
  }
}

/** Those of a word's bits that stand for `from` up to `to`. A shift counts modulo 32. */
function bitsWithin(word: number, from: number, to: number): number {
  return (word === from >> 5 ? -1 << from : -1) & (word === to >> 5 ? ~(-1 << to) : -1);
}

export function lowestBit(bits: number): number {
  return 31 - Math.clz32(bits & (~bits + 1));
}

function countBits(bits: number): number {
  const pairs = (bits - ((bits >>> 1) & 0x55555555)) | 0;
  const nibbles = (pairs & 0x33333333) + ((pairs >>> 2) & 0x33333333);
  return Math.imul((nibbles + (nibbles >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
}
