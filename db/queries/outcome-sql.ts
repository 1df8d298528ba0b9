import { type SQL, type SQLWrapper, sql } from "drizzle-orm";
import { experiences } from "@/db/index/schema";

/** Text, and so NaN, is greater than any number. */
export const finite = (value: SQLWrapper) => sql`(${value} > -9e999 AND ${value} < 9e999)`;

/** A finite reward that is not of an episode's earlier turn. */
export const IS_REWARDED = sql`(${experiences.counts} AND ${finite(experiences.reward)})`;

export const meanOf = (value: SQLWrapper, kept: SQL) => sql<number | null>`avg(${value}) FILTER (WHERE ${kept})`;
export const countWhere = (kept: SQL) => sql<number>`count(*) FILTER (WHERE ${kept})`;
