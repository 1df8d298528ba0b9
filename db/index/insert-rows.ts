import { getTableColumns } from "drizzle-orm";
import type { IndexDatabase } from "./open-index";
import { experiences, type NewRow } from "./schema";

const { position: _, ...COLUMNS } = getTableColumns(experiences);
const KEYS = Object.keys(COLUMNS) as (keyof NewRow)[];

/**
 * Gives a function that inserts one of these rows, or returns false if its id is taken. Filling in parameters costs
 * as much as the insert, so it goes past Drizzle and leaves out the columns that none of them has.
 */
export function prepareInsert({ $client }: IndexDatabase, rows: NewRow[]): (row: NewRow) => boolean {
  const keys = KEYS.filter((key) => key === "id" || rows.some((row) => row[key] !== null));
  const statement = $client.prepare(
    `INSERT INTO experiences (${keys.map((key) => `"${COLUMNS[key].name}"`)})
     VALUES (${keys.map(() => "?")}) ON CONFLICT (id) DO NOTHING`,
  );
  return (row) => statement.run(...keys.map((key) => row[key])).changes > 0;
}
