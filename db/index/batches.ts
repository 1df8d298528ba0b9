import { setImmediate as letRequestsIn } from "node:timers/promises";
import type { Portion } from "@/lib/sources/portions";
import type { SourceRecord } from "@/lib/sources/source";
import type { Provenance } from "./manifest";
import { digestOf, type RunReader } from "./run-reader";
import type { Summaries } from "./summariser";
import type { BorrowedThreads, SummaryThreads } from "./summary-threads";
import type { UnchangedFiles } from "./unchanged-files";

/** Fewer are done by the time that another thread has warmed up. */
const ROWS_WORTH_THREADS = 4000;
/** For each thread. Each takes a few megabytes, and fewer would leave the threads idle. */
const BATCHES_AHEAD = 3;

export interface Batch extends Summaries {
  /** What the index will know of its source once it has the batch. */
  reach: Provenance;
}

export interface BatchOptions {
  threads?: SummaryThreads;
  /** How many rows are thought to be left. */
  rowsLeft(): number;
  unchanged?: UnchangedFiles;
  /** To read this and no more. */
  portion?: Pick<Portion, "scan">;
}

/** The rows that follow those of an index, until the source has no more. It reads on while others are being summarised. */
export async function* readBatches(
  reader: RunReader,
  known: Provenance,
  { threads, rowsLeft, unchanged, portion }: BatchOptions,
): AsyncGenerator<Batch, undefined> {
  let { lastLocator: after, tokenizer } = known;
  let borrowed: BorrowedThreads | undefined;
  let atEnd = false;
  const queue: { after: string | undefined; reach: Provenance; summaries: Promise<Summaries> }[] = [];
  const summarise = async (records: SourceRecord[]) => (borrowed ?? reader.summariser).summarise(records);

  const readOn = async () => {
    const scanned = await (portion ?? reader.source).scan(after ?? null);
    const reused = await unchanged?.rowsFrom(scanned[0]);
    const records = unchanged?.before(scanned) ?? scanned;
    const [first, last] = [scanned[0], records.at(-1)];
    const lastLocator = reused?.rows.at(-1)?.locator ?? last?.locator;
    atEnd = !first;
    if (!first || !lastLocator) return;
    const reach = {
      ...(after === undefined && { firstLocator: first.locator, firstDigest: digestOf(first) }),
      ...{ lastLocator, lastDigest: last && !reused ? digestOf(last) : await reader.digestAt(lastLocator) },
      checksum: portion ? undefined : ((await reader.source.checksumUpTo?.(lastLocator)) ?? undefined),
    };
    if (after === undefined && !reused) await reader.prepareFor(first);
    const summaries = reused ? Promise.resolve(reused) : summarise(records);
    // A failure is met when its batch's turn comes.
    summaries.catch(() => {});
    queue.push({ after, reach, summaries });
    after = lastLocator;
  };

  try {
    for (let isFirst = true; ; await letRequestsIn()) {
      if (!isFirst && rowsLeft() >= ROWS_WORTH_THREADS) borrowed ??= await threads?.borrow(reader.summariser.settings);
      while (!atEnd && queue.length <= (borrowed?.count ?? 0) * BATCHES_AHEAD) await readOn();
      const next = queue.shift();
      if (!next) return;
      const summaries = await next.summaries;
      if (await reader.needsRedoing(summaries, tokenizer)) {
        borrowed?.giveBack();
        [borrowed, after, atEnd, queue.length] = [undefined, next.after, false, 0];
        continue;
      }
      if (summaries.rows.some((row) => row.has_tokens)) tokenizer ??= reader.tokenizerStamp;
      yield { ...summaries, reach: { ...next.reach, tokenizer } };
      isFirst = false;
    }
  } finally {
    borrowed?.giveBack();
  }
}
