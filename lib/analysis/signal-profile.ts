import type { Signal, Tokens } from "@/lib/model/experience";
import { isMeasurement, type SignalKind, signalKind } from "@/lib/model/signals";
import type { Range } from "@/lib/tokens/token-text";

/** A stretch of tokens, reduced to its extremes so that a single spike survives. */
export interface Bucket extends Range {
  trained: number;
  /** Of the trained tokens' measurements, from the signal's centre. Absent where there are none. */
  values?: { least: number; most: number; mean: number };
  /** A trained token holds NaN, an infinity or a sentinel. */
  irregular: boolean;
  /** The token most worth landing on: an irregular one, else the farthest from 0, else the first. */
  peak: number;
}

export function profileSignal({ mask, signals }: Tokens, name: string, range: Range, count: number): Bucket[] {
  const kind = signalKind(name);
  const length = range.to - range.from;
  const buckets = Math.min(count, length);
  const edge = (nth: number) => range.from + Math.floor((length * nth) / buckets);
  return Array.from({ length: buckets }, (_, nth) => bucketOf(mask, signals[name], kind, edge(nth), edge(nth + 1)));
}

function bucketOf(mask: Uint8Array, signal: Signal | undefined, kind: SignalKind, from: number, to: number): Bucket {
  const centre = kind.centre ?? 0;
  const bucket: Bucket = { from, to, trained: 0, irregular: false, peak: from };
  let least = Number.POSITIVE_INFINITY;
  let most = Number.NEGATIVE_INFINITY;
  let sum = 0;
  let measured = 0;
  let farthest = -1;
  for (let index = from; index < to; index++) {
    if (!mask[index]) continue;
    bucket.trained++;
    if (!signal?.present[index]) continue;
    const stored = signal.values[index] ?? 0;
    const regular = isMeasurement(kind, stored);
    const value = stored - centre;
    const distance = regular ? Math.abs(value) : Number.POSITIVE_INFINITY;
    if (distance > farthest) {
      farthest = distance;
      bucket.peak = index;
    }
    bucket.irregular ||= !regular;
    if (!regular) continue;
    least = Math.min(least, value);
    most = Math.max(most, value);
    sum += value;
    measured++;
  }
  if (measured > 0) bucket.values = { least, most, mean: sum / measured };
  return bucket;
}
