import { dirname } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Engine } from "@/db/index/engine";
import { explainIndexFailure } from "@/db/index/index-failure";
import { Indexer, type IndexProgress } from "@/db/index/indexer";
import { RunReader, type TokenizerAnswer } from "@/db/index/run-reader";
import { SegmentStore } from "@/db/index/segment-store";
import { Summariser } from "@/db/index/summariser";
import type { SummaryThreads } from "@/db/index/summary-threads";
import { DEFAULT_THRESHOLDS } from "@/lib/checks/thresholds";
import { type Sample, sampleOfRun } from "@/lib/discovery/remap";
import type { RunSpec } from "@/lib/discovery/run-spec";
import { formatOf } from "@/lib/formats/format-of";
import type { RunStatus } from "@/lib/model/status";
import { isUserError, UserError } from "@/lib/model/user-error";
import { oneAtATime } from "@/lib/sources/one-at-a-time";
import { openSource } from "@/lib/sources/open-source";
import { outlineOfFiles } from "@/lib/sources/portions";
import type { Source, SourceRecord } from "@/lib/sources/source";

const POLL_MS = 400;
/** A pass that fails may have read much, as on a full disk. While that repeats, it takes a tenth of the time. */
const [REST_PER_FAILURE, LONGEST_REST_MS] = [9, 60_000];

/** What a run's thread asks of the main one. */
export interface RunHost extends Engine {
  onProgress(progress: IndexProgress): void;
  onStatus(change: Partial<RunStatus>): void;
  chooseTokenizer(): Promise<TokenizerAnswer>;
  /** Calls `setFiles`, if the run has a list of files. */
  renewFiles(): Promise<void> | undefined;
}

interface Indexing {
  indexer: Indexer;
  /** A pass makes the source list its files anew, so a question about the source waits for it to end. */
  inTurn: ReturnType<typeof oneAtATime>;
  stopper: AbortController;
  ended?: Promise<void>;
}

/**
 * Does all reading of some runs' sources, for the indexer and for pages. It runs in a thread of its own.
 * A run goes by a key here, as its name may also be that of the run which replaces it.
 */
export class SourceOwner {
  private readonly sources = new Map<string, Source>();
  private readonly indexing = new Map<string, Indexing>();

  constructor(private readonly summaryThreads: SummaryThreads) {}

  /** Returns once the run's index exists. Indexing goes on in the background until it is stopped. */
  async open(run: string, spec: RunSpec, indexFolder: string, host: RunHost): Promise<void> {
    const { format, recordLayout, kind, thresholds = DEFAULT_THRESHOLDS } = spec;
    const { documents } = formatOf(spec);
    const onLocked = (locked: boolean) => host.onStatus({ locked });
    const source = openSource(spec, { scratchFolder: dirname(indexFolder), onLocked, documents });
    const isRewritable = source.versions !== undefined;
    const summariser = new Summariser({ format, recordLayout, kind, thresholds, isRewritable, tokenizer: null });
    const store = new SegmentStore(indexFolder, host);
    const explain = (error: unknown) => explainIndexFailure(indexFolder, "kept", error);
    await store.refresh().catch((error) => Promise.reject(new UserError(explain(error))));
    this.sources.set(run, source);

    const stopper = new AbortController();
    // The indexer reports after each commit, which is where a long pass can be cut short.
    const onProgress = (progress: IndexProgress) => {
      stopper.signal.throwIfAborted();
      host.onProgress(progress);
    };
    // A document's records are views of the whole file, which would be copied with each batch.
    const threads = documents ? undefined : this.summaryThreads;
    const indexer = new Indexer(
      new RunReader(
        source,
        summariser,
        () => host.chooseTokenizer(),
        () => host.renewFiles(),
      ),
      store,
      threads,
      onProgress,
    );
    const indexing: Indexing = { indexer, inTurn: oneAtATime(), stopper };
    indexing.ended = keepIndexing(indexing, (error) => host.onStatus({ problem: error ? explain(error) : null }));
    this.indexing.set(run, indexing);
  }

  /** For a run whose index is finished, so that its records are only read. */
  openUnindexed(run: string, spec: RunSpec, scratchFolder: string, onLocked: (locked: boolean) => void): void {
    this.sources.set(run, openSource(spec, { scratchFolder, onLocked, documents: formatOf(spec).documents }));
  }

  /** Whether a source has other files than these, or a table has rows after this one. */
  async hasChanged(run: string, files: string | undefined, lastLocator: string | null): Promise<boolean> {
    const source = this.sources.get(run);
    if (!source) return false;
    return files === undefined ? (await source.scan(lastLocator)).length > 0 : files !== outlineOfFiles(source);
  }

  /** Returns once nothing more will be written to the run's index. Its records can still be read. */
  async stopIndexing(run: string): Promise<void> {
    const indexing = this.indexing.get(run);
    this.indexing.delete(run);
    indexing?.stopper.abort();
    await indexing?.ended;
  }

  close(run: string): void {
    this.sources.get(run)?.close?.();
    this.sources.delete(run);
  }

  setFiles(run: string, files: string[]): void {
    this.sources.get(run)?.setFiles?.(files);
  }

  async stillHolds(run: string, generation: string | null): Promise<boolean> {
    const indexing = this.indexing.get(run);
    return (await indexing?.inTurn(() => indexing.indexer.stillHolds(generation))) ?? false;
  }

  async read(run: string, locators: string[]): Promise<(SourceRecord | undefined)[]> {
    return (await this.sources.get(run)?.read(locators)) ?? [];
  }

  async scanAhead(run: string, ...place: Parameters<Source["scanAhead"]>): Promise<SourceRecord[]> {
    return (await this.sources.get(run)?.scanAhead(...place)) ?? [];
  }

  sampleForMapping(spec: RunSpec): Promise<Sample> {
    return sampleOfRun(spec);
  }

  async sample(run: string, count: number): Promise<SourceRecord[]> {
    return (await this.sources.get(run)?.sample(count)) ?? [];
  }
}

/** `onHealth` gets each failure, and nothing once it has passed. Returns once it has been stopped. */
async function keepIndexing(
  { indexer, inTurn, stopper }: Indexing,
  onHealth: (error?: unknown) => void,
): Promise<void> {
  for (let failing = false; !stopper.signal.aborted; ) {
    const started = performance.now();
    let rest = 0;
    try {
      await inTurn(() => indexer.catchUp());
      if (failing) onHealth();
      failing = false;
    } catch (error) {
      if (stopper.signal.aborted) return;
      // A source that is locked or out of reach was waited for, which costs nothing.
      if (failing && !isUserError(error))
        rest = Math.min((performance.now() - started) * REST_PER_FAILURE, LONGEST_REST_MS);
      failing = true;
      onHealth(error);
    }
    await sleep(Math.max(rest, POLL_MS), undefined, { signal: stopper.signal }).catch(() => {});
  }
}
