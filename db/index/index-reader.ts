import { join } from "node:path";
import type { RunFacts } from "@/lib/checks/run-facts";
import { byCodePoint } from "@/lib/filter/evaluate";
import { rangeOf } from "@/lib/model/lists";
import { naturalKey } from "@/lib/model/natural-order";
import { FEATURES, type Feature } from "@/lib/model/status";
import { attributeColumns } from "./attributes";
import { type Name, ROW, type Row, type RowField, SEGMENT_COLUMNS } from "./columns";
import type { Engine } from "./engine";
import type { Manifest, Segment } from "./manifest";
import { withRunFindings } from "./run-findings";
import { FALSE, identifier, isAmong, parquetFiles, type Sql, sql, trusted } from "./sql";

const NO_ROWS = sql`(SELECT ${Object.entries(SEGMENT_COLUMNS).map(
  ([name, type]) => sql`CAST(NULL AS ${trusted(type)}) AS ${identifier(name)}`,
)} WHERE FALSE)`;

/** The segments as the tables of an engine on other machines. */
export interface RemoteTables {
  /** It may have the rows of further segments too. */
  of(segments: Segment[]): Sql;
  rowColumns: string[];
}

/** One state of an index, as tables to select from and as rows. */
export class IndexReader {
  readonly total: number;
  /** The table with a row for each experience. */
  readonly rows: Sql;

  constructor(
    readonly folder: string,
    readonly manifest: Manifest,
    private readonly engine: Engine,
    /** With these its rows have the findings that depend on the whole run. A writer reads rows as they are stored. */
    readonly facts?: RunFacts,
    /** Gives the labels that the catalog lists, which are no part of the index. */
    readonly labels?: { sqlOf(name: string, type: "number" | "text"): Sql },
    private readonly remote?: RemoteTables,
  ) {
    this.total = manifest.rows.at(-1)?.last ?? 0;
    this.rows = this.rowsOf(manifest.rows);
  }

  get features(): Feature[] {
    return FEATURES.filter((feature) => this.manifest.rows.some(({ features }) => features?.includes(feature)));
  }

  get unreadable(): number {
    return this.manifest.rows.reduce((sum, { unreadable = 0 }) => sum + unreadable, 0);
  }

  /** How many rows have a field. Where a length cap settles `truncated`, at least so many. */
  countOf(field: RowField): number {
    const stored = this.manifest.rows.reduce((sum, { fields }) => sum + (fields?.[field] ?? 0), 0);
    return field === "truncated" ? Math.max(stored, this.facts?.cap?.rows ?? 0) : stored;
  }

  rowsOf(segments: Segment[]): Sql {
    const table = this.table(segments);
    return this.facts ? withRunFindings(table, this.facts, this.remote?.rowColumns) : table;
  }

  /** The same for some segments, in no order. They may lack the column of an attribute that `reader` names. */
  partOf(segments: Segment[], reader: Sql): Sql {
    const nulls = attributeColumns(this.manifest.catalog)
      .filter(({ name }) => reader.text.includes(name.text))
      .map(({ name, type }) => sql`CAST(NULL AS ${trusted(type)}) AS ${name}`);
    const rows = this.rowsOf(segments);
    return this.remote || nulls.length === 0 ? rows : sql`(FROM ${rows} UNION ALL BY NAME SELECT ${nulls} WHERE FALSE)`;
  }

  table(segments: Segment[]): Sql {
    return this.remote && segments.length > 0 ? this.remote.of(segments) : this.localTable(segments);
  }

  /** What keeps a statement's rows in source order. DuckDB reads segments in order, and can then stop early. */
  get inSourceOrder(): Sql {
    return this.remote ? sql`ORDER BY position` : sql``;
  }

  /** For a few known rows, which this machine reads sooner than another could be asked. */
  localTable(segments: Segment[]): Sql {
    return segments.length > 0 ? parquetFiles(segments.map(({ file }) => join(this.folder, file))) : NO_ROWS;
  }

  query<Selected>(statement: Sql): Promise<Selected[]> {
    return this.engine.run(statement);
  }

  /** In the order given. */
  async at<Selected extends Pick<Row, "position"> = Row>(positions: number[], columns = ROW): Promise<Selected[]> {
    const sorted = [...new Set(positions)].sort((a, b) => a - b);
    const segments = this.manifest.rows.filter(({ first, last }) => sorted.some((at) => first <= at && at <= last));
    if (segments.length === 0) return [];
    const rows = await this.query<Selected>(
      sql`SELECT ${columns} FROM ${this.localRows(segments)} WHERE ${isAt(sorted)}`,
    );
    const byPosition = new Map(rows.map((row) => [row.position, row]));
    return positions.flatMap((position) => byPosition.get(position) ?? []);
  }

  /** Up to `limit` rows in source order, after the first `skipped`. */
  async slice<Selected = Row>(skipped: number, limit: number, columns = ROW): Promise<Selected[]> {
    const segments = this.manifest.rows.filter(({ first, last }) => last > skipped && first <= skipped + limit);
    if (segments.length === 0) return [];
    return this.query(
      sql`SELECT ${columns} FROM ${this.localRows(segments)} WHERE position BETWEEN ${skipped + 1} AND ${skipped + limit}`,
    );
  }

  /** The first rows that meet a condition, in source order. Only their groups of rows are unpacked whole. */
  async where<Selected extends Pick<Row, "position"> = Row>(
    condition: Sql,
    limit = this.total,
    columns = ROW,
  ): Promise<Selected[]> {
    if (this.total === 0 || condition === FALSE) return [];
    const found = await this.query<Pick<Row, "position">>(
      sql`SELECT position FROM ${this.rows} WHERE ${condition} ${this.inSourceOrder} ${this.upTo(limit)}`,
    );
    return this.at(
      found.map(({ position }) => position).sort((a, b) => a - b),
      columns,
    );
  }

  /** A limit, unless there are no more rows than that anyway. */
  upTo(limit: number): Sql {
    return limit < this.total ? sql`LIMIT ${limit}` : sql``;
  }

  async withId(id: string): Promise<Row | undefined> {
    return (await this.where(isNamed("id", [id]), 1))[0];
  }

  private localRows(segments: Segment[]): Sql {
    return this.facts ? withRunFindings(this.localTable(segments), this.facts) : this.localTable(segments);
  }
}

export function isAt(positions: number[]): Sql {
  const [first, last] = rangeOf(positions) ?? [0, 0];
  return sql`(position BETWEEN ${first} AND ${last} AND ${isAmong(sql`position`, positions)})`;
}

/** Rows with one of these names. */
export function isNamed(column: Name, names: string[]): Sql {
  return names.length > 0 ? sql`${isNear(column, names)} AND ${isAmong(identifier(column), names)}` : FALSE;
}

/**
 * True of the rows that have one of these names, perhaps with a `~2`, and of those between. Names mostly rise as a run
 * goes on, so this lets DuckDB pass over nearly every segment.
 */
export function isNear(column: Name, names: string[]): Sql {
  let [least, most] = ["\u{10ffff}", ""];
  for (const name of names) {
    const key = naturalKey(name.toWellFormed());
    if (byCodePoint(key, least) < 0) least = key;
    if (byCodePoint(`${key}\u{10ffff}`, most) > 0) most = `${key}\u{10ffff}`;
  }
  return sql`${identifier(`${column}_order`)} BETWEEN ${least} AND ${most}`;
}
