import type { IndexDatabase } from "@/db/index/open-index";
import { Block } from "./block";
import { buildBlock, buildColumn } from "./build-block";
import type { SqlValue } from "./packing";
import { BLOCK_ROWS, type PackedColumn } from "./schema";
import { countPositions, sealedBlocks } from "./seal-blocks";
import type { Column } from "./stored-columns";

type Series = PackedColumn["lengths"];
type StoredRow = [number, number, Series, Series | null, Series | null, string | null];

const latest = new WeakMap<IndexDatabase, { version: unknown; columns: Columns }>();

/** Runs `use` on one state of an index. It gets the same object for as long as the index stays the same. */
export function readColumns<T>(database: IndexDatabase, use: (columns: Columns) => T): T {
  return database.$client.transaction(() => {
    const version = database.$client.pragma("data_version", { simple: true });
    const known = latest.get(database);
    const columns = known && known.version === version ? known.columns : new Columns(database);
    latest.set(database, { version, columns });
    return use(columns);
  })();
}

/** A run's columns, read a block at a time so that they need not be held whole. */
export class Columns {
  readonly rows: number;
  private readonly sealed: Set<number>;
  /** The last block, which is not full, and any whose rows have changed since it was sealed. */
  private readonly built = new Map<number, Map<string, PackedColumn>>();
  /** Nearly every figure reads this one column, so it alone is kept, as it is packed. */
  private rewards: (PackedColumn | undefined)[] | undefined;

  constructor(readonly database: IndexDatabase) {
    this.rows = countPositions(database);
    this.sealed = sealedBlocks(database);
  }

  /** One object stands for each block in turn. */
  *blocks(column: Column): Generator<Block> {
    const block = new Block();
    let start = 0;
    for (const packed of column === "reward" ? this.keptRewards() : this.packed(column)) {
      yield block.load(start, Math.min(BLOCK_ROWS, this.rows - start), packed);
      start += BLOCK_ROWS;
    }
  }

  /** Of some rows, which are given in order. */
  valuesAt(column: Column, rows: Int32Array): SqlValue[] {
    const values: SqlValue[] = [];
    for (const block of this.blocks(column)) {
      for (let nth = 0, end = block.start; nth < block.stretches; nth++) {
        end += block.lengths[nth] ?? 0;
        while ((rows[values.length] ?? end) < end) values.push(block.value(nth));
      }
      if (values.length === rows.length) break;
    }
    return values;
  }

  private keptRewards(): (PackedColumn | undefined)[] {
    this.rewards ??= [...this.packed("reward")];
    return this.rewards;
  }

  private *packed(column: Column): Generator<PackedColumn | undefined> {
    const count = Math.ceil(this.rows / BLOCK_ROWS);
    if (typeof column !== "string") {
      for (let block = 0; block < count; block++) yield buildColumn(this.database, block, column);
      return;
    }
    // Drizzle cannot read a row at a time.
    const select = this.database.$client.prepare<[name: string], StoredRow>(
      "SELECT block, stretches, lengths, numbers, text_lengths, texts FROM column_blocks WHERE name = ? ORDER BY block",
    );
    let next = 0;
    for (const [block, stretches, lengths, numbers, textLengths, texts] of select.raw().iterate(column)) {
      while (next < block) yield this.unstored(column, next++);
      yield { stretches, lengths, numbers, textLengths, texts };
      next++;
    }
    while (next < count) yield this.unstored(column, next++);
  }

  private unstored(column: string, block: number): PackedColumn | undefined {
    if (this.sealed.has(block)) return undefined;
    const built = this.built.get(block) ?? buildBlock(this.database, block);
    this.built.set(block, built);
    return built.get(column);
  }
}
