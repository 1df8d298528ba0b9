import { randomUUID } from "node:crypto";
import type { Feature, RunStatus } from "@/lib/model/status";
import type { Source, SourceStamp } from "@/lib/sources/source";
import { afterResting } from "./after-resting";
import { Appender, LONGEST_WAIT_MS } from "./appender";
import { reportIfDamaged } from "./damage";
import { isEngineError } from "./engine";
import type { IndexReader } from "./index-reader";
import { type Manifest, NO_INDEX, type Provenance } from "./manifest";
import { Rewriter } from "./rewriter";
import type { RunReader } from "./run-reader";
import { type SegmentStore, Superseded } from "./segment-store";
import type { SummaryThreads } from "./summary-threads";
import { UnchangedFiles } from "./unchanged-files";

/** Looking for rewritten rows visits every row. Under a trainer that never pauses, it takes a quarter of the time. */
const REST_PER_REFRESH = 3;
/**
 * Verifying reads every byte of a source that has changed. An instance does so at the first change that it meets, and
 * after that for a fiftieth of the time at most, or a file that keeps growing would be read whole for each new row.
 */
const REST_PER_VERIFICATION = 49;
const APPEND_INTERVAL_MS = 400;
/** An instance that has not committed for this long is taken to have been stopped. */
const RIVAL_PATIENCE_MS = 2 * LONGEST_WAIT_MS;
const MOST_REBUILDS_BY_RIVALS = 12;
/** Replaced texts stay in their segments. An index that has this many more of them than of rows is rebuilt. */
const MOST_DEAD_TEXTS = 10_000;

export interface IndexProgress {
  status: Pick<RunStatus, "indexed" | "expected" | "unreadable" | "ready" | "checked" | "revision" | "remark">;
  generation: string | null;
  features: Feature[];
}

/** Keeps one run's index in step with its source. */
export class Indexer {
  private expected = 0;
  private ready = false;
  private checked = false;
  private revision = 0;
  /** The state that was last reported. */
  private reported = NO_INDEX;
  private nextRefreshAt = 0;
  private nextVerificationAt = 0;
  /** A version whose new rows have been read, while verifying the old ones has been left until later. */
  private unverified: string | undefined;
  /** Another instance is indexing the source, and is left to it for as long as it gets on. */
  private rival?: { version: number; until: number };
  private readonly source: Source;
  private readonly appender: Appender;

  constructor(
    private readonly reader: RunReader,
    private readonly store: SegmentStore,
    private readonly threads: SummaryThreads | undefined,
    private readonly onProgress: (progress: IndexProgress) => void,
  ) {
    this.source = reader.source;
    this.appender = new Appender(reader, store);
  }

  /** Brings the index up to date. A source that has not changed since it was indexed is not read at all. */
  async catchUp(): Promise<void> {
    for (let rebuilds = 0; ; ) {
      await this.store.refresh();
      const { generation } = this.store.manifest;
      if (this.isLeftToRival()) return this.reportIfOurs();
      try {
        return await this.pass();
      } catch (error) {
        // A rival's commit may also have deleted a segment that this instance was reading.
        if (!(error instanceof Superseded || (await this.store.hasMovedOn()))) {
          if (!isEngineError(error) || !(await reportIfDamaged(this.store.folder, this.store.manifest))) throw error;
        }
        await this.store.refresh();
        if (this.store.manifest.generation !== generation && ++rebuilds === MOST_REBUILDS_BY_RIVALS)
          throw new Superseded();
        this.rival = { version: 0, until: 0 };
      }
    }
  }

  /** Whether the source still holds the records of this generation of the index, whatever has been added. */
  async stillHolds(generation: string | null): Promise<boolean> {
    await this.store.refresh();
    const { identity, version } = await this.reader.stampAfter(this.known.lastReadVersion);
    if (this.store.manifest.generation !== generation || this.known.identity !== identity) return false;
    return this.known.version === version || ((await this.continues()) && this.matchesChecksum());
  }

  private get known(): Provenance {
    return this.store.manifest.provenance;
  }

  private get index(): IndexReader {
    return this.store.index;
  }

  private isLeftToRival(): boolean {
    const { version } = this.store.manifest;
    if (this.rival && this.rival.version !== version)
      this.rival = { version, until: performance.now() + RIVAL_PATIENCE_MS };
    if (!this.known.isPartial || performance.now() > (this.rival?.until ?? 0)) this.rival = undefined;
    return this.rival !== undefined;
  }

  private async reportIfOurs(): Promise<void> {
    if (this.known.identity !== (await this.source.stamp()).identity) return;
    await this.estimate();
    this.report();
  }

  private async pass(isRetry = false): Promise<void> {
    const stamp = await this.reader.stampAfter(this.known.lastReadVersion);
    const { identity, version } = stamp;
    if (this.reported.generation !== this.store.manifest.generation) [this.ready, this.checked] = [false, false];
    const isResting = this.ready && performance.now() < this.nextVerificationAt;
    const isCurrent =
      (this.known.version === version || (isResting && this.unverified === version)) && !this.known.isPartial;
    if (this.known.identity !== identity || !isCurrent) {
      if (!(await this.readChanges(stamp, isResting))) return;
      // A file that was replaced meanwhile has left rows of both. Only once, or one that always is would never be ready.
      if (!this.ready && !isRetry && !(await this.stillHolds(this.store.manifest.generation))) return this.pass(true);
    } else if (this.checked && this.reported === this.store.manifest) {
      return;
    } else if (!this.ready) {
      this.finish();
    }
    if (!(await this.tokenizerIsUnchanged())) {
      await this.startAfresh(identity);
      return this.pass();
    }
    this.checked = true;
    this.finish();
  }

  /** False if it has left the search for rewritten rows until later. */
  private async readChanges({ identity, version }: SourceStamp, isResting: boolean): Promise<boolean> {
    const { source, known } = this;
    const canWait = isResting && !(known.lastReadVersion && source.movedOnSince?.(known.lastReadVersion));
    const verifies = !canWait || !(source.matchesChecksum || source.thoroughVersions);
    let continues = known.identity === identity && (await this.continues());
    if (continues && verifies) continues = await this.matchesChecksum();
    if (continues) {
      await this.estimate();
      this.report();
    }
    const lastKey = this.store.manifest.texts.at(-1)?.last ?? 0;
    const isWasteful = !known.isPartial && lastKey > 2 * this.index.total + MOST_DEAD_TEXTS;
    const isOfUse = !isWasteful && (await this.tokenizerIsUnchanged());
    continues &&= isOfUse;
    if (continues && this.ready && source.versions) {
      await this.append(version);
      if (performance.now() < this.nextRefreshAt) return false;
    }
    continues &&= await this.refreshRewrittenRows(version, verifies);

    const unchanged = !continues && isOfUse ? await UnchangedFiles.find(this.reader, this.store) : undefined;
    try {
      await unchanged?.rewind(this.reader, this.store, { identity, lastReadVersion: version, isPartial: true });
      if (!continues && !unchanged) await this.startAfresh(identity);
      if (!continues) await this.estimate();
      this.report();
      await this.append(version, unchanged);
    } finally {
      unchanged?.pin.release();
    }
    // The index vouches only for a version that was verified, so that any other instance verifies it too.
    this.unverified = continues && !verifies ? version : undefined;
    const vouched = this.unverified === undefined && { version };
    const provenance = { ...this.known, ...vouched, lastReadVersion: version, isPartial: false, remark: source.remark };
    if (JSON.stringify(provenance) !== JSON.stringify(this.known)) await this.store.commit({ provenance });
    return true;
  }

  private finish(): void {
    this.ready = true;
    this.expected = this.index.total;
    this.report();
  }

  private async startAfresh(identity: string): Promise<void> {
    await this.store.commit({ ...NO_INDEX, generation: randomUUID(), provenance: { identity } });
    await this.estimate();
    this.report();
  }

  private async tokenizerIsUnchanged(): Promise<boolean> {
    const { tokenizer } = this.known;
    if (!tokenizer) return true;
    await this.reader.refreshTokenizer();
    return tokenizer === this.reader.tokenizerStamp;
  }

  private async continues(): Promise<boolean> {
    const { firstLocator, firstDigest, lastLocator, lastDigest, lastReadVersion } = this.known;
    if (!firstLocator || !lastLocator) return true;
    if (lastReadVersion && this.source.onlyGrewSince?.(lastReadVersion) === false) return false;
    const { reader } = this;
    return (await reader.digestAt(firstLocator)) === firstDigest && (await reader.digestAt(lastLocator)) === lastDigest;
  }

  private async matchesChecksum(): Promise<boolean> {
    const { lastLocator, checksum } = this.known;
    if (!lastLocator || !checksum || !this.source.matchesChecksum) return true;
    const started = performance.now();
    const matches = await this.source.matchesChecksum(lastLocator, checksum);
    this.nextVerificationAt = afterResting(started, REST_PER_VERIFICATION);
    return matches;
  }

  private async estimate(): Promise<void> {
    const { lastLocator: locator } = this.known;
    this.expected = await this.source.estimateCount(locator ? { locator, rows: this.index.total } : undefined);
  }

  private async refreshRewrittenRows(version: string, verifies: boolean): Promise<boolean> {
    const { source, known } = this;
    const thorough = verifies ? source.thoroughVersions : undefined;
    const versionsAfter = (thorough ?? source.versions)?.bind(source);
    if (!versionsAfter) return true;
    const started = performance.now();
    let appendedAt = started;
    const onStep = async (hasCommitted: boolean) => {
      if (hasCommitted) this.report();
      if (!this.ready || performance.now() - appendedAt < APPEND_INTERVAL_MS) return;
      await this.append(version);
      appendedAt = performance.now();
    };
    const unchangedUpTo = known.version && source.unchangedUpTo?.(known.version);
    const isSound = await new Rewriter(this.reader, this.store).refresh({ versionsAfter, unchangedUpTo, onStep });
    if (thorough) this.nextVerificationAt = afterResting(started, REST_PER_VERIFICATION);
    else this.nextRefreshAt = afterResting(started, REST_PER_REFRESH);
    return isSound;
  }

  private append(version: string, unchanged?: UnchangedFiles): Promise<void> {
    const onCommit = async () => {
      // A file's records can be counted only by how much of it they have taken so far.
      if (!this.source.versions) await this.estimate();
      this.report();
    };
    const rowsLeft = () => this.expected - (this.store.manifest.rows.at(-1)?.last ?? 0);
    return this.appender.appendAll(version, { threads: this.threads, unchanged, rowsLeft, onCommit });
  }

  private report(): void {
    const { index, reported } = this;
    const { manifest, total: indexed, unreadable, features } = index;
    const { generation } = manifest;
    const hasLostRows = generation !== reported.generation || indexed < (reported.rows.at(-1)?.last ?? 0);
    if (hasLostRows && reported !== NO_INDEX) [this.ready, this.checked] = [false, false];
    const hasCaughtUp = this.ready && reported.provenance.isPartial && !manifest.provenance.isPartial;
    const hasChanged = hasLostRows || hasCaughtUp || rowFilesOf(manifest) !== rowFilesOf(reported);
    if (reported !== NO_INDEX && hasChanged) this.revision++;
    this.reported = manifest;
    const { ready, checked, revision } = this;
    const [expected, remark] = [Math.max(this.expected, indexed), this.known.remark ?? null];
    this.onProgress({
      status: { indexed, expected, unreadable, ready, checked, revision, remark },
      generation,
      features,
    });
  }
}

function rowFilesOf({ rows }: Manifest): string {
  return rows.map(({ file }) => file).join();
}
