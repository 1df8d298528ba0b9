import { hash, randomUUID } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { isUserError } from "@/lib/model/user-error";
import { oneAtATime } from "@/lib/sources/one-at-a-time";
import type { IndexReader } from "./index-reader";
import { parquetFiles, type Sql, sql } from "./sql";

// What the overview and the list of problems ask of a large run is worked out for a block of rows at a time, and kept in
// a file. That is named by a hash of its statement, which names segments that never change, so it is never out of date.

/** A run with no more rows than this is soon read whole. */
const BLOCK_ROWS = 262_144;
/** Where groups are scattered over a run, each block has to read most of it. */
const MOST_READS_OF_A_ROW = 3;

/** Reduces some rows to a few lines. Whoever reads them adds up those of several blocks. No group is divided among blocks. */
export interface Sum {
  /** One word. Only the latest statement of a name is kept. */
  name: string;
  /** It may read nothing but `rows`. */
  select(rows: Sql): Sql;
}

export class StoredSums {
  /** By name. A query on another state of the index would remove files that are being read. */
  private readonly turns = new Map<string, ReturnType<typeof oneAtATime>>();

  constructor(readonly blockRows = BLOCK_ROWS) {}

  /**
   * Stores the blocks that are missing, and hands the lines of all to `read`. False if they have to be worked out from
   * the rows instead, as when the disk is full or another process has just replaced a file.
   */
  async use(index: IndexReader, sum: Sum, read?: (lines: Sql) => Promise<unknown>): Promise<boolean> {
    const blocks = this.blocksOf(index);
    if (blocks.length === 0) return false;
    const folder = join(index.folder, "sums", sum.name);
    const statements = new Map(
      blocks.map(sum.select).map((statement) => [join(folder, `${hash("sha1", statement.text)}.parquet`), statement]),
    );
    const paths = [...statements.keys()];
    const inTurn = this.turns.get(sum.name) ?? oneAtATime();
    this.turns.set(sum.name, inTurn);
    return inTurn(async () => {
      try {
        if (!paths.every(existsSync)) await store(index, folder, statements);
        await read?.(parquetFiles(paths));
        return true;
      } catch (error) {
        if (isUserError(error)) throw error;
        // If none is missing, one is damaged.
        if (paths.every(existsSync)) for (const path of paths) rmSync(path, { force: true });
        return false;
      }
    });
  }

  /** Each as a table. A row is in the block where its group starts. */
  private blocksOf(index: IndexReader): Sql[] {
    const { total, manifest } = index;
    const blocks: Sql[] = [];
    let read = 0;
    for (let from = 1; from <= total && total > this.blockRows; from += this.blockRows) {
      const to = from + this.blockRows - 1;
      const segments = manifest.rows.filter(({ last, groupsFrom = 1 }) => last >= from && groupsFrom <= to);
      read += segments.reduce((sum, { first, last }) => sum + (first > to ? last - first + 1 : 0), 0);
      if (read > MOST_READS_OF_A_ROW * total) return [];
      blocks.push(sql`(SELECT * FROM ${index.partOf(segments)}
        WHERE position >= ${from} AND coalesce(group_start, position) BETWEEN ${from} AND ${to})`);
    }
    return blocks;
  }
}

async function store(index: IndexReader, folder: string, statements: Map<string, Sql>): Promise<void> {
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  for (const name of readdirSync(folder)) {
    if (!statements.has(join(folder, name))) rmSync(join(folder, name), { force: true });
  }
  for (const [path, statement] of statements) {
    if (existsSync(path)) continue;
    const unfinished = join(folder, randomUUID());
    await index.query(sql`COPY (${statement}) TO ${unfinished} (FORMAT parquet, COMPRESSION zstd)`);
    chmodSync(unfinished, 0o600);
    renameSync(unfinished, path);
  }
}
