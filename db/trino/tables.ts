import { hash } from "node:crypto";
import { realpathSync } from "node:fs";
import { basename, dirname, join } from "node:path";
import { attributeColumns } from "@/db/index/attributes";
import { type ColumnType, SEGMENT_COLUMNS } from "@/db/index/columns";
import type { IndexReader, RemoteTables } from "@/db/index/index-reader";
import type { Manifest, Segment } from "@/db/index/manifest";
import { identifier, type Sql, sql, trusted } from "@/db/index/sql";
import { TEXT_COLUMNS } from "@/db/index/texts";
import { formatCount } from "@/lib/model/wording";
import { oneAtATime } from "@/lib/sources/one-at-a-time";
import { cannotSee, EngineFailure } from "./failures";
import type { Trino } from "./trino";

/** A statement about more segments than this is left to read the whole table. */
const MOST_NAMED_SEGMENTS = 200;

const inTurn = oneAtATime();

type Kind = "rows" | "texts";

/** A published index as two external tables, which hold no data of their own. */
export class TrinoTables implements RemoteTables {
  readonly rowColumns: string[];
  private readonly columns: Record<Kind, Record<string, ColumnType>>;
  /** Starts the name of each. */
  private readonly prefix: string;
  /** The index's folder, as Trino spells it in the paths of its files. */
  private spelt = "";

  private constructor(
    readonly trino: Trino,
    private readonly manifest: Manifest,
    private readonly location: string,
  ) {
    const attributes = attributeColumns(manifest.catalog).map(({ name, type }) => [JSON.parse(name.text), type]);
    this.columns = { rows: { ...SEGMENT_COLUMNS, ...Object.fromEntries(attributes) }, texts: TEXT_COLUMNS };
    this.rowColumns = Object.keys(this.columns.rows);
    this.prefix = `rollscope_${hash("sha1", location).slice(0, 16)}_`;
  }

  /** Makes them if nobody has, and checks that Trino reads as many rows as there are. */
  static async create(trino: Trino, { folder, manifest, total }: IndexReader): Promise<TrinoTables> {
    const { catalog, schema, indexDir } = trino.address;
    const path = indexDir ? join(indexDir, basename(dirname(folder)), basename(folder)) : realpathSync(folder);
    const tables = new TrinoTables(trino, manifest, `file://${path}`);
    // Even with IF NOT EXISTS it would take the right to create one.
    const schemas = await trino.run<{ Schema: string }>(sql`SHOW SCHEMAS FROM ${identifier(catalog)}`);
    if (!schemas.some(({ Schema }) => Schema === schema.toLowerCase()))
      await create(trino, sql`CREATE SCHEMA IF NOT EXISTS ${identifier(schema)}`);
    if (total === 0) return tables;
    await Promise.all([tables.declare("rows"), tables.declare("texts")]);
    const [[found], texts] = await Promise.all([
      trino.run<{ rows: number; path: string }>(
        sql`SELECT count(*) AS rows, min("$path") AS path FROM ${tables.nameOf("rows")}`,
      ),
      trino.run(sql`SELECT text_key FROM ${tables.nameOf("texts")} LIMIT 1`),
    ]);
    if (found?.rows !== total || texts.length === 0)
      throw cannotSee(
        trino.address,
        `it finds ${formatCount(found?.rows ?? 0)} of the ${formatCount(total)} experiences in ${path}`,
      );
    tables.spelt = found.path.slice(0, found.path.lastIndexOf("rows/"));
    return tables;
  }

  of(segments: Segment[]): Sql {
    const kind = segments[0]?.file.startsWith("texts/") ? "texts" : "rows";
    if (segments.length === this.manifest[kind].length || segments.length > MOST_NAMED_SEGMENTS)
      return this.nameOf(kind);
    return sql`(SELECT * FROM ${this.nameOf(kind)} WHERE "$path" IN (${segments.map(({ file }) => this.spelt + file)}))`;
  }

  /** Whether a statement reads them. One that does not is about a small table that this machine has. */
  areReadBy({ text }: Sql): boolean {
    return text.includes(this.prefix);
  }

  private nameOf(kind: Kind): Sql {
    return identifier(this.prefix + kind);
  }

  private async declare(kind: Kind): Promise<void> {
    const columns = Object.entries(this.columns[kind]).map(([name, type]) => sql`${identifier(name)} ${trusted(type)}`);
    await create(
      this.trino,
      sql`CREATE TABLE IF NOT EXISTS ${this.nameOf(kind)} (${columns})
        WITH (format = 'PARQUET', external_location = ${`${this.location}/${kind}`})`,
    );
  }
}

/** Trino's IF NOT EXISTS fails if someone else creates the same at that moment. */
async function create(trino: Trino, statement: Sql): Promise<void> {
  await inTurn(() => trino.run(statement)).catch((error) => {
    if (!(error instanceof EngineFailure && error.errorName?.endsWith("ALREADY_EXISTS"))) throw error;
  });
}
