import { sql } from "drizzle-orm";
import { expect, test, vi } from "vitest";

async function pathWith(change: (stored) => object): Promise<string> {
  vi.resetModules();
  vi.doMock("@/db/columns/stored-columns", async (original) => {
    const stored = await original();
    return { ...stored, ...change(stored) };
  });
  return (await import("@/db/index/open-index")).indexPath("cache", "run");
}

test("an index is not reused once its blocks would hold other columns", async () => {
  const paths = [
    await pathWith(() => ({})),
    await pathWith(({ ROW_COLUMNS }) => ({ ROW_COLUMNS: { ...ROW_COLUMNS, added: ROW_COLUMNS.id } })),
    await pathWith(({ ROW_COLUMNS }) => ({ ROW_COLUMNS: { ...ROW_COLUMNS, kl: sql`-${ROW_COLUMNS.kl}` } })),
    await pathWith(() => ({ MAX_ATTRIBUTE_COLUMNS: 1 })),
  ];
  expect(new Set(paths).size).toBe(4);
  expect(await pathWith(() => ({}))).toBe(paths[0]);
});
