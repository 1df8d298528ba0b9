import type { FieldValue, SourceRecord, TableLayout } from "./source";

export type Row = Record<string, FieldValue>;

export interface KeyRange {
  first: bigint;
  last: bigint;
}

export const SMALLEST_KEY = -(2n ** 63n);
const REVISION = "rollscope revision";

export const doubleQuote = (name: string) => `"${name.replaceAll('"', '""')}"`;

/** The parts of a layout's queries that every database spells alike, but for its quotes. */
export function tableClauses({ table, key, payload, mutable }: TableLayout, quote: (name: string) => string) {
  const tableOnly = `FROM ${quote(table)} main_row`;
  const split = payload !== undefined && payload.table !== table;
  const [id, payloadId] = [`main_row.${quote(key)}`, `payload_row.${quote(key)}`];
  const from = split ? `${tableOnly} LEFT JOIN ${quote(payload.table)} payload_row ON ${payloadId} = ${id}` : tableOnly;
  const bulk = payload && `${split ? "payload_row" : "main_row"}.${quote(payload.column)}`;
  return {
    id,
    /** NULL where the payload's own table has no row. */
    payloadId: split ? payloadId : undefined,
    tableOnly,
    from,
    bulk: bulk ?? "NULL",
    mutable: mutable.map((column) => `main_row.${quote(column)}`),
    selectRecords: (revision: string) =>
      `SELECT main_row.*, ${split ? `${bulk}, ` : ""}${revision} AS ${quote(REVISION)} ${from}`,
  };
}

/** For a row of `selectRecords`. */
export function toRecord({ key }: TableLayout, { [REVISION]: revision, ...fields }: Row): SourceRecord {
  return { locator: String(fields[key]), revision: String(revision), fields };
}

/** The same for rows that are lists of values, which SQLite gives far sooner than objects. */
export function recordMaker({ key }: TableLayout, columns: string[]): (values: FieldValue[]) => SourceRecord {
  const names = columns.slice(0, -1);
  const blank: Row = Object.fromEntries(names.map((name) => [name, null]));
  return (values) => {
    const fields = { ...blank };
    names.forEach((name, nth) => {
      fields[name] = values[nth] ?? null;
    });
    return { locator: String(fields[key]), revision: String(values.at(-1)), fields };
  };
}

export function keyAfter(locator: string | null): bigint {
  return locator === null ? SMALLEST_KEY : BigInt(locator) + 1n;
}

export function spreadKeys({ first, last }: KeyRange, count: number): bigint[] {
  return Array.from({ length: count }, (_, nth) => first + ((last - first + 1n) * BigInt(nth)) / BigInt(count));
}
