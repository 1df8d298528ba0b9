import { columnsOf, readAttribute, type SqlValue } from "@/db/index/attributes";
import { isRowField, type Row, type RowField } from "@/db/index/columns";
import type { IndexReader } from "@/db/index/index-reader";
import type { AttributeEntry } from "@/db/index/manifest";
import { hasAnyBit, identifier, NULL, type Sql, sql } from "@/db/index/sql";
import { readText } from "@/db/index/texts";
import { RULES, ruleBits, rulesIn } from "@/lib/checks/registry";
import type { Rule } from "@/lib/checks/rule";
import { isShort, MAX_ATTRIBUTES, startsWith, ValueKind } from "@/lib/filter/catalog";
import { type Field, isRecordField, typeOf } from "@/lib/filter/fields";
import type { Value } from "@/lib/filter/values";
import { LABEL, labelNameOf } from "@/lib/model/annotation";

export function hasFinding(rules: Rule[], found = sql`found`): Sql {
  return hasAnyBit(found, ruleBits(rules));
}

/** The names in a field that can have several, as a list. NULL or empty if a row has none. */
export function namesIn(field: "finding" | "tool", found?: Sql): Sql {
  if (field === "tool") return sql`from_json(tool, '["VARCHAR"]')`;
  const names = RULES.map((rule) => sql`CASE WHEN ${hasFinding([rule], found)} THEN ${rule.name} END`);
  return sql`list_filter(ARRAY[${names}], lambda name: name IS NOT NULL)`;
}

/** A field, in a statement about the index's rows. One that can have several names is a single text. */
export function fieldSql(index: IndexReader, field: Field): SqlValue {
  if (field === "finding") return { text: sql`nullif(array_to_string(${namesIn(field)}, ', '), '')` };
  if (isRecordField(field)) {
    const { texts } = index.manifest;
    const { number, text } = texts.length > 0 ? readText(field) : {};
    const lookUp = (value: Sql) =>
      sql`(SELECT value FROM (SELECT text_key AS key, ${value} AS value FROM ${index.table(texts)}) WHERE key = text_key)`;
    return { number: number && lookUp(number), text: text && lookUp(text) };
  }
  if (isRowField(field)) {
    const [column, type] = [identifier(field), typeOf(field)];
    return type === "text"
      ? { text: column }
      : { number: type === "boolean" ? sql`CAST(${column} AS INTEGER)` : column };
  }
  const { catalog } = index.manifest;
  const entry = entryOf(catalog, field);
  const { labels } = index;
  if (entry?.column === LABEL && labels) {
    const [{ number, text }, name = ""] = [columnsOf(entry), labelNameOf(field)];
    return { number: number && labels.sqlOf(name, "number"), text: text && labels.sqlOf(name, "text") };
  }
  if (isShortField(index, field) && (!entry || entry.column !== undefined)) return entry ? columnsOf(entry) : {};
  return readAttribute(field);
}

/** The same, but that `join`, which follows the table, repeats a row for each of its findings or tools. */
export function eachValue(index: IndexReader, field: Field): SqlValue & { join: Sql } {
  if (field !== "finding" && field !== "tool") return { ...fieldSql(index, field), join: sql`` };
  const [names, one] = [namesIn(field), identifier(`one_${field}`)];
  const orNone = sql`CASE WHEN len(${names}) > 0 THEN ${names} ELSE ARRAY[CAST(NULL AS VARCHAR)] END`;
  return { text: one, join: sql`CROSS JOIN unnest(${orNone}) AS ${identifier(`each_${field}`)}(${one})` };
}

/** Whether all that a field holds is numbers, flags and short texts. */
export function isShortField({ manifest: { catalog } }: IndexReader, field: Field): boolean {
  if (typeof field === "string") return !isRecordField(field);
  if (entryOf(catalog, field)?.column === LABEL) return true;
  if (catalog.some(({ path, kinds }) => kinds & ValueKind.list && startsWith(field, path))) return false;
  const entry = entryOf(catalog, field);
  return entry ? isShort(entry.kinds) : catalog.length < MAX_ATTRIBUTES;
}

/** A value as the two columns of a `SelectedValue`. */
export function selectValue({ number = NULL, text = NULL }: SqlValue): Sql {
  return sql`CAST(${number} AS DOUBLE) AS number, CAST(${text} AS VARCHAR) AS text`;
}

export interface SelectedValue {
  number: number | null;
  text: string | null;
}

/** A field that has held nothing but flags gives them back as such. */
export function toValue(index: IndexReader, field: Field, { number, text }: SelectedValue): Value {
  const kinds = typeof field === "string" ? 0 : (entryOf(index.manifest.catalog, field)?.kinds ?? 0);
  const isFlag = typeOf(field) === "boolean" || (kinds & ~ValueKind.null) === ValueKind.boolean;
  return number === null ? (text ?? undefined) : isFlag ? number === 1 : number;
}

export function valueInRow(row: Row | undefined, field: RowField | "finding"): Value {
  if (!row || (field !== "finding" && field !== "tool")) return row?.[field as RowField] ?? undefined;
  return (field === "tool" ? toolsOf(row) : rulesIn(row.found).map(({ name }) => name)).join(", ") || undefined;
}

export function toolsOf({ tool }: Row): string[] {
  return JSON.parse(tool ?? "[]");
}

function entryOf(catalog: AttributeEntry[], path: string[]): AttributeEntry | undefined {
  return catalog.find((entry) => entry.path.length === path.length && startsWith(path, entry.path));
}
