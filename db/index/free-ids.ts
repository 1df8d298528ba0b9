import type { Draft } from "./draft";
import { isNear } from "./index-reader";
import { isAmong, sql } from "./sql";

/** Gives each added row whose id is taken the first free one of `ID~2`, `ID~3` and so on. */
export async function giveFreeIds({ index, added }: Draft): Promise<void> {
  const ids = added.map(({ id }) => id);
  // A source may itself have ids that end so, as an export does.
  const stem = sql`CASE WHEN contains(id, '~') THEN regexp_replace(id, '~[0-9]+$', '') END`;
  const isRival = sql`${isNear("id", ids)} AND (${isAmong(sql`id`, ids)} OR ${isAmong(stem, ids)})`;
  const rivals =
    index.total > 0 ? await index.query<{ id: string }>(sql`SELECT id FROM ${index.rows} WHERE ${isRival}`) : [];
  const taken = new Set(rivals.map(({ id }) => id));
  const occurrences = new Map<string, number>();
  for (const row of added) {
    const { id } = row;
    while (taken.has(row.id)) {
      occurrences.set(id, (occurrences.get(id) ?? 1) + 1);
      [row.stored_id, row.id] = [id, `${id}~${occurrences.get(id)}`];
    }
    taken.add(row.id);
  }
}
