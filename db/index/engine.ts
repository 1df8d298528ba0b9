import { availableParallelism } from "node:os";
import { isMainThread } from "node:worker_threads";
import type { DuckDBConnection, DuckDBDataChunk, DuckDBInstance, DuckDBValue } from "@duckdb/node-api";
import type { Columns } from "@/lib/model/lists";
import { messageOf, UserError } from "@/lib/model/user-error";
import type { Sql } from "./sql";

/** What runs statements. Other threads reach the main thread's through this. */
export interface Engine {
  /** The rows, as objects by column name. The caller says what they are. */
  run<Row>(statement: Sql): Promise<Row[]>;
}

const ENGINE_ERROR = "EngineError";

/** Goes by name, because an error loses its class on the way to a worker thread. */
export function isEngineError(error: unknown): error is Error {
  return error instanceof Error && error.name === ENGINE_ERROR;
}

const GIVE_BACK_ABOVE = "allocator_bulk_deallocation_flush_threshold";
const SETTINGS = {
  // A segment of texts is smaller. To ask the system for the memory of each anew takes a third of a search's time.
  queries: { threads: String(Math.min(availableParallelism(), 16)), [GIVE_BACK_ABOVE]: "16MB" },
  // A segment is written by one thread, and any other would spin while it waits for that. Memory peaks while indexing,
  // and the files that it reads have only just been written.
  indexing: { threads: "1", [GIVE_BACK_ABOVE]: "4MB", async_threads: "0", read_ahead_depth: "0" },
};
/** Past this, DuckDB puts what it is sorting or grouping on the disk. */
const [BASE_MEMORY_MB, MEMORY_A_THREAD_MB] = [512, 128];
/** DuckDB keeps the footer of every file that it has read, deleted or not, until it runs short of memory. */
const [IDLE_MEMORY_MB, STATEMENTS_A_TRIM] = [64, 100];

/**
 * A process's in-memory DuckDB, which is loaded when it is first asked something. Statements run on threads of
 * DuckDB's own. It must belong to the main thread: Node aborts if a worker ends while one of them is under way.
 */
export class DuckDb implements Engine {
  private instance?: Promise<DuckDBInstance>;
  private readonly busy = new Set<DuckDBConnection>();
  private readonly connecting = new Set<Promise<DuckDBConnection>>();
  private statementsSinceTrim = 0;

  /** `spillFolder` gives a private folder for what does not fit in memory. */
  constructor(
    private readonly spillFolder: () => string,
    private readonly job: keyof typeof SETTINGS = "queries",
  ) {
    if (!isMainThread) throw new Error("DuckDB belongs to the main thread");
  }

  async run<Row>(statement: Sql, signal?: AbortSignal): Promise<Row[]> {
    const rows: Row[] = [];
    for await (const some of this.stream<Row>(statement, signal)) rows.push(...some);
    return rows;
  }

  /** The rows, some two thousand at a time. */
  async *stream<Row>(statement: Sql, signal?: AbortSignal): AsyncGenerator<Row[]> {
    let blank: Record<string, null> | undefined;
    for await (const { names, chunk } of this.chunks(statement, signal)) {
      const columns = names.map((_, nth) => valuesOf(chunk, nth));
      // Copies of one parsed object share its shape, which keeps them small and quick.
      blank ??= JSON.parse(JSON.stringify(Object.fromEntries(names.map((name) => [name, null]))));
      yield Array.from({ length: chunk.rowCount }, (_, at) => {
        const row: Record<string, unknown> = { ...blank };
        for (let nth = 0; nth < names.length; nth++) row[names[nth] ?? ""] = columns[nth]?.[at];
        return row as Row;
      });
    }
  }

  /** The same as a list for each column, which is several times quicker. */
  async *columns<Row>(statement: Sql, signal?: AbortSignal): AsyncGenerator<Columns<Row>> {
    for await (const { names, chunk } of this.chunks(statement, signal))
      yield Object.fromEntries(names.map((name, nth) => [name, valuesOf(chunk, nth)])) as Columns<Row>;
  }

  /** As DuckDB gives them. When the signal fires, the statement is interrupted and its reason is thrown. */
  async *chunks({ text }: Sql, signal?: AbortSignal): AsyncGenerator<{ names: string[]; chunk: DuckDBDataChunk }> {
    const connection = await this.connect();
    // An interruption that comes before the statement has begun is lost, so it is repeated.
    let interrupting: NodeJS.Timeout | undefined;
    const interrupt = () => {
      interrupting = setInterval(() => connection.interrupt(), 10).unref();
    };
    signal?.addEventListener("abort", interrupt);
    try {
      signal?.throwIfAborted();
      const result = await connection.stream(text);
      const names = result.columnNames();
      for (let chunk = await result.fetchChunk(); chunk?.rowCount; chunk = await result.fetchChunk()) {
        signal?.throwIfAborted();
        yield { names, chunk };
      }
    } catch (error) {
      if (signal?.aborted) throw signal.reason;
      throw Object.assign(new Error(messageOf(error)), { name: ENGINE_ERROR });
    } finally {
      clearInterval(interrupting);
      signal?.removeEventListener("abort", interrupt);
      this.busy.delete(connection);
      connection.closeSync();
    }
  }

  /** For a process that is sure to need it, and is waiting for something else. A failure is met by the first statement. */
  loadAhead(): void {
    this.instance ??= this.open();
    this.instance.catch(() => {});
  }

  /** Frees its memory and threads. A process that is about to end need not. */
  async close(): Promise<void> {
    // DuckDB crashes the process if it is closed while a connection is being made.
    while (this.connecting.size > 0) await Promise.allSettled(this.connecting);
    process.off("exit", this.interruptAll);
    this.interruptAll();
    (await this.instance)?.closeSync();
  }

  private readonly interruptAll = () => {
    for (const connection of this.busy) connection.interrupt();
  };

  private get memoryLimit(): string {
    return `${BASE_MEMORY_MB + MEMORY_A_THREAD_MB * Number(SETTINGS[this.job].threads)}MB`;
  }

  private async connect(): Promise<DuckDBConnection> {
    this.instance ??= this.open();
    if (++this.statementsSinceTrim >= STATEMENTS_A_TRIM && this.busy.size + this.connecting.size === 0) {
      this.statementsSinceTrim = 0;
      this.instance = this.instance.then((instance) => this.trim(instance));
    }
    const connecting = this.instance.then((instance) => instance.connect());
    this.connecting.add(connecting);
    try {
      const connection = await connecting;
      this.busy.add(connection);
      return connection;
    } finally {
      this.connecting.delete(connecting);
    }
  }

  /** A moment's shortage of memory makes DuckDB forget the files that it read longest ago. */
  private async trim(instance: DuckDBInstance): Promise<DuckDBInstance> {
    const connection = await instance.connect();
    // On a full disk there is no room for its tables, and then the limit stays as it was.
    await connection.run(`SET memory_limit = '${IDLE_MEMORY_MB}MB'`).catch(() => {});
    await connection.run(`SET memory_limit = '${this.memoryLimit}'`);
    connection.closeSync();
    return instance;
  }

  private async open(): Promise<DuckDBInstance> {
    const { DuckDBInstance } = await import("./duckdb-api").catch((error) => {
      throw new UserError(
        `DuckDB cannot be loaded (${messageOf(error).split("\n")[0]}). Install Rollscope again on this machine, ` +
          "without --omit=optional: DuckDB comes as an optional package for each system.",
      );
    });
    // The process would wait for them.
    process.on("exit", this.interruptAll);
    const instance = await DuckDBInstance.create(":memory:", {
      ...SETTINGS[this.job],
      memory_limit: this.memoryLimit,
      temp_directory: this.spillFolder(),
      autoinstall_known_extensions: "false",
      autoload_known_extensions: "false",
      // Or each thread keeps up to 128 MB that it has freed.
      allocator_flush_threshold: "4MB",
      allocator_background_threads: "true",
      // The system caches them already.
      enable_external_file_cache: "false",
    });
    const connection = await instance.connect();
    await connection.run("SET GLOBAL parquet_metadata_cache = TRUE");
    connection.closeSync();
    return instance;
  }
}

function valuesOf(chunk: DuckDBDataChunk, column: number): unknown[] {
  const vector = chunk.getColumnVector(column);
  const values = new Array<unknown>(vector.itemCount);
  for (let at = 0; at < values.length; at++) values[at] = plain(vector.getItem(at));
  return values;
}

function plain(value: DuckDBValue): unknown {
  if (typeof value === "bigint") return Number(value);
  if (typeof value !== "object" || value === null) return value;
  if ("items" in value) return value.items.map(plain);
  if (!("entries" in value) || Array.isArray(value.entries)) return value;
  return Object.fromEntries(Object.entries(value.entries).map(([key, entry]) => [key, plain(entry)]));
}
