import { and, isNotNull, type SQL, sql } from "drizzle-orm";
import { experiences } from "@/db/index/schema";
import { IS_REWARDED } from "./outcome-sql";
import type { Selection } from "./selection";

const { problem, promptHash, step, position } = experiences;

/** The rollouts of one problem and prompt that passed with the same final number. */
export interface PassingNumber {
  problem: string;
  prompt: string | null;
  text: string;
  passed: number;
  firstStep: number | null;
  lastStep: number | null;
  /** The position of the first. */
  example: number;
}

/** `mixed` is of the prompts that passed with more than one. `finalNumber` is NULL on a row that has none. */
export function tallyPassingNumbers({ database, where, pass }: Selection, finalNumber: SQL) {
  const passing = sql`${experiences} NOT INDEXED WHERE ${and(where, IS_REWARDED, pass, isNotNull(problem))}`;
  const totals = database.get<{ passed: number; compared: number }>(
    sql`SELECT total(passed) AS passed, total(numbers) FILTER (WHERE numbers > 1) AS compared FROM (
      SELECT count(*) AS passed, count(${finalNumber}) AS numbers FROM ${passing} GROUP BY ${problem}, ${promptHash}
    )`,
  );
  const mixed = database.all<PassingNumber>(
    sql`SELECT * FROM (
      SELECT ${problem} AS problem, ${promptHash} AS prompt, ${finalNumber} AS text, count(*) AS passed,
        min(${step}) AS firstStep, max(${step}) AS lastStep, min(${position}) AS example,
        count(*) OVER (PARTITION BY ${problem}, ${promptHash}) AS numbers
      FROM ${passing} AND ${isNotNull(finalNumber)} GROUP BY 1, 2, 3
    ) WHERE numbers > 1 ORDER BY example`,
  );
  return { ...totals, mixed };
}
