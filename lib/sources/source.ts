import type { JsonObject } from "@/lib/model/json";
import type { DialectName, ServerAddress } from "./server/address";

export type FieldValue = null | number | bigint | string | Uint8Array;

/** What can be known of a record without reading all of it. */
export interface RecordVersion {
  /** Where the record is in its source, such as a primary key. */
  locator: string;
  /** Differs once the producer has rewritten the record. */
  revision: string;
}

/** In a revision, it parts what is quick to compare from a hash of the record's whole content. */
export const CONTENT_MARK = " #";

/** Where a record stands in a file. */
export interface RecordPlace {
  file: string;
  /** Which record of the file it is, from 1. Blank lines do not count, so the layout makes no difference. */
  ordinal: number;
  line: number;
}

export interface SourceRecord extends RecordVersion {
  /** A row's columns, or the bytes of a file's record. `objectOfRecord` reads those of any container. */
  fields: Record<string, FieldValue>;
  /** A row of any table, or a record of a file that had to be parsed whole, with its long lists of numbers apart. */
  value?: JsonObject;
  arrays?: Record<string, ArrayLike<number>>;
  place?: RecordPlace;
  /** Why the container could not give the record, or all of it. */
  error?: string;
}

export interface SourceStamp {
  /** Differs once another file has taken the source's place. */
  identity: string;
  /** Differs after any write. */
  version: string;
}

export interface IndexedSoFar {
  /** Of the last record. */
  locator: string;
  rows: number;
}

/** One of a run's files, described in the same way on every machine and under any path. */
export interface PortableFile {
  /** Its path within the run's folder. */
  name: string;
  bytes: number;
  /** Differs after any write. */
  stamp: string;
}

/** Some of a run's files, by their places in its list. `to` is the first that is left out. */
export interface FileRange {
  from: number;
  to: number;
}

/** How a file holds its records. `table-json` is `{columns, data}`, as W&B saves a table. `chat-lines` is one episode, a message a line. */
export type Container = "json" | "csv" | "parquet" | "table-json" | "chat-lines";

/** Enough to open a source, as plain data. */
export interface SourceAddress {
  /** A file, a folder, or a server's URL without its password. */
  file: string;
  /** For a database server. It holds the password, so it is never shown or stored. */
  server?: ServerAddress;
  /** For a table in a database. */
  layout?: TableLayout;
  /** For a folder with a file for each step: what comes before the step in their names. */
  stepPrefix?: string;
  /** What comes after it. By default, any extension of JSON. */
  stepSuffix?: string;
  /** For a folder whose files were picked by what they hold: their full paths, in order. */
  files?: string[];
  /** Each of those files is one step. */
  filesAreSteps?: boolean;
  /** JSON by default. */
  container?: Container;
}

/** A container of raw records. Every call is short and holds nothing open, as a trainer may be writing. */
export interface Source {
  stamp(): Promise<SourceStamp>;
  /** How many rows the index will have, for its progress. */
  estimateCount(indexed?: IndexedSoFar): Promise<number>;
  /** The next few records after a locator, or from the start. None means the end, for now. */
  scan(after: string | null, within?: FileRange): Promise<SourceRecord[]>;
  /** Why the last scan stopped short of the end. */
  readonly remark?: string;
  /** Where records can be rewritten in place: as `scan`, without the cost of their bulk. */
  versions?(after: string | null): Promise<RecordVersion[]>;
  /** Where `versions` cannot see a change within the bulk: the same, with the content's hash after `CONTENT_MARK`. */
  thoroughVersions?(after: string | null): Promise<RecordVersion[]>;
  /** For integer locators: one up to which all is as it was at an earlier stamp's version, so `versions` can start there. */
  unchangedUpTo?(version: string): string | undefined;
  /** Where records cannot be rewritten: whether, at a glance, all that an earlier stamp's version had is as it was. */
  onlyGrewSince?(version: string): boolean;
  /** Whether the file that was the last at that version has been replaced, or has others after it. */
  movedOnSince?(version: string): boolean;
  /** Of what a glance cannot vouch for: the bytes of the last file, up to a record that has just been scanned. */
  checksumUpTo?(locator: string): Promise<string | null>;
  /** Reads all of those bytes again. */
  matchesChecksum?(locator: string, checksum: string): Promise<boolean>;
  /** Where records are in files: each file's `revision` as of the last stamp, in order. Its records have the same. */
  fileRevisions?(): string[];
  /** The same files, for those who share the work of indexing them. */
  portableFiles?(): PortableFile[];
  /** Names the file that holds a record. */
  fileOf?(locator: string): string;
  /** Replaces the address's `files`, from the next stamp on. */
  setFiles?(files: string[]): void;
  /** Has the next stamp list the files, however lately that was done. */
  listAgain?(): void;
  read(locators: string[]): Promise<(SourceRecord | undefined)[]>;
  /** The records that are probably `skipped` places past a locator, found without reading those between. */
  scanAhead(after: string | null, skipped: number, count: number): Promise<SourceRecord[]>;
  /** Up to `count` records, from as much of the source as is cheap to reach. */
  sample(count: number): Promise<SourceRecord[]>;
  /** Frees its unpacked copies of files. */
  close?(): void;
}

export interface TableDescription {
  name: string;
  columns: string[];
  /** Of each column, as the database names it. */
  types?: string[];
  primaryKey?: string[];
  engine?: "sqlite" | DialectName;
  /** Its rows have SQLite's `rowid` or PostgreSQL's `ctid`. */
  hasRowAddress?: boolean;
}

/** What it takes to turn a column's values into JSON, or to hash them. */
export type ColumnKind = "plain" | "json" | "array" | "boolean" | "decimal" | "float";

/** The order in which a table's rows are read: of an integer key, of any key, of where they are stored, or as they come. */
export interface RowWalk {
  by: "integer" | "key" | "ctid" | "offset";
  keys: string[];
}

/** How a format keeps its records in a database. */
export interface TableLayout {
  table: string;
  /** The integer primary key. */
  key: string;
  /** The column with the bulk of a record, which is never rewritten. Its table may be another, joined on the key. */
  payload?: { table: string; column: string };
  /** Columns that the producer may update after inserting a row. */
  mutable: string[];
  /** For a table of no known producer, whose rows become objects. `kinds` goes with `mutable`, which has every column. */
  wholeRows?: { walk: RowWalk; kinds: ColumnKind[] };
}
