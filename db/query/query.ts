import pLimit from "p-limit";
import { reportIfDamaged } from "@/db/index/damage";
import { isEngineError } from "@/db/index/engine";
import { IndexReader } from "@/db/index/index-reader";
import type { AttributeEntry } from "@/db/index/manifest";
import type { Pin } from "@/db/index/pins";
import { and, identifier, type Sql, sql, TRUE } from "@/db/index/sql";
import type { Sum } from "@/db/index/stored-sums";
import { firstEvent } from "@/db/runs/first-event";
import { nextStatus, type Run } from "@/db/runs/run";
import type { Matches } from "@/db/runs/run-labels";
import { readPublication } from "@/db/shards/publish";
import { factsOf } from "@/lib/checks/run-facts";
import { checkAttribute, checkBareFlags } from "@/lib/filter/catalog";
import type { Field } from "@/lib/filter/fields";
import { type Filter, FilterError, type Sort } from "@/lib/filter/filter";
import { type CheckAttribute, parseField, parseFilter, parseSort } from "@/lib/filter/parse";
import { checkRuleNames } from "@/lib/filter/rule-names";
import type { Columns } from "@/lib/model/lists";
import { UserError } from "@/lib/model/user-error";
import type { SearchProgress } from "@/lib/replies/replies";
import type { Tokenizer } from "@/lib/tokens/decode";
import { CANCELLED, currentCancellation, QueryError } from "./failures";
import { filterSql, type SlowTest } from "./filter-sql";
import { Remote } from "./remote";
import type { Search } from "./search";
import { joinSearch } from "./searches";

const MAX_SEARCHES = 8;
const KEPT_ANSWERS = 12;

/** A statement takes one of Node's four threads for slow calls. A search and the indexer need the others. */
const inTurn = pLimit(2);
let tablesMade = 0;
const answers = new WeakMap<Run, { segments: string; kept: Map<string, unknown> }>();

interface QueryOptions {
  /** A filter may not name an attribute that the run lacks. */
  checksAttributes?: boolean;
  /** It needs the tokenizer, which may first have to be found. */
  decodes?: boolean;
  /** It runs on this machine even with `--engine`. */
  isLocal?: boolean;
}

export async function withQuery<T>(run: Run, work: (query: Query) => Promise<T>, options?: QueryOptions): Promise<T> {
  const query = await Query.on(run, options);
  try {
    return await work(query);
  } finally {
    query.close();
  }
}

/** One question to a run. All its statements see one state of the index, until it is closed. */
export class Query {
  readonly index: IndexReader;
  /** With `--engine`, it takes the statements that read the index. */
  readonly remote: Remote | undefined;
  private readonly closer = new AbortController();
  /** Fires once the client has gone or the query is closed, which a failed report does while its other parts still run. */
  private readonly signal = AbortSignal.any([this.closer.signal, currentCancellation() ?? []].flat());
  private readonly tables = new Map<string, { table: Sql; made: Promise<unknown> }>();
  private readonly companions: Query[] = [];
  /** With how far each had come when the query last waited for it, so that all its statements agree. */
  private readonly searches = new Map<Search, ReturnType<Search["reachIn"]>>();

  private constructor(
    readonly run: Run,
    readonly tokenizer: Tokenizer | undefined,
    private readonly pin: Pin,
    /** The index had every row of the source, checked with the tokenizer in use. */
    readonly isWhole: boolean,
    private readonly checksAttributes: boolean,
    /** Undefined while nothing has been labelled. */
    readonly labels: Matches | undefined,
    isLocal: boolean,
  ) {
    this.remote = run.remote && !isLocal ? new Remote(run.remote, this.signal, labels) : undefined;
    const facts = factsOf(pin.manifest.rows.flatMap(({ tally }) => tally ?? []));
    this.index = new IndexReader(
      run.parts.indexFolder,
      labels ? { ...pin.manifest, catalog: withLabels(pin.manifest.catalog, labels) } : pin.manifest,
      { run: (statement) => this.all(statement) },
      facts,
      labels,
      this.remote?.tables,
    );
  }

  static async on(run: Run, options: QueryOptions = {}): Promise<Query> {
    const { checksAttributes = true, decodes = true, isLocal = false } = options;
    const tokenizer = decodes ? await run.tokenizer() : undefined;
    const { status, generation } = run;
    const pin = await run.pin();
    // Another instance may have rebuilt the index, or someone may have deleted it.
    const isKnown = pin.manifest.generation === generation && (pin.manifest.rows.at(-1)?.last ?? 0) >= status.indexed;
    const labels = await run.labels
      .match(new IndexReader(run.parts.indexFolder, pin.manifest, run.parts.engine))
      .catch((error) => {
        pin.release();
        throw error;
      });
    return new Query(
      run,
      tokenizer,
      pin,
      isKnown && status.checked,
      checksAttributes && isKnown && status.ready,
      labels,
      isLocal,
    );
  }

  /** Waits until the run is wholly indexed and checked. Undefined if it has a problem, or the signal fires. */
  static async onWhole(run: Run, signal?: AbortSignal): Promise<Query | undefined> {
    for (; !run.status.problem && !signal?.aborted; await nextStatus([run], 1000)) {
      const query = run.status.checked ? await Query.on(run) : undefined;
      if (query?.isWhole && !signal?.aborted) return query;
      query?.close();
    }
    return undefined;
  }

  /** For the same filter on a run that is compared with this one, and may lack its attributes. Both advance and close together. */
  async alongside(run: Run): Promise<Query> {
    const companion = await Query.on(run, { checksAttributes: false });
    this.companions.push(companion);
    if (this.closer.signal.aborted) companion.close();
    return companion;
  }

  close(): void {
    if (!this.closer.signal.aborted) this.labels?.release();
    this.closer.abort(CANCELLED);
    for (const companion of this.companions) companion.close();
    for (const search of this.searches.keys()) search.leave();
    this.searches.clear();
    for (const { table, made } of this.tables.values()) {
      // A statement that was cancelled may have made its table all the same.
      const drop = () => this.run.parts.engine.run(sql`DROP TABLE IF EXISTS ${table}`);
      made.then((result) => (result === false ? undefined : drop()), drop).catch(() => {});
    }
    this.tables.clear();
    this.pin.release();
  }

  async all<Row>(statement: Sql): Promise<Row[]> {
    await this.searchTables();
    if (this.remote?.tables.areReadBy(statement)) return this.remote.all(statement);
    return inTurn(() => this.run.parts.engine.run<Row>(statement, this.signal)).catch((error) => this.explain(error));
  }

  /** A statement's rows, for other statements to read beside the index. Trino works them out again each time. */
  async keep(statement: Sql): Promise<Sql> {
    return this.remote ? sql`(${statement})` : this.reduce(statement);
  }

  /**
   * A statement's few rows as a table on this machine, which is made once and lasts until the query is closed. A
   * statement that reads it may not read the index too.
   */
  async reduce(statement: Sql): Promise<Sql> {
    const { table, made } = this.tableFor(statement.text, async (table) => {
      if (!this.remote?.tables.areReadBy(statement)) return this.all(sql`CREATE TABLE ${table} AS ${statement}`);
      await this.searchTables();
      return this.remote.copy(statement, table, this.run.parts.engine);
    });
    await made;
    return table;
  }

  /** The same for the lines of a sum over the whole run, if the index can store them. */
  async stored(sum: Sum): Promise<Sql | undefined> {
    const { table, made } = this.tableFor(sum.select(sql`rows`).text, (table) => this.store(sum, table));
    return (await made) ? table : undefined;
  }

  /** False if it could not. A failure is left to the statement that then reads the rows, which looks for its cause. */
  async store(sum: Sum, copy?: Sql): Promise<boolean> {
    const { sums, engine } = this.run.parts;
    if (!sums || (this.labels && sum.select(sql`rows`).text.includes(this.labels.table.text))) return false;
    return sums.use(this.index, { run: (statement) => inTurn(() => engine.run(statement, this.signal)) }, sum, copy);
  }

  /** For a statement that aggregates. */
  async one<Row>(statement: Sql): Promise<Row> {
    const [row] = await this.all<Row>(statement);
    if (!row) throw new Error("an aggregate gave no row");
    return row;
  }

  async *stream<Row>(statement: Sql): AsyncGenerator<Row[]> {
    try {
      await this.searchTables();
      if (this.remote?.tables.areReadBy(statement)) yield* this.remote.stream<Row>(statement);
      else yield* this.run.parts.engine.stream<Row>(statement, this.signal);
    } catch (error) {
      await this.explain(error);
    }
  }

  /** For a long result from the tables that `reduce` has made. */
  columns<Row>(statement: Sql): AsyncGenerator<Columns<Row>> {
    return this.run.parts.engine.columns<Row>(statement, this.signal);
  }

  /** The same, all at once. With no rows, it has no columns either. */
  allColumns<Row>(statement: Sql): Promise<Partial<Columns<Row>>> {
    return inTurn(async () => {
      const all: Partial<Columns<Row>> = {};
      for await (const some of this.columns<Row>(statement)) {
        for (const name in some) {
          if (all[name]) all[name].push(...some[name]);
          else all[name] = some[name];
        }
      }
      return all;
    });
  }

  /** Keeps an answer until the index's rows or the labels change, as people come back to a page. It must never be edited. */
  async remember<T>(question: unknown, work: () => Promise<T>): Promise<T> {
    if (this.progress) return work();
    const [key, segments] = [
      JSON.stringify(question),
      this.labels?.key ?? this.index.manifest.rows.map(({ file }) => file).join(),
    ];
    const known = answers.get(this.run);
    const kept = known?.segments === segments ? known.kept : new Map<string, unknown>();
    answers.set(this.run, { segments, kept });
    const answer = kept.has(key) ? (kept.get(key) as T) : await work();
    kept.delete(key);
    kept.set(key, answer);
    for (const oldest of [...kept.keys()].slice(0, -KEPT_ANSWERS)) kept.delete(oldest);
    return answer;
  }

  parseFilter(parameter: string, text: string): Filter | undefined {
    return this.parse(parameter, text, (typed, check) => {
      const filter = parseFilter(typed, check);
      if (filter) checkBareFlags(this.index.manifest.catalog, filter, typed);
      if (filter) checkRuleNames(filter, typed);
      return filter;
    });
  }

  parseField(parameter: string, text: string): Field {
    return this.parse(parameter, text, parseField);
  }

  parseSort(text: string): Sort | undefined {
    return text === "" ? undefined : this.parse("sort", text, parseSort);
  }

  /** Any search that it needs runs when the query next advances. */
  condition(filter: Filter | undefined): Sql {
    return filter ? filterSql(filter, this.index, (test) => this.search(test)) : TRUE;
  }

  /** Narrows a condition to the rows that every search has reached, as nothing is known of the rest. */
  soFar(condition: Sql): Sql {
    const reached = [...this.searches.values()].flatMap((reach) => reach?.isReached ?? []);
    return reached.length > 0 ? and(condition, ...reached) : condition;
  }

  /** Undefined when there is nothing left to search. */
  get progress(): SearchProgress | undefined {
    const { total } = this.index;
    const share = Math.min(...Array.from(this.searches.values(), (reach) => reach?.share ?? 1));
    if (share < 1) return { scanned: Math.floor(share * total), total };
    return this.companions.map((companion) => companion.progress).find(Boolean);
  }

  /** Nothing more will come of this run, nor of those that it is compared with, unless their sources change. */
  get isComplete(): boolean {
    const isDone = ({ isWhole, run }: Query) => isWhole || run.status.problem !== null;
    const isAppending = this.index.manifest.provenance.isPartial;
    return this.isWhole && !isAppending && !this.progress && this.companions.every(isDone);
  }

  get hasHits(): boolean {
    return [...this.searches.keys()].every((search) => search.hasHits);
  }

  /** Runs the searches until they end, `patienceMs` passes or there `isEnough`. They then go on for a while by themselves. */
  async advance(patienceMs: number, isEnough = () => false): Promise<void> {
    const queries = [this, ...this.companions];
    for (const deadline = performance.now() + patienceMs; ; ) {
      this.signal.throwIfAborted();
      for (const query of queries) await query.wantSearches();
      if (!this.progress || performance.now() >= deadline || isEnough()) return;
      const searches = queries.flatMap((query) => [...query.searches.keys()]);
      await firstEvent(searches, "progress", Math.min(deadline - performance.now(), 1000));
    }
  }

  /** For when a statement has failed. */
  async refuseIfDamaged(): Promise<void> {
    // Checksums of a shared index would take hours, and nobody here could rebuild it.
    if (this.run.spec.published) {
      if (await readPublication(this.index.folder)) return;
      throw new UserError(`The index ${this.index.folder} has been deleted or damaged. Run \`rollscope index\` again.`);
    }
    if (!(await reportIfDamaged(this.index.folder, this.index.manifest))) return;
    throw new UserError(`The index of ${this.run.name} in the cache is damaged, and will be rebuilt. Try again.`);
  }

  /** `make` gives false if it has made none, as for the sums of a small run. */
  private tableFor(key: string, make: (table: Sql) => Promise<unknown>) {
    const table = identifier(`kept_${++tablesMade}`);
    const kept = this.tables.get(key) ?? { table, made: make(table) };
    this.tables.set(key, kept);
    return kept;
  }

  private searchTables(): Promise<unknown> {
    return Promise.all(Array.from(this.searches.keys(), ({ created }) => created));
  }

  private async wantSearches(): Promise<void> {
    try {
      for (const search of this.searches.keys()) {
        search.want(this.pin);
        this.searches.set(search, search.reachIn(this.index));
      }
    } catch (error) {
      await this.explain(error);
    }
  }

  private search(test: SlowTest): Sql {
    this.closer.signal.throwIfAborted();
    const search = joinSearch(this.run, test, this.index, this.remote?.tables);
    if (this.searches.has(search)) search.leave();
    else this.searches.set(search, search.reachIn(this.index));
    if (this.searches.size <= MAX_SEARCHES) return this.remote?.isHit(search) ?? search.isHit(this.index);
    const message = `A filter can have at most ${MAX_SEARCHES} text searches. Combine some into one regular expression, as in /one|other/.`;
    throw new QueryError({ code: "bad-filter", message, parameter: "where", position: 0 });
  }

  private async explain(error: unknown): Promise<never> {
    if (isEngineError(error)) await this.refuseIfDamaged();
    throw error;
  }

  private parse<T>(parameter: string, text: string, parser: (text: string, check: CheckAttribute) => T): T {
    const { total, manifest } = this.index;
    try {
      // Until every row has been seen, an attribute may still turn up.
      return parser(
        text,
        (path, at) => this.checksAttributes && total > 0 && checkAttribute(manifest.catalog, path, at),
      );
    } catch (error) {
      if (!(error instanceof FilterError)) throw error;
      throw new QueryError({ code: "bad-filter", message: error.message, parameter, position: error.at });
    }
  }
}

/** A label hides the attribute that has its path. */
function withLabels(catalog: AttributeEntry[], labels: Matches): AttributeEntry[] {
  const taken = new Set(labels.catalog.map(({ path }) => JSON.stringify(path)));
  return [...catalog.filter(({ path }) => !taken.has(JSON.stringify(path))), ...labels.catalog];
}
