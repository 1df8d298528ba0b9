import { type SQL, sql } from "drizzle-orm";
import type { Columns } from "@/db/columns/columns";
import type { Mask } from "@/db/columns/mask";
import { partitionBy } from "@/db/columns/partition";
import { KeyRanking, type Ranking, sourceOrder } from "@/db/columns/ranking";
import { SortKeys } from "@/db/columns/sort-keys";
import { experiences } from "@/db/index/schema";
import type { Sort } from "@/lib/filter/filter";
import { findingNames } from "./finding-sql";
import { isInMask } from "./position-sql";
import type { Query } from "./query";

/** Ranks the rows of a mask. */
export type Order = (columns: Columns, mask: Mask) => Ranking;

export function orderOf(query: Query, sort: Sort | undefined): Order {
  if (!sort) return (_, mask) => sourceOrder(mask);
  const { field, descending } = sort;
  if (field === "id") return (columns, mask) => byId(columns, mask, descending);
  if (field === "finding")
    return (columns, mask) => new KeyRanking(mask, SortKeys.of(findingRanks(columns), descending));
  const column = query.column(field);
  if (typeof column !== "string") return (columns, mask) => bySql(columns, mask, column, descending);
  return (columns, mask) => new KeyRanking(mask, SortKeys.read(columns, column, descending));
}

/** A row's findings sort as their names do. */
function findingRanks(columns: Columns): Float64Array {
  const { bounds, parts, values } = partitionBy(columns, "found");
  const names = values.map((found) => findingNames(Number(found)));
  const sorted = names.toSorted();
  const ofParts = names.map((name) => (name === null ? Number.NaN : sorted.indexOf(name)));
  const ranks = new Float64Array(columns.rows);
  parts.forEach((part, nth) => {
    ranks.fill(ofParts[part] ?? 0, bounds[nth], bounds[nth + 1]);
  });
  return ranks;
}

/** SQLite has the ids in order already, and there are too many to hold at once. */
function byId({ database }: Columns, mask: Mask, descending: boolean): Ranking {
  const { id, position } = experiences;
  const total = mask.count();
  const kept = isInMask(mask);
  const walk = (backwards: boolean, skipped: number, count: number) =>
    database
      .values<[number]>(
        sql`SELECT ${position} FROM ${experiences} WHERE ${kept}
          ORDER BY ${id} ${backwards ? sql`DESC` : sql`ASC`} LIMIT ${count} OFFSET ${skipped}`,
      )
      .map(([found]) => found - 1);
  return {
    slice(skipped, limit) {
      const count = Math.min(limit, total - skipped);
      if (count <= 0) return [];
      const after = total - skipped - count;
      return after < skipped ? walk(!descending, after, count).reverse() : walk(descending, skipped, count);
    },
    countBefore(row) {
      const own = sql`(SELECT ${id} FROM ${experiences} WHERE ${position} = ${row + 1})`;
      const isBefore = descending ? sql`${id} > ${own}` : sql`${id} < ${own}`;
      return database.get<{ count: number }>(
        sql`SELECT count(*) AS count FROM ${experiences} WHERE ${isBefore} AND ${kept}`,
      ).count;
    },
  };
}

/** The order of `SortKeys`, for values that may be whole responses. SQLite can sort more than fits in memory. */
function bySql({ database }: Columns, mask: Mask, value: SQL, descending: boolean): Ranking {
  const order = sql`ORDER BY coalesce(${value} = 'NaN', 1), ${value} ${descending ? sql`DESC` : sql`ASC`}, position`;
  const rows = sql`FROM ${experiences} WHERE ${isInMask(mask)}`;
  return {
    slice: (skipped, limit) =>
      database
        .values<[number]>(
          sql`SELECT position - 1 ${rows} ${order} LIMIT ${Math.min(limit, mask.length)} OFFSET ${skipped}`,
        )
        .flat(),
    countBefore: (row) =>
      database.get<{ place: number }>(
        sql`SELECT place FROM (SELECT position, row_number() OVER (${order}) AS place ${rows}) WHERE position = ${row + 1}`,
      ).place - 1,
  };
}
