import { hash } from "node:crypto";
import { type CatalogEntry, isShort, MAX_ATTRIBUTES, ValueKind } from "@/lib/filter/catalog";
import { LABEL } from "@/lib/model/annotation";
import type { ColumnType } from "./columns";
import type { AttributeEntry } from "./manifest";
import { identifier, NULL, type Sql, sql } from "./sql";

// A row has all its attributes as one JSON text. The first few that are short also get columns, which are quicker.

/** Where ids serve as keys, a column for every attribute would be thousands that are nearly empty. */
const MAX_WITH_COLUMNS = 128;

/** A value that may be of either type. A flag is a number, and a list or an object is its JSON text. */
export interface SqlValue {
  number?: Sql;
  text?: Sql;
}

/** The catalog once it has what a survey has found. */
export function extendCatalog(catalog: AttributeEntry[], found: CatalogEntry[]): AttributeEntry[] {
  const byPath = new Map(catalog.map((entry) => [JSON.stringify(entry.path), entry]));
  let withColumns = catalog.filter(({ column }) => column !== undefined).length;
  for (const { path, kinds } of found) {
    const known = byPath.get(JSON.stringify(path));
    if (!known && byPath.size >= MAX_ATTRIBUTES) continue;
    const all = kinds | (known?.kinds ?? 0);
    const column = known
      ? known.column
      : isShort(all) && ++withColumns <= MAX_WITH_COLUMNS
        ? columnFor(path)
        : undefined;
    byPath.set(JSON.stringify(path), { path, kinds: all, column: isShort(all) ? column : undefined });
  }
  return [...byPath.values()];
}

/** Older segments keep the columns of an attribute that has lost them, so no other may ever get the same. */
function columnFor(path: string[]): string {
  return hash("sha1", JSON.stringify(path)).slice(0, 12);
}

/** The columns that hold an attribute, going by what it has held. */
export function columnsOf({ column, kinds }: AttributeEntry): SqlValue {
  return {
    ...(kinds & (ValueKind.number | ValueKind.boolean) && { number: identifier(`number_${column}`) }),
    ...(kinds & ValueKind.text && { text: identifier(`text_${column}`) }),
  };
}

/** All of those columns that a catalog has. */
export function attributeColumns(catalog: AttributeEntry[]): { name: Sql; type: ColumnType }[] {
  return catalog.flatMap((entry) => {
    const { number, text } = entry.column === undefined || entry.column === LABEL ? {} : columnsOf(entry);
    return [
      ...(number ? [{ name: number, type: "DOUBLE" as const }] : []),
      ...(text ? [{ name: text, type: "VARCHAR" as const }] : []),
    ];
  });
}

/** The rows of a statement, with those columns added. */
export function withAttributeColumns(rows: Sql, catalog: AttributeEntry[]): Sql {
  const entries = catalog.filter(({ column }) => column !== undefined);
  const columns = entries.flatMap((entry, nth) => {
    const [names, values] = [columnsOf(entry), readJson(sql`CAST(extracted[${nth + 1}] AS VARCHAR)`)];
    return (["number", "text"] as const).flatMap((type) =>
      names[type] ? sql`${values[type] ?? NULL} AS ${names[type]}` : [],
    );
  });
  if (columns.length === 0) return rows;
  return sql`SELECT * EXCLUDE (extracted), ${columns}
    FROM (SELECT *, json_extract(attributes, [${entries.map(({ path }) => pointerTo(path))}]) AS extracted FROM (${rows}))`;
}

/** Any attribute, from the row's JSON. */
export function readAttribute(path: string[]): SqlValue {
  return readJson(sql`CAST(json_extract(attributes, ${pointerTo(path)}) AS VARCHAR)`);
}

/** As `valueOfJson`, of a JSON text. */
export function readJson(json: Sql): SqlValue {
  const isSpeltNumber = sql`${json} IN ('"NaN"', '"Infinity"', '"-Infinity"')`;
  return {
    number: sql`CASE WHEN ${json} = 'true' THEN 1 WHEN ${json} = 'false' THEN 0
      WHEN ${isSpeltNumber} THEN CAST(replace(${json}, '"', '') AS DOUBLE) ELSE TRY_CAST(${json} AS DOUBLE) END`,
    text: sql`CASE WHEN substr(${json}, 1, 1) IN ('[', '{') THEN ${json}
      WHEN substr(${json}, 1, 1) = '"' AND NOT ${isSpeltNumber} THEN json_extract_string(${json}, '$') END`,
  };
}

/** As RFC 6901 spells a path. */
export function pointerTo(path: string[]): string {
  return path.map((key) => `/${key.replaceAll("~", "~0").replaceAll("/", "~1")}`).join("");
}
