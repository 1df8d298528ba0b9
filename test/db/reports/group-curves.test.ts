import { expect, test } from "vitest";
import { sql } from "@/db/index/sql";
import { valueOfGroup } from "@/db/reports/parts/group-curves";
import { openEngine } from "@/test/support/instance";

async function passAtK(size: number, passes: number | null, k: number) {
  const group = sql`(SELECT CAST(${size} AS BIGINT) AS size, CAST(${passes} AS BIGINT) AS passed)`;
  const [{ value }] = await openEngine().run(sql`SELECT ${valueOfGroup("pass_at_k", k)} AS value FROM ${group}`);
  return value;
}

test.for([
  [8, 2, 4, 0.785714],
  [8, 2, 1, 0.25],
  [8, 0, 8, 0],
  [8, 5, 4, 1],
  [2000, 1, 1000, 0.5],
])("of %i rollouts with %i passes, pass@%i is %d", async ([size, passes, k, expected]) => {
  expect(await passAtK(size, passes, k)).toBeCloseTo(expected, 6);
});

test.for([
  [4, 2, 5],
  [4, 2, 10 ** 12],
  [4, null, 2],
])("a group of %i with %s passes has no pass@%i", async ([size, passes, k]) => {
  expect(await passAtK(size, passes, k)).toBeNull();
});
