/** A cursor over bytes that checks every length against what is left. */
export class ByteReader {
  readonly bytes: Buffer;
  position = 0;

  /** `subject` names the data in errors, such as "the pickle". */
  constructor(
    bytes: Uint8Array,
    private readonly subject: string,
  ) {
    this.bytes = Buffer.isBuffer(bytes) ? bytes : Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  /** Steps over `length` bytes and returns where they start. */
  skip(length: number): number {
    const start = this.position;
    const left = this.bytes.length - start;
    if (length < 0) throw new Error(`${this.subject} has a negative length at byte ${start}`);
    if (length > left) {
      throw new Error(`${this.subject} is cut short at byte ${start}: ${length} more bytes needed, ${left} left`);
    }
    this.position += length;
    return start;
  }

  take(length: number): Buffer {
    return this.bytes.subarray(this.skip(length), this.position);
  }

  u8(): number {
    return this.bytes[this.skip(1)] ?? 0;
  }

  u16(): number {
    return this.bytes.readUInt16LE(this.skip(2));
  }

  u32(): number {
    return this.bytes.readUInt32LE(this.skip(4));
  }

  i32(): number {
    return this.bytes.readInt32LE(this.skip(4));
  }

  /** Rounds above 2^53, which no real length reaches. */
  u64(): number {
    return this.u32() + this.u32() * 2 ** 32;
  }

  line(): string {
    const end = this.bytes.indexOf(0x0a, this.position);
    const length = (end < 0 ? this.bytes.length : end) - this.position;
    return this.take(length + 1).toString("utf8", 0, length);
  }
}
