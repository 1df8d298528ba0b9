import { type SQL, sql } from "drizzle-orm";
import type { Mask } from "@/db/columns/mask";
import { experiences } from "@/db/index/schema";

/** There may be more positions than a statement has parameters. */
export function isAmong(positions: number[]): SQL {
  return sql`${experiences.position} IN (SELECT value FROM json_each(${JSON.stringify(positions)}))`;
}

/** For a statement that goes through every row anyway. */
export function isInMask(mask: Mask): SQL {
  if (mask.count() === mask.length) return sql`1`;
  const bytes = Buffer.alloc(mask.length);
  for (let row = 0; row < mask.length; row++) bytes[row] = mask.has(row) ? 1 : 0;
  return sql`substr(${bytes}, ${experiences.position}, 1) = x'01'`;
}
