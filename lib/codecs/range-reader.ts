/** Gives up to `length` bytes of a file. */
export type RangeReader = (offset: number, length: number) => Buffer;

/** A file without its closing record, as it is while being written. */
export class Unfinished extends Error {}
