import { and, eq, type SQL, sql } from "drizzle-orm";
import { customType, integer, sqliteTable } from "drizzle-orm/sqlite-core";
import type { IndexDatabase } from "@/db/index/open-index";
import { experiences } from "@/db/index/schema";
import type { Value } from "@/lib/filter/values";

const anyValue = customType<{ data: number | string }>({ dataType: () => "" });

const found = sqliteTable("scan_results", {
  scan: integer("scan").notNull(),
  position: integer("position").notNull(),
  value: anyValue("value").notNull(),
});

export interface ScanResult {
  /** NULL where nothing was found. */
  value: SQL;
  /** SQLite can go from this to the hits, where `value` makes it visit every row. */
  isHit: SQL;
}

/** What scans have found, in a temporary table that the index's queries can join. */
export class ScanResults {
  constructor(private readonly database: IndexDatabase) {
    // Without its type, SQLite cannot look up a row's position in the key, and walks all the results for each row.
    database.run(
      sql`CREATE TEMP TABLE ${found} (scan INTEGER, position INTEGER, value, PRIMARY KEY (scan, position)) WITHOUT ROWID`,
    );
  }

  add(scan: number, positions: number[], values: Value[]): void {
    if (values.every((value) => value === undefined)) return;
    // Through Drizzle, filling in the parameters costs several times the insert.
    const { $client } = this.database;
    const insert = $client.prepare("INSERT INTO scan_results VALUES (?, ?, ?)");
    $client.transaction(() => {
      values.forEach((value, nth) => {
        if (value === undefined) return;
        const stored = typeof value === "string" || Number.isNaN(value) ? String(value) : Number(value);
        insert.run(scan, positions[nth], stored);
      });
    })();
  }

  drop(scan: number): void {
    this.database.delete(found).where(eq(found.scan, scan)).run();
  }

  /** A scan's result for the row of the enclosing query. */
  of(scan: number): ScanResult {
    const mine = eq(found.scan, scan);
    return {
      value: sql`(SELECT value FROM ${found} WHERE ${and(mine, eq(found.position, experiences.position))})`,
      isHit: sql`(${experiences.position} IN (SELECT position FROM ${found} WHERE ${mine}))`,
    };
  }
}
