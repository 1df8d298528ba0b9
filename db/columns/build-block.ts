import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import type { IndexDatabase } from "@/db/index/open-index";
import { pack, type SqlValue } from "./packing";
import { BLOCK_ROWS, type PackedColumn } from "./schema";
import { MAX_ATTRIBUTE_COLUMNS, ROW_COLUMNS } from "./stored-columns";

/** Every stored column of a block, by name, from the summary rows as they are now. */
export function buildBlock(database: IndexDatabase, block: number): Map<string, PackedColumn> {
  const columns = new Map<string, PackedColumn>();
  const add = (name: string, values: SqlValue[]) => {
    const packed = pack(values);
    if (packed) columns.set(name, packed);
  };
  const jsons = readValues(database, block, Object.values(ROW_COLUMNS));
  Object.keys(ROW_COLUMNS).forEach((name, nth) => {
    const values: SqlValue[] = JSON.parse(jsons[nth] ?? "[]");
    add(name, values);
    if (name === "group" || name === "problem") add(`${name}_start`, familyStarts(database, block, name, values));
  });
  readAttributes(database, block).forEach((values, key) => {
    add(`attribute ${key}`, values);
  });
  return columns;
}

/** One block of a value that is not stored. */
export function buildColumn(database: IndexDatabase, block: number, value: SQL): PackedColumn | undefined {
  const [json = "[]"] = readValues(database, block, [value]);
  return pack(JSON.parse(json));
}

/** Without an index, SQLite goes through them in order. */
function rowsOf(block: number): string {
  return `experiences NOT INDEXED WHERE position BETWEEN ${block * BLOCK_ROWS + 1} AND ${(block + 1) * BLOCK_ROWS}`;
}

/** A JSON array for each, which is twice as fast as reading rows, and keeps every digit. */
function readValues(database: IndexDatabase, block: number, values: SQLWrapper[]): string[] {
  const arrays = values.map((value) => sql`json_group_array(${value})`);
  return database.values<string[]>(sql`SELECT ${sql.join(arrays, sql`, `)} FROM ${sql.raw(rowsOf(block))}`).flat();
}

/** By their keys in the catalog. */
function readAttributes({ $client }: IndexDatabase, block: number): SqlValue[][] {
  const jsons = $client
    .prepare<[], string>(`SELECT attributes FROM ${rowsOf(block)}`)
    .pluck()
    .all();
  const lastKey = Number($client.prepare("SELECT max(key) FROM attribute_catalog").pluck().get());
  const columns = Array.from(
    { length: Math.min(lastKey, MAX_ATTRIBUTE_COLUMNS) + 1 },
    () => new Array<SqlValue>(jsons.length),
  );
  jsons.forEach((json, row) => {
    const attributes: Record<number, SqlValue | boolean> = JSON.parse(json);
    for (let key = 0; key < columns.length; key++) {
      const value = attributes[key] ?? null;
      (columns[key] ?? [])[row] = typeof value === "boolean" ? Number(value) : value;
    }
  });
  return columns;
}

/** Siblings mostly follow one another, so the index is asked only where the name changes. */
function familyStarts({ $client }: IndexDatabase, block: number, column: "group" | "problem", names: SqlValue[]) {
  const asked: number[] = [];
  const places = names.map((name, row) =>
    row > 0 && name === names[row - 1] ? asked.length - 1 : asked.push(block * BLOCK_ROWS + row + 1) - 1,
  );
  const select = $client.prepare<[positions: string], string>(
    `SELECT json_group_array((SELECT min(position) FROM experiences WHERE "${column}" = member."${column}"))
     FROM json_each(?) CROSS JOIN experiences AS member ON position = value`,
  );
  const starts: (number | null)[] = JSON.parse(select.pluck().get(JSON.stringify(asked)) ?? "[]");
  return places.map((place) => starts[place] ?? null);
}
