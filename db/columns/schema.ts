import { customType, index, integer, sqliteTable, text, uniqueIndex } from "drizzle-orm/sqlite-core";
import { createStatements } from "@/db/index/ddl";

export const BLOCK_ROWS = 4096;

/** A typed array, or the one number that it would repeat. */
const series = customType<{ data: number | Buffer }>({ dataType: () => "blob" });

/**
 * The summary rows again, by column, for questions about a whole run. A block is there whole or not at all, and
 * leaves out a column in which it has no value. Neighbouring rows that have the same value make one stretch.
 */
export const columnBlocks = sqliteTable(
  "column_blocks",
  {
    /** From 0. */
    block: integer("block").notNull(),
    name: text("name").notNull(),
    stretches: integer("stretches").notNull(),
    /** Each stretch's rows. */
    lengths: series("lengths").notNull(),
    /** Each stretch's number, or NaN. */
    numbers: series("numbers"),
    /** One more than the length of each stretch's text, or 0. */
    textLengths: series("text_lengths"),
    /** One after another. */
    texts: text("texts"),
  },
  (table) => [uniqueIndex("by_column").on(table.name, table.block), index("by_block").on(table.block)],
);

export type PackedColumn = Omit<typeof columnBlocks.$inferSelect, "block" | "name">;

/** When a row changes its group or problem, the later rows of the old and the new one may get another first row. */
const onMoving = (column: string) => `CREATE TRIGGER IF NOT EXISTS ${column}_changed
  AFTER UPDATE OF "${column}" ON experiences WHEN old."${column}" IS NOT new."${column}" BEGIN
    DELETE FROM column_blocks WHERE block IN (SELECT (position - 1) / ${BLOCK_ROWS} FROM experiences
      WHERE "${column}" IN (old."${column}", new."${column}") AND position > old.position);
  END`;

/** Deleted rows have no trigger, as with one SQLite would empty the table row by row. `keepingBlocks` sees to them. */
export const COLUMN_STATEMENTS = [
  ...createStatements(columnBlocks),
  `CREATE TRIGGER IF NOT EXISTS row_changed AFTER UPDATE ON experiences BEGIN
    DELETE FROM column_blocks WHERE block = (old.position - 1) / ${BLOCK_ROWS};
  END`,
  onMoving("group"),
  onMoving("problem"),
];
