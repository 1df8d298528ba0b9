import { and, between, type SQL, sql } from "drizzle-orm";
import { experiences } from "@/db/index/schema";
import type { Block } from "./block";
import type { Columns } from "./columns";
import { Mask } from "./mask";
import type { SqlValue } from "./packing";
import { BLOCK_ROWS } from "./schema";
import type { Column } from "./stored-columns";

const ROWS_A_QUERY = 65_536;

/** The rows whose value passes a test. */
export function rowsWhere(columns: Columns, column: Column, test: (value: SqlValue) => boolean): Mask {
  return rowsJudged(columns, column, (block, verdicts) => judgeValues(block, test, verdicts));
}

function judgeValues(block: Block, test: (value: SqlValue) => boolean, verdicts: Uint8Array): void {
  const { numbers, stretches } = block;
  // Most numbers in most columns are flags, and these need no call.
  const ofZero = test(0) ? 1 : 0;
  const ofOne = test(1) ? 1 : 0;
  for (let nth = 0; nth < stretches; nth++) {
    const number = numbers[nth] ?? 0;
    const flag = number & 1;
    if (flag === number) verdicts[nth] = ofZero + (ofOne - ofZero) * flag;
    else verdicts[nth] = test(block.value(nth)) ? 1 : 0;
  }
}

/** The rows with a number from `least` to `most`. */
export function rowsBetween(columns: Columns, column: Column, least: number, most: number): Mask {
  return rowsJudged(columns, column, (block, verdicts) => judgeRange(block, least, most, verdicts));
}

function judgeRange({ numbers, stretches }: Block, least: number, most: number, verdicts: Uint8Array): void {
  for (let nth = 0; nth < stretches; nth++) {
    const number = numbers[nth] ?? 0;
    verdicts[nth] = number >= least && number <= most ? 1 : 0;
  }
}

/** `judge` writes 1 or 0 for each stretch. */
function rowsJudged(columns: Columns, column: Column, judge: (block: Block, verdicts: Uint8Array) => void): Mask {
  const mask = new Mask(columns.rows);
  const verdicts = new Uint8Array(BLOCK_ROWS);
  for (const block of columns.blocks(column)) {
    judge(block, verdicts);
    if (block.stretches === BLOCK_ROWS) addRows(block, new Int32Array(verdicts.buffer), mask);
    else addStretches(block, verdicts, mask);
  }
  return mask;
}

function addRows({ start }: Block, fours: Int32Array, { words }: Mask): void {
  for (let at = 0; at < fours.length; at += 8) {
    let bits = 0;
    // The product gathers the low bits of four bytes in its top four.
    for (let nth = 0; nth < 8; nth++) bits |= (Math.imul(fours[at + nth] ?? 0, 0x10204080) >>> 28) << (4 * nth);
    words[(start >> 5) + (at >> 3)] = bits;
  }
}

function addStretches({ start, stretches, lengths }: Block, verdicts: Uint8Array, mask: Mask): void {
  for (let nth = 0, row = start; nth < stretches; nth++) {
    const end = row + (lengths[nth] ?? 0);
    if (verdicts[nth]) mask.addRange(row, end);
    row = end;
  }
}

/** Those of the first `limit` rows that meet a condition which only SQL can decide. */
export function rowsMeeting({ database, rows }: Columns, condition: SQL, limit = rows): Mask {
  const { position } = experiences;
  const mask = new Mask(rows);
  for (let start = 0; start < limit; start += ROWS_A_QUERY) {
    const kept = and(between(position, start + 1, Math.min(start + ROWS_A_QUERY, limit)), sql`(${condition})`);
    // One text comes out of SQLite several times faster than a row for each.
    const { found } = database.get<{ found: string }>(
      sql`SELECT json_group_array(${position}) AS found FROM ${experiences} WHERE ${kept}`,
    );
    const positions: number[] = JSON.parse(found);
    for (const each of positions) mask.add(each - 1);
  }
  return mask;
}
