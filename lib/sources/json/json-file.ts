import { MAX_RECORD_BYTES } from "@/lib/model/limits";
import { readRange } from "@/lib/sources/raw-file";
import { countLineEnds, frameRecords, type Layout, layoutOf } from "./framing";
import { endFinder } from "./long-record";
import { isGzip, Spool, utf16Encoding } from "./spool";

const HEAD_BYTES = 64 << 10;
const BATCH_BYTES = 1 << 20;
const BATCH_RECORDS = 512;

/** Where a record lies in a file's plain UTF-8. */
export interface Extent {
  /** Which record of the file it is, from 1. */
  ordinal: number;
  line: number;
  lastLine: number;
  offset: number;
  length: number;
}

export interface Batch {
  records: { extent: Extent; bytes: Buffer }[];
  /** Why the end of the file gave no record. */
  remark?: string;
}

const START: Extent = { ordinal: 0, line: 1, lastLine: 1, offset: 0, length: 0 };

/** One file of JSON records, in any layout and encoding, read a batch at a time. */
export class JsonFile {
  private spool?: Spool;
  private isPlain = false;
  private layout?: Layout;

  constructor(
    readonly path: string,
    private readonly spoolFolder: string,
  ) {}

  /** `isFinished` means that nobody is writing it, so a last record without its end is broken and not pending. */
  async batchAfter(previous: Extent = START, isFinished = false): Promise<Batch> {
    let start = previous.offset + previous.length;
    let { ordinal, lastLine } = previous;
    const head = this.layout ? undefined : await this.read(0, HEAD_BYTES);
    const layout = head ? layoutOf(head) : (this.layout ?? "lines");
    if (head?.length === HEAD_BYTES) this.layout = layout;

    for (let window = BATCH_BYTES; ; ) {
      const bytes = await this.read(start, window);
      const atEnd = bytes.length < window;
      const frames = frameRecords(bytes, layout, atEnd, BATCH_RECORDS);
      const taken = frames.filter(({ whole }) => whole || (atEnd && isFinished));
      let counted = 0;
      const records = taken.map(({ from, to }) => {
        const line = lastLine + countLineEnds(bytes, layout, counted, from);
        lastLine = layout === "values" ? line + countLineEnds(bytes, layout, from, to) : line;
        counted = to;
        const extent = { ordinal: ++ordinal, line, lastLine, offset: start + from, length: to - from };
        return { extent, bytes: bytes.subarray(from, to) };
      });
      if (records.length > 0) return { records };
      const blanks = frames[0]?.from ?? bytes.length;
      const line = lastLine + countLineEnds(bytes, layout, 0, blanks);
      if (atEnd) return { records, remark: this.remarkOnEnd(line, frames.length > 0) };
      start += blanks;
      lastLine = line;
      if (bytes.length - blanks > MAX_RECORD_BYTES) {
        const extent = await this.measure({ ordinal: ordinal + 1, line, lastLine, offset: start, length: 0 }, layout);
        return { records: [{ extent, bytes: await this.read(start, HEAD_BYTES) }] };
      }
      if (frames.length > 0) window = Math.min(window * 4, MAX_RECORD_BYTES + 1);
    }
  }

  /** Only the start of one that is past the limit. Undefined if the file has become too short. */
  async recordAt({ offset, length }: Extent): Promise<Buffer | undefined> {
    const wanted = length > MAX_RECORD_BYTES ? HEAD_BYTES : length;
    const bytes = await this.read(offset, wanted);
    return bytes.length === wanted ? bytes : undefined;
  }

  /** Steps over a record that is too long to hold. */
  private async measure({ ordinal, line, lastLine, offset, length }: Extent, layout: Layout): Promise<Extent> {
    const findEnd = endFinder(layout, (await this.read(offset, 1))[0]);
    for (let end = -1; end < 0; ) {
      const part = await this.read(offset + length, BATCH_BYTES);
      end = part.length === 0 ? 0 : findEnd(part);
      const taken = end < 0 ? part.length : end;
      lastLine += countLineEnds(part, layout, 0, taken);
      length += taken;
    }
    return { ordinal, line, lastLine, offset, length };
  }

  async read(offset: number, length: number): Promise<Buffer> {
    if (this.spool?.failure) void this.close();
    if (!this.spool && !this.isPlain) {
      const head = readRange(this.path, 0, 2);
      if (isGzip(head) || utf16Encoding(head)) this.spool = new Spool(this.path, this.spoolFolder, isGzip(head));
      else this.isPlain = head.length === 2;
    }
    return this.spool ? this.spool.read(offset, length) : readRange(this.path, offset, length);
  }

  /** Whether its end can never be read, however long one waits. */
  get isDamaged(): boolean {
    return this.spool?.damage !== undefined;
  }

  /** About how many bytes on disk come before an offset. */
  storedBytesBefore(offset: number): number {
    return this.spool?.size ? (offset * this.spool.consumed) / this.spool.size : offset;
  }

  /** Frees the converted copy, which a later read makes again. */
  async close(): Promise<void> {
    const { spool } = this;
    this.spool = undefined;
    await spool?.close();
  }

  private remarkOnEnd(line: number, hasTail: boolean): string | undefined {
    const damage = this.spool?.damage;
    if (damage) return `${this.path} cannot be read from line ${line} on: ${damage}. ${this.spool?.remedy}`;
    return hasTail
      ? `Line ${line} of ${this.path} is pending: its record is half-written, and will be read once it is whole.`
      : undefined;
  }
}
