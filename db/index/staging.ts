import { rmSync, writeFileSync } from "node:fs";
import { ByteWriter, type ColumnSource, parquetWrite } from "hyparquet-writer";
import { rememberLast } from "@/lib/model/remember-last";
import { free } from "@/lib/threads/hand-over";
import type { ColumnType } from "./columns";
import type { Segment } from "./manifest";
import type { SegmentFolder } from "./segment-folder";
import { identifier, NULL, type Sql, sql, trusted } from "./sql";

// New rows and texts reach DuckDB as plain Parquet files that last until their segment is written. So the main thread,
// to which DuckDB belongs, never has to handle them.

export interface StagedColumn<Item> {
  name: string;
  type: ColumnType;
  /** A text may come as its UTF-8. */
  of(item: Item): number | string | boolean | Uint8Array | null;
}

/** Some items as a file, which can go to another thread. It leaves out the columns that none of them has. */
export interface Packed {
  count: number;
  columns: string[];
  bytes: Uint8Array<ArrayBuffer>;
}

export function pack<Item>(items: Item[], columns: StagedColumn<Item>[], expectedBytes = 0): Packed {
  const filled = columns.filter(({ of }) => items.some((item) => of(item) !== null));
  const writer = new ByteWriter(expectedBytes + (1 << 16));
  const columnData = filled.map((column) => toColumnData(column, items));
  if (filled.length > 0)
    parquetWrite({ writer, columnData, codec: "UNCOMPRESSED", statistics: false, rowGroupSize: items.length });
  return {
    count: items.length,
    columns: filled.map(({ name }) => name),
    bytes: new Uint8Array(writer.buffer, 0, writer.offset),
  };
}

/** Files that are on their way into one segment. */
export class Stage {
  count = 0;
  private readonly files: { file: string; path: string; before: number }[] = [];
  private readonly filled = new Set<string>();

  constructor(private readonly store: SegmentFolder) {}

  add({ count, columns, bytes }: Packed): void {
    if (count === 0) return;
    const { file, path } = this.store.newPath("staged");
    this.files.push({ file, path, before: this.count });
    writeFileSync(path, bytes, { mode: 0o600 });
    free([bytes.buffer]);
    for (const name of columns) this.filled.add(name);
    this.count += count;
  }

  /**
   * The rows of some segments that have these columns, and then the items, in order. An item has its `place` from 0, and
   * `source` counts the files. It is one scan, as DuckDB 2.0 may write the parts of a `UNION ALL` in any order.
   */
  select(columns: Pick<StagedColumn<never>, "name" | "type">[], earlier: Pick<Segment, "file">[] = []): Sql {
    const { files, filled, store } = this;
    const values = columns.map(({ name, type }) => {
      const value = filled.has(name) || earlier.length > 0 ? identifier(name) : NULL;
      return sql`CAST(${value} AS ${trusted(type)}) AS ${identifier(name)}`;
    });
    if (earlier.length + files.length === 0) return sql`(SELECT ${values}, 0 AS place, 0 AS source WHERE FALSE)`;
    const starts = [...earlier.map(() => null), ...files.map(({ before }) => before)];
    const place = sql`CAST([${starts}] AS INTEGER[])[CAST(file_index AS INTEGER) + 1] + file_row_number`;
    return sql`(SELECT ${values}, ${place} AS place, file_index AS source FROM ${store.table([...earlier, ...files])})`;
  }

  remove(): void {
    for (const { path } of this.files) rmSync(path, { force: true });
  }
}

function toColumnData<Item>({ name, type, of }: StagedColumn<Item>, items: Item[]): ColumnSource {
  const data = items.map(of);
  if (type !== "VARCHAR") return { name, data, type: type === "BOOLEAN" ? type : "DOUBLE", encoding: "PLAIN" };
  // Siblings share many texts, and Node is slow to encode each.
  const encode = rememberLast((text: string) => Buffer.from(text));
  const encoded = data.map((text) => (typeof text === "string" ? encode(text) : text));
  return { name, data: encoded, type: "STRING", encoding: "PLAIN" };
}
