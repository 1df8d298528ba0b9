import { hash, randomUUID } from "node:crypto";
import { chmodSync, existsSync, mkdirSync, readdirSync, renameSync, rmSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { isUserError } from "@/lib/model/user-error";
import { oneAtATime } from "@/lib/sources/one-at-a-time";
import type { Engine } from "./engine";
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
   * Stores the blocks that are missing or damaged, and copies the lines of all into a new `table`, if one is named. False if
   * they have to be worked out from the rows instead, as when the disk is full or another process has just removed a file.
   */
  use(index: IndexReader, engine: Engine, sum: Sum, table?: Sql): Promise<boolean> {
    const inTurn = this.turns.get(sum.name) ?? oneAtATime();
    this.turns.set(sum.name, inTurn);
    return inTurn(async () => {
      const paths = await store(join(index.folder, "sums", sum.name), this.statementsOf(index, sum), engine);
      if (table && paths.length > 0) await engine.run(sql`CREATE TABLE ${table} AS FROM ${parquetFiles(paths)}`);
      return paths.length > 0;
    }).catch((error) => {
      if (isUserError(error)) throw error;
      return false;
    });
  }

  /** One for each block, or none if the run is not to have any. A row is in the block where its group starts. */
  private statementsOf(index: IndexReader, { select }: Sum): Sql[] {
    const [{ total, manifest }, reader] = [index, select(sql`rows`)];
    const blocks: Sql[] = [];
    let read = 0;
    for (let from = 1; from <= total && total > this.blockRows; from += this.blockRows) {
      const to = from + this.blockRows - 1;
      const segments = manifest.rows.filter(({ last, groupsFrom = 1 }) => last >= from && groupsFrom <= to);
      read += segments.reduce((sum, { first, last }) => sum + (first > to ? last - first + 1 : 0), 0);
      if (read > MOST_READS_OF_A_ROW * total) return [];
      blocks.push(sql`(SELECT * FROM ${index.partOf(segments, reader)}
        WHERE position >= ${from} AND coalesce(group_start, position) BETWEEN ${from} AND ${to})`);
    }
    return blocks.map(select);
  }
}

/** Gives the files with the statements' lines, and removes all others. A name is a hash of the statement, and one of the file. */
async function store(folder: string, statements: Sql[], engine: Engine): Promise<string[]> {
  const byHash = new Map(statements.map((statement) => [hash("sha1", statement.text), statement]));
  const nameOf = async (key: string, path: string) => `${key}.${hash("sha1", await readFile(path))}.parquet`;
  const paths = new Map<string, string>();
  for (const name of existsSync(folder) ? readdirSync(folder) : []) {
    const [[key = ""], path] = [name.split("."), join(folder, name)];
    if (byHash.has(key) && !paths.has(key) && name === (await nameOf(key, path))) paths.set(key, path);
    else rmSync(path, { force: true });
  }
  for (const [key, statement] of byHash) {
    if (paths.has(key)) continue;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    const unfinished = join(folder, randomUUID());
    await engine.run(sql`COPY (${statement}) TO ${unfinished} (FORMAT parquet, COMPRESSION zstd)`);
    chmodSync(unfinished, 0o600);
    const path = join(folder, await nameOf(key, unfinished));
    renameSync(unfinished, path);
    paths.set(key, path);
  }
  return [...byHash.keys()].flatMap((key) => paths.get(key) ?? []);
}
