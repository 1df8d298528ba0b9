import fc from "fast-check";
import { expect, test } from "vitest";
import { Mask } from "@/db/columns/mask";

const LENGTH = 130;
const ALL = [...Array(LENGTH).keys()];
const place = fc.oneof(fc.nat(LENGTH), fc.constantFrom(0, 31, 32, 33, 64, 128, LENGTH));
const range = fc.tuple(place, place).map((ends) => ends.sort((a, b) => a - b));

function build(ranges: number[][]) {
  const mask = new Mask(LENGTH);
  for (const [from, to] of ranges) mask.addRange(from, to);
  return { mask, rows: ALL.filter((row) => ranges.some(([from, to]) => row >= from && row < to)) };
}

test("a mask holds the same rows as a plain list, wherever its words end", () => {
  const built = fc.array(range, { maxLength: 4 }).map(build);
  const property = fc.property(built, built, range, ({ mask, rows }, other, [from, to]) => {
    const within = rows.filter((row) => row >= from && row < to);
    expect(ALL.filter((row) => mask.has(row))).toEqual(rows);
    expect([mask.count(from, to), mask.first(from, to)]).toEqual([within.length, within[0] ?? -1]);
    expect([...mask.rows(from, to)]).toEqual(rows.slice(from, from + to));
    expect([...mask.and(other.mask).rows()]).toEqual(rows.filter((row) => other.rows.includes(row)));
    expect([...mask.without(other.mask).rows()]).toEqual(rows.filter((row) => !other.rows.includes(row)));
    expect([...mask.or(other.mask).rows()]).toEqual(
      ALL.filter((row) => rows.includes(row) || other.rows.includes(row)),
    );
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
