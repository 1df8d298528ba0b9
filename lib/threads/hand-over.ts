import { MessageChannel } from "node:worker_threads";
import { transfer } from "comlink";
import type { SourceRecord } from "@/lib/sources/source";

type Records = (SourceRecord | undefined)[];

const { port1: nowhere } = new MessageChannel();
nowhere.close();

/** Marks records for another thread, so that their blobs move there without a copy. They are then empty here. */
export function handOver<Handed extends Records>(records: Handed): Handed {
  return transfer(records, buffersOf(records));
}

/** Frees the blobs of records that were handed over. */
export function release(records: Records): void {
  free(buffersOf(records));
}

/** At once. V8 would let tens of megabytes of them pile up, and then collect the whole heap. */
export function free(buffers: ArrayBuffer[]): void {
  nowhere.postMessage(null, buffers);
}

function buffersOf(records: Records): ArrayBuffer[] {
  const buffers = new Set<ArrayBuffer>();
  for (const record of records) {
    for (const value of Object.values(record?.fields ?? {})) {
      if (!(value instanceof Uint8Array && value.buffer instanceof ArrayBuffer) || value.length === 0) continue;
      // A file's batch has a buffer of its own, unless it is so small as to come from Node's pool. Any other blob that
      // is part of a larger buffer may share it with something that stays.
      const isOfBatch = record?.place !== undefined && value.buffer.byteLength > Buffer.poolSize;
      if (isOfBatch || value.length === value.buffer.byteLength) buffers.add(value.buffer);
    }
  }
  return [...buffers];
}
