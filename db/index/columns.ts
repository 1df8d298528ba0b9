import { BUILT_IN_FIELDS, type BuiltInField, type FieldDeclaration } from "@/lib/filter/fields";
import type { Convention } from "@/lib/model/experience";
import { identifier, type Sql, sql } from "./sql";

/** What the index keeps of an experience besides its fields. */
const OWN_COLUMNS = {
  /** Source order, from 1 with no gaps. It never appears in a link. */
  position: "INTEGER",
  locator: "VARCHAR",
  /** Which of its record's experiences it is. */
  part: "INTEGER",
  revision: "VARCHAR",
  /** Leads to its texts. A key is never used again, so texts stay where they are when rows move. */
  text_key: "BIGINT",
  text_digest: "BIGINT",
  /** Which of the `RECORD_FIELDS` it has, as bits. */
  has_texts: "INTEGER",
  /** As its record has them, where `id` and `group` are others. */
  stored_id: "VARCHAR",
  stored_group: "VARCHAR",
  group_key: "VARCHAR",
  /** The position of its group's first row, which tells groups apart more quickly than their names. */
  group_start: "INTEGER",
  /** Its record names no tree, and it got one through a parent or a child. */
  tree_is_derived: "BOOLEAN",
  is_preference: "BOOLEAN",
  has_tokens: "BOOLEAN",
  /** False for the earlier turns of a step-wise episode, whose reward counts once. */
  counts: "BOOLEAN",
  stored_advantage: "DOUBLE",
  convention: "VARCHAR",
  prompt_hash: "VARCHAR",
  logprob_sum: "DOUBLE",
  ref_logprob_sum: "DOUBLE",
  threshold: "DOUBLE",
  /** As JSON, for each step of a speculative answer: [1 if its draft was kept, its finite score or null]. */
  draft_steps: "VARCHAR",
  /** The grader found no prediction in it. */
  unanswered: "BOOLEAN",
  /** Kept only if it is a number, or a ground truth says whether it is right. */
  final_answer: "VARCHAR",
  correctness: "VARCHAR",
  /** The rules that fired, and what kept others from being checked, as bits. */
  found: "BIGINT",
  obstacles: "BIGINT",
  /** What is a fault or not depending on the rest of the run, as bits. */
  marks: "INTEGER",
  /** It would be its group's faulty best if it turned out to have hit a length cap. */
  best_if_cut: "BOOLEAN",
  /** What the rules that compare rows go by. */
  content_hash: "BIGINT",
  constant_advantage: "DOUBLE",
  model_version: "DOUBLE",
  trained_version: "DOUBLE",
  /** An evaluation has the step of a training batch, but is a batch of its own. Empty for that one. */
  split: "VARCHAR",
  /** Whether the turn before it is no prefix of its prompt. Null until there is one to compare. */
  breaks_prefix: "BOOLEAN",
} as const;

const TYPE_OF_FIELD = { number: "DOUBLE", text: "VARCHAR", boolean: "BOOLEAN", any: "VARCHAR" } as const;

/** Texts that are often numbers, or are made of them. Each has a column `NAME_order` with its natural key. */
export const NAMES = ["id", "group", "problem", "episode", "tree", "parent"] as const;
export type Name = (typeof NAMES)[number];

interface ValueOfType {
  INTEGER: number;
  BIGINT: number;
  DOUBLE: number;
  VARCHAR: string;
  BOOLEAN: boolean;
}

export type ColumnType = keyof ValueOfType;
type Declared = typeof BUILT_IN_FIELDS;
/** The fields that have a column in a row. */
export type RowField = {
  [Field in BuiltInField]: Declared[Field] extends { of: unknown } ? Field : never;
}[BuiltInField];
type Types = { [Field in RowField]: (typeof TYPE_OF_FIELD)[Declared[Field]["type"]] } & typeof OWN_COLUMNS;
type NeverNull = "id" | "position" | "locator" | "part" | "revision" | "found" | "obstacles" | "marks" | "split";

/** One experience in the index. */
export type Row = {
  -readonly [Column in keyof Types]: ValueOfType[Types[Column]] | (Column extends NeverNull ? never : null);
} & { convention: Convention | null };

/** With its attributes as JSON, which only the index's writer needs. */
export type WholeRow = Row & { attributes: string };
/** Enough to load an experience, and to tell that the source still has it. */
export type RowAddress = Pick<
  Row,
  "position" | "id" | "locator" | "part" | "group" | "problem" | "tree" | "content_hash"
>;

export const ROW_FIELDS = Object.entries<FieldDeclaration>(BUILT_IN_FIELDS).flatMap(([name, { type, of }]) =>
  of ? { name: name as RowField, type: TYPE_OF_FIELD[type], of } : [],
);

export const ROW_COLUMNS: Record<string, ColumnType> = {
  ...Object.fromEntries(ROW_FIELDS.map(({ name, type }) => [name, type])),
  ...OWN_COLUMNS,
};

/** All that a segment of rows has, but for the columns of single attributes. */
export const SEGMENT_COLUMNS: Record<string, ColumnType> = {
  ...ROW_COLUMNS,
  ...Object.fromEntries(NAMES.map((name) => [`${name}_order`, "VARCHAR" as const])),
  attributes: "VARCHAR",
};

/** What a statement selects to get a `Row` or a `RowAddress`. */
export const ROW: Sql = sql`${Object.keys(ROW_COLUMNS).map(identifier)}`;
export const ADDRESS: Sql = sql`position, id, locator, part, "group", problem, tree, content_hash`;

/** A finite reward that is not of an episode's earlier turn. */
export const IS_REWARDED = sql`(counts AND isfinite(reward))`;

const BLANK_ROW: WholeRow = JSON.parse(
  JSON.stringify(Object.fromEntries([...Object.keys(ROW_COLUMNS), "attributes"].map((name) => [name, null]))),
);

/** Copies of one parsed object share its shape, which keeps them small and quick. */
export function blankRow(): WholeRow {
  return { ...BLANK_ROW };
}

/** Rows as they go to another thread, which is several times quicker than as objects. */
export type RowsByColumn = [column: string, values: unknown[]][];

export function toColumns(rows: WholeRow[]): RowsByColumn {
  const columns = (Object.keys(BLANK_ROW) as (keyof WholeRow)[]).map((name) => [name, rows.map((row) => row[name])]);
  return (columns as RowsByColumn).filter(([, values]) => values.some((value) => value !== null));
}

export function toRows(columns: RowsByColumn): WholeRow[] {
  const rows = Array.from(columns[0]?.[1] ?? [], blankRow);
  for (const [name, values] of columns) {
    for (let nth = 0; nth < rows.length; nth++) (rows[nth] as unknown as Record<string, unknown>)[name] = values[nth];
  }
  return rows;
}

export function isRowField(field: unknown): field is RowField {
  return ROW_FIELDS.some(({ name }) => name === field);
}
