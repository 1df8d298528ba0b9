import { and, eq, gte } from "drizzle-orm";
import type { IndexDatabase } from "@/db/index/open-index";
import { buildBlock } from "./build-block";
import { BLOCK_ROWS, columnBlocks } from "./schema";

export function countPositions(database: IndexDatabase): number {
  return Number(database.$client.prepare("SELECT max(position) FROM experiences").pluck().get());
}

/** The blocks that are stored, from `first` on. Every row has an id, so every block has that column. */
export function sealedBlocks(database: IndexDatabase, first = 0): Set<number> {
  const { block, name } = columnBlocks;
  const sealed = database
    .select({ block })
    .from(columnBlocks)
    .where(and(gte(block, first), eq(name, "id")));
  return new Set(sealed.all().map((row) => row.block));
}

/** Stores the full blocks that are missing, from `first` on. */
export function sealBlocks(database: IndexDatabase, first = 0): void {
  const [sealed, full] = [sealedBlocks(database, first), countFullBlocks(database)];
  // Through Drizzle, filling in the parameters costs more than the insert.
  const insert = database.$client.prepare<typeof columnBlocks.$inferSelect>(
    "INSERT INTO column_blocks VALUES (@block, @name, @stretches, @lengths, @numbers, @textLengths, @texts)",
  );
  for (let block = first; block < full; block++) {
    if (sealed.has(block)) continue;
    for (const [name, packed] of buildBlock(database, block)) insert.run({ block, name, ...packed });
  }
}

/**
 * Runs statements that may add rows or delete the last ones, but not both, and then seals or drops blocks to match.
 * Blocks that they change are left for `sealBlocks`, as the next statements may well change them again.
 */
export function keepingBlocks<T>(database: IndexDatabase, statements: () => T): T {
  const before = countFullBlocks(database);
  const result = statements();
  const after = countFullBlocks(database);
  if (after > before) sealBlocks(database, before);
  if (after < before) database.delete(columnBlocks).where(gte(columnBlocks.block, after)).run();
  return result;
}

function countFullBlocks(database: IndexDatabase): number {
  return Math.floor(countPositions(database) / BLOCK_ROWS);
}
