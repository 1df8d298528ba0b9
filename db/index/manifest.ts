import { closeSync, openSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import Database from "better-sqlite3";
import { isNull } from "drizzle-orm";
import { type BetterSQLite3Database, drizzle } from "drizzle-orm/better-sqlite3";
import { getTableConfig, integer, sqliteTable, text } from "drizzle-orm/sqlite-core";
import type { RunTally } from "@/lib/checks/run-facts";
import type { CatalogEntry } from "@/lib/filter/catalog";
import type { Feature } from "@/lib/model/status";
import { codeOf } from "@/lib/model/user-error";

/** A transaction takes a millisecond. One that lasts this long belongs to a process that has been suspended. */
const PATIENCE_MS = 60_000;

/** A Parquet file of the index. It never changes. */
export interface Segment {
  file: string;
  /** Its lowest and highest position or, of texts, key. */
  first: number;
  last: number;
  /** How much of a segment's room it takes, which is 1 when it is full. */
  fullness: number;
  bytes: number;
  checksum: string;
  /** Of rows. */
  features?: Feature[];
  /** How many of its rows have each field. */
  fields?: Record<string, number>;
  unreadable?: number;
  /** The greatest size of a reward that counts, whatever its sign. */
  largestReward?: number;
  /** The position at which the earliest of its groups starts, which may be in an earlier segment. Else its own first. */
  groupsFrom?: number;
  tally?: RunTally;
}

export interface AttributeEntry extends CatalogEntry {
  /** Ends the names of the columns that hold it, if it has any. */
  column?: string;
}

/** What the index was built from. */
export interface Provenance {
  identity?: string;
  /** The source's version when every row was last known to be current. */
  version?: string;
  /** Its version when rows were last added, which may have been interrupted. */
  lastReadVersion?: string;
  /** The instance that added those rows had more to add. */
  isPartial?: boolean;
  /** The first and last record indexed, with the hashes that tell a file that was overwritten in place. */
  firstLocator?: string;
  firstDigest?: string;
  lastLocator?: string;
  lastDigest?: string;
  /** Of the file that holds the last record, up to there. It tells a file whose middle was rewritten as it grew. */
  checksum?: string;
  /** The tokenizer that the texts and findings were made with. */
  tokenizer?: string;
  remark?: string;
  /** How many times rows were dropped to make room for one that came late. */
  cuts?: number;
}

/** One state of an index: the segments that make it up, in order. */
export interface Manifest {
  /** Rises with every commit. */
  version: number;
  /** New each time that the source is found to have been rewritten, by any instance. */
  generation: string | null;
  provenance: Provenance;
  /** Every attribute that the run has. */
  catalog: AttributeEntry[];
  rows: Segment[];
  texts: Segment[];
}

export const NO_INDEX: Manifest = { version: 0, generation: null, provenance: {}, catalog: [], rows: [], texts: [] };

/** One row. */
export const stateTable = sqliteTable("state", {
  version: integer("version").notNull(),
  generation: text("generation"),
  provenance: text("provenance", { mode: "json" }).$type<Provenance>().notNull(),
  catalog: text("catalog", { mode: "json" }).$type<AttributeEntry[]>().notNull(),
});

export const segmentTable = sqliteTable("segments", {
  file: text("file").primaryKey(),
  kind: text("kind", { enum: ["rows", "texts"] }).notNull(),
  segment: text("segment", { mode: "json" }).$type<Segment>().notNull(),
  /** The first version that no longer has it. It stays listed for as long as a reader has an earlier one. */
  removed: integer("removed"),
});

export function manifestFile(folder: string): string {
  return join(folder, "manifest.sqlite");
}

/** `known` itself, if that is still the state. */
export function readManifest(database: BetterSQLite3Database, known: Manifest): Manifest {
  const state = database.select().from(stateTable).get();
  if (!state) return NO_INDEX;
  if (state.version === known.version && state.generation === known.generation) return known;
  const listed = database.select().from(segmentTable).where(isNull(segmentTable.removed)).all();
  const ofKind = (wanted: "rows" | "texts") =>
    listed.flatMap(({ kind, segment }) => (kind === wanted ? segment : [])).sort((a, b) => a.first - b.first);
  return { ...state, rows: ofKind("rows"), texts: ofKind("texts") };
}

/**
 * One transaction, on a connection of its own, so that an idle run holds no file open. It waits its turn without
 * blocking the thread. Nothing is forced to the disk: a kill cannot harm it, and an index that a power cut has harmed is rebuilt.
 */
export async function inManifest<T>(
  folder: string,
  access: "read" | "write" | "create",
  work: (database: BetterSQLite3Database) => T,
): Promise<T> {
  if (access === "create") closeSync(openSync(manifestFile(folder), "a", 0o600));
  for (const deadline = performance.now() + PATIENCE_MS; ; await sleep(5)) {
    const client = new Database(manifestFile(folder), { fileMustExist: true, timeout: access === "read" ? 0 : 50 });
    try {
      client.pragma("synchronous = OFF");
      return client
        .transaction(() => {
          if (access === "create") createTables(client);
          return work(drizzle(client));
        })
        [access === "read" ? "deferred" : "exclusive"]();
    } catch (error) {
      if (!isBusy(error) || performance.now() > deadline) throw error;
    } finally {
      client.close();
    }
  }
}

export function isBusy(error: unknown): boolean {
  return [error, error instanceof Error && error.cause].some((each) => codeOf(each).startsWith("SQLITE_BUSY"));
}

/** An index is rebuilt and never migrated, so it needs no migration files. */
function createTables(client: Database.Database): void {
  for (const { name, columns } of [stateTable, segmentTable].map(getTableConfig)) {
    const definitions = columns.map((each) => `${each.name} ${each.getSQLType()}${each.primary ? " PRIMARY KEY" : ""}`);
    client.exec(`CREATE TABLE IF NOT EXISTS ${name} (${definitions})`);
  }
}
