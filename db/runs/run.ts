import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { proxy, type Remote } from "comlink";
import type { RowAddress } from "@/db/index/columns";
import { isUnusable } from "@/db/index/damage";
import type { DuckDb } from "@/db/index/engine";
import { explainIndexFailure } from "@/db/index/index-failure";
import { IndexReader } from "@/db/index/index-reader";
import type { IndexProgress } from "@/db/index/indexer";
import { NO_INDEX } from "@/db/index/manifest";
import { type Pin, pinManifest } from "@/db/index/pins";
import { sql } from "@/db/index/sql";
import type { StoredSums } from "@/db/index/stored-sums";
import type { LabelBook } from "@/db/store/label-book";
import type { TrinoTables } from "@/db/trino/tables";
import { DEFAULT_THRESHOLDS, type Thresholds } from "@/lib/checks/thresholds";
import type { Sample } from "@/lib/discovery/remap";
import type { RunSpec } from "@/lib/discovery/run-spec";
import { decodeParts, type Format } from "@/lib/formats/format";
import { formatOf } from "@/lib/formats/format-of";
import type { Experience } from "@/lib/model/experience";
import { thinned } from "@/lib/model/lists";
import type { Feature, RunStatus } from "@/lib/model/status";
import { UserError } from "@/lib/model/user-error";
import type { Tokenizer } from "@/lib/tokens/decode";
import { TOKENIZER_SAMPLE_ROWS, type TokenizerChoice, type TokenizerMatcher } from "@/lib/tokens/matching/matcher";
import { firstEvent } from "./first-event";
import { RunLabels } from "./run-labels";
import type { RunHost, SourceOwner } from "./source-owner";

/** For the indexer to notice that the index has been deleted. */
const RECOVERY_MS = 3000;

export interface RunParts {
  owner: Remote<SourceOwner>;
  matcher: TokenizerMatcher;
  engine: DuckDb;
  /** Apart, so that no search can hold up the writing of a segment. */
  indexingEngine: DuckDb;
  indexFolder: string;
  /** A shared index has none, as nothing is written there. */
  sums?: StoredSums;
  /** For private files that last no longer than the process. */
  scratchFolder: string;
  /** Of the thread for regular expressions that DuckDB lacks. */
  regexScript: string;
  book: LabelBook;
}

/** An open run: lists come from its index, and content from its source. Emits `status` when that changes. */
export class Run extends EventEmitter<{ status: [] }> {
  readonly name: string;
  readonly format: Format;
  readonly thresholds: Thresholds;
  readonly labels: RunLabels;
  status: RunStatus;
  /** Of the index that `status` describes. */
  generation: string | null = null;
  features: Feature[] = [];
  /** Another run has taken its place under the same name. */
  isRetired = false;
  /** Tells it from any other run, of this name too. */
  readonly key = randomUUID();
  /** The revisions that the runs before it under this name have used. */
  private earlierRevisions = 0;
  /** Its index on Trino, if reports are to run there. */
  remote?: TrinoTables;
  /** Looks for its files anew, if they were picked by what they hold. */
  findFiles?: () => Promise<string[] | undefined>;
  private isClosed = false;
  private lastPinned = NO_INDEX;
  private readonly owner: Remote<SourceOwner>;
  /** How many rows there were to choose the tokenizer by. */
  private choiceRows = 0;
  /** Rows that a page has shown ahead of the index, by id, so that they can be opened from it. */
  readonly seenAhead = new Map<string, RowAddress>();
  private choice?: Promise<TokenizerChoice | undefined>;

  constructor(
    public spec: RunSpec,
    readonly parts: RunParts,
  ) {
    super();
    this.setMaxListeners(0);
    this.owner = parts.owner;
    this.name = spec.name;
    this.format = formatOf(spec);
    this.thresholds = spec.thresholds ?? DEFAULT_THRESHOLDS;
    this.labels = new RunLabels(parts.book, spec, parts.engine, (rows) => this.load(rows));
    this.status = {
      ...{ name: spec.name, format: spec.format, kind: spec.kind },
      ...{ indexed: 0, expected: 0, unreadable: 0, ready: false, checked: false, revision: 0 },
      ...{ locked: false, problem: null, remark: null, caveat: this.format.caveat ?? null, tokenizer: null },
      reading: spec.reading ?? null,
    };
  }

  /** Starts indexing, and returns once the index can be trusted to describe this source. */
  async start(): Promise<void> {
    const opening = once(this, "status");
    const host: RunHost = {
      run: (statement) => this.parts.indexingEngine.run(statement),
      onProgress: (progress) => this.takeProgress(progress),
      onStatus: (change) => this.update(change),
      chooseTokenizer: async () => (await this.tokenizer())?.origin ?? (this.choice ? null : undefined),
      // If its folder cannot be searched, reading the files will say why.
      renewFiles: () =>
        this.findFiles?.().then(
          (files) => files && this.setFiles(files),
          () => {},
        ),
    };
    await this.owner.open(this.key, this.spec, this.parts.indexFolder, proxy(host));
    await opening;
  }

  /** The index as it stands, which stays readable until the pin is released. */
  async pin(): Promise<Pin> {
    for (const deadline = performance.now() + RECOVERY_MS; ; await nextStatus([this], 100)) {
      if (this.isClosed) throw this.replacement();
      try {
        const pin = await pinManifest(this.parts.indexFolder, this.lastPinned);
        this.lastPinned = pin.manifest;
        return pin;
      } catch (error) {
        const willBeRebuilt = isUnusable(error) || !existsSync(this.parts.indexFolder);
        if (willBeRebuilt && performance.now() < deadline) continue;
        throw new UserError(explainIndexFailure(this.parts.indexFolder, "read", error));
      }
    }
  }

  /** For a folder whose files have come or gone, and are read as before. */
  async setFiles(files: string[]): Promise<void> {
    this.spec = { ...this.spec, files };
    await this.owner.setFiles(this.key, files);
  }

  /** Taken in the source's own thread, as no other may open its database. */
  sampleForMapping(): Promise<Sample> {
    return this.owner.sampleForMapping(this.spec);
  }

  /** Counts revisions on from those of the run that it replaces, so that pages see that they are out of date. */
  succeed(previous: Run): void {
    this.earlierRevisions = previous.status.revision + 1;
    this.status = { ...this.status, revision: this.status.revision + this.earlierRevisions };
    this.emit("status");
  }

  /** Stops its indexing. Requests that are under way have `graceMs` to finish before it is closed. */
  async retire(graceMs: number): Promise<void> {
    this.isRetired = true;
    this.status = { ...this.status, problem: this.replacement().message };
    this.emit("status");
    await Promise.all([this.owner.stopIndexing(this.key), sleep(graceMs, undefined, { ref: false })]);
    this.isClosed = true;
    await this.owner.close(this.key);
  }

  /** Nothing more will be indexed unless the source changes. */
  get settled(): boolean {
    return this.status.ready || this.status.problem !== null;
  }

  has(feature: Feature): boolean {
    return this.features.includes(feature);
  }

  async load(rows: RowAddress[]): Promise<Experience[]> {
    // The read would wait for any writer.
    if (rows.length === 0) return [];
    const records = await this.owner.read(
      this.key,
      rows.map((row) => row.locator),
    );
    const decoded = decodeParts(this.format.decode, this.spec.kind, rows, records);
    const edition = this.labels.book.current;
    return rows.map((row, nth) => this.labels.annotate(this.completed(row, decoded[nth]), edition));
  }

  /** For a long read: fails if the index was started afresh since `generation`. */
  requireGeneration(generation: string | null): void {
    if (this.isRetired || (generation !== null && this.generation !== generation)) throw this.replacement();
  }

  /** The same, and looks at the source too, as the indexer may not have noticed a change yet. */
  async requireSameSource(generation: string | null): Promise<void> {
    this.requireGeneration(generation);
    // The answer would wait for all of a first indexing, and a page may save an experience long before its end.
    if (generation === null || !this.status.checked) return;
    if (!(await this.owner.stillHolds(this.key, generation))) throw this.replacement();
  }

  private replacement(): UserError {
    const event = this.isRetired ? `The mapping of ${this.name} changed` : `${this.spec.file} was replaced`;
    return new UserError(`${event} while it was being read. Discard this result and try again.`);
  }

  async loadOne(row: RowAddress): Promise<Experience> {
    const [record] = await this.owner.read(this.key, [row.locator]);
    return this.labels.annotate(
      this.completed(row, decodeParts(this.format.decode, this.spec.kind, [row], [record])[0]),
    );
  }

  /** Only the index knows about repeated ids and groups, the problem of an episode's later turns, and the tree above a parent. */
  protected completed({ id, group, problem, tree }: RowAddress, experience: Experience | undefined): Experience {
    if (experience)
      return {
        ...experience,
        id,
        group: group ?? undefined,
        problem: experience.problem ?? problem ?? undefined,
        tree: tree ?? undefined,
      };
    const error = `${id} is no longer in ${this.spec.file}.`;
    return { id, kind: this.spec.kind, attributes: {}, warnings: [], error };
  }

  /** Experiences that indexing has yet to reach. Until it does, a repeated id lacks its `~2`. */
  async loadAhead(index: IndexReader, skipped: number, count: number): Promise<Experience[]> {
    const after = index.manifest.provenance.lastLocator ?? null;
    const records = await this.owner.scanAhead(this.key, after, skipped - index.total, count);
    let position = skipped;
    const experiences = records.flatMap((record) =>
      this.format.decode(record, this.spec.kind).map((experience, part) => {
        const { id, group = null } = experience;
        this.seenAhead.set(id, {
          id,
          position: ++position,
          locator: record.locator,
          part,
          group,
          problem: null,
          tree: null,
          content_hash: null,
        });
        return this.labels.annotate(experience);
      }),
    );
    return experiences.slice(0, count);
  }

  /** The tokenizer that fits this run. The choice waits until there are rows with tokens to try it on. */
  async tokenizer(): Promise<Tokenizer | undefined> {
    const { tokenizer: report, expected } = this.status;
    // A run's first few rows may have been too little to go by.
    if (
      report &&
      report.state !== "matched" &&
      this.choiceRows < TOKENIZER_SAMPLE_ROWS &&
      expected >= 2 * this.choiceRows
    ) {
      this.choiceRows = expected;
      this.choice = undefined;
    }
    this.choice ??= this.chooseTokenizer();
    let choice: TokenizerChoice | undefined;
    try {
      choice = await this.choice;
    } finally {
      if (!choice) this.choice = undefined;
    }
    return choice?.tokenizer;
  }

  private async chooseTokenizer(): Promise<TokenizerChoice | undefined> {
    if (this.status.indexed > 0 && !this.has("tokens")) return undefined;
    const records = await this.owner.sample(this.key, TOKENIZER_SAMPLE_ROWS);
    const spread = records
      .flatMap((record) => this.format.decode(record, this.spec.kind))
      .filter(({ tokens }) => tokens);
    const sample =
      spread.length > 0
        ? thinned(spread, spread.length / TOKENIZER_SAMPLE_ROWS)
        : await this.load(await this.firstWithTokens());
    this.choiceRows = Math.max(this.choiceRows, records.length, spread.length);
    const choice = await this.parts.matcher.choose(sample, this.format.tokenizerBeside?.(this.spec.file));
    if (choice) this.update({ tokenizer: choice.report });
    return choice;
  }

  private async firstWithTokens(): Promise<RowAddress[]> {
    if (!this.has("tokens")) return [];
    const { manifest, release } = await this.pin();
    const index = new IndexReader(this.parts.indexFolder, manifest, this.parts.engine);
    return index.where(sql`has_tokens`, TOKENIZER_SAMPLE_ROWS).finally(release);
  }

  protected takeProgress({ status, generation, features }: IndexProgress): void {
    const isReplaced = generation !== this.generation && this.status.indexed > 0;
    // The new source may even come from another model.
    if (isReplaced) [this.choice, this.choiceRows] = [undefined, 0];
    if (status.ready || isReplaced) this.seenAhead.clear();
    [this.generation, this.features] = [generation, features];
    this.update({ ...status, revision: status.revision + this.earlierRevisions });
  }

  protected update(change: Partial<RunStatus>): void {
    if (this.isRetired) return;
    this.status = { ...this.status, ...change };
    this.emit("status");
  }
}

/** Resolves when any run's status changes, or after `timeoutMs`. */
export function nextStatus(runs: Run[], timeoutMs: number): Promise<void> {
  return firstEvent(runs, "status", timeoutMs);
}
