import { is, SQL, type SQLWrapper, sql } from "drizzle-orm";
import { getTableConfig, SQLiteSyncDialect, type SQLiteTable } from "drizzle-orm/sqlite-core";

/** CREATE statements for a Drizzle table. An index is rebuilt and never migrated, so no migration files are needed. */
export function createStatements(table: SQLiteTable): string[] {
  const { name, columns, indexes } = getTableConfig(table);
  const definitions = columns.map((column) => {
    const constraint = column.primary ? " PRIMARY KEY" : column.notNull ? " NOT NULL" : "";
    return `"${column.name}" ${column.getSQLType()}${constraint}`;
  });
  return [
    `CREATE TABLE IF NOT EXISTS "${name}" (${definitions.join(", ")})`,
    ...indexes.map(({ config }) => {
      const keys = config.columns.map((key) => (is(key, SQL) ? render(key) : `"${key.name}"`)).join(", ");
      const where = config.where ? ` WHERE ${render(config.where)}` : "";
      return `CREATE ${config.unique ? "UNIQUE " : ""}INDEX IF NOT EXISTS "${config.name}" ON "${name}" (${keys})${where}`;
    }),
  ];
}

export function render(expression: SQLWrapper): string {
  return new SQLiteSyncDialect().sqlToQuery(sql`${expression}`.inlineParams(), "indexes").sql;
}
