import type { IndexReader } from "@/db/index/index-reader";
import type { RunSpec } from "@/db/runs/run-spec";
import type { Tokenizer } from "@/lib/tokens/decode";
import { describeProbe, fieldOf, type Probe, readsText } from "./probe";
import { type ScanResult, ScanResults } from "./results";
import { Scan, type ScanSubject } from "./scan";
import { rowLister } from "./scanned-rows";

const KEPT_SCANS = 32;
/** Each takes a thread while it runs. */
export const MAX_SCANS_A_QUERY = 8;

interface KeptScan {
  scan: Scan;
  /** Of its results. */
  number: number;
  probe: Probe;
  /** Rows that it has passed may have changed since. */
  isOutdated: boolean;
}

/** A run's scans, the most recently used last. */
export class Scans {
  private readonly results: ScanResults;
  private readonly kept = new Map<string, KeptScan>();
  private started = 0;

  constructor(
    private readonly index: IndexReader,
    private readonly source: { spec: RunSpec } & Pick<ScanSubject, "threadScript" | "serveReads">,
  ) {
    this.results = new ScanResults(index.database);
  }

  /** The scan that answers a probe, and its result as SQL. It runs only once it is wanted. */
  of(probe: Probe, tokenizer: Tokenizer | undefined): ScanResult & { scan: Scan } {
    // A run that was empty at first gets its tokenizer later.
    const key = JSON.stringify([describeProbe(probe), "locates" in probe, tokenizer?.origin.path]);
    const known = this.kept.get(key);
    if (known && needsRepeating(known)) this.forget(key);
    const entry = this.kept.get(key) ?? this.create(probe, tokenizer);
    this.kept.delete(key);
    this.kept.set(key, entry);
    for (const oldest of [...this.kept.keys()].slice(0, -KEPT_SCANS)) this.forget(oldest);
    return { scan: entry.scan, ...this.results.of(entry.number) };
  }

  pauseAll(): void {
    for (const { scan } of this.kept.values()) scan.pause();
  }

  /** Feedback can rewrite a row's id and columns, but never its text. A scan under way is left to end. */
  forgetRewritable(): void {
    for (const [key, entry] of this.kept) {
      if (readsText(entry.probe) || entry.scan.failure?.stalled) continue;
      if (entry.scan.isRunning) entry.isOutdated = true;
      else this.forget(key);
    }
  }

  /** A new row can give earlier ones their problem or tree. */
  noteGrowth(): void {
    for (const entry of this.kept.values()) {
      const field = fieldOf(entry.probe);
      entry.isOutdated ||= field === "problem" || field === "tree";
    }
  }

  forgetAll(): void {
    for (const key of this.kept.keys()) this.forget(key);
  }

  private create(probe: Probe, tokenizer: Tokenizer | undefined): KeptScan {
    const { spec, threadScript, serveReads } = this.source;
    const number = ++this.started;
    const scan = new Scan({
      job: { probe, spec, tokenizer: tokenizer?.origin },
      threadScript,
      serveReads,
      rowsAfter: rowLister(this.index.database, fieldOf(probe)),
      keep: (positions, values) => this.results.add(number, positions, values),
    });
    return { probe, scan, number, isOutdated: false };
  }

  private forget(key: string): void {
    const entry = this.kept.get(key);
    if (!entry) return;
    entry.scan.discard();
    this.results.drop(entry.number);
    this.kept.delete(key);
  }
}

/** After a failure the source may be back. An outdated scan still answers those who waited for it. */
function needsRepeating({ scan, isOutdated }: KeptScan): boolean {
  return scan.failure ? !scan.failure.stalled : isOutdated && !scan.isWanted;
}
