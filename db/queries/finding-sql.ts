import { type SQL, sql } from "drizzle-orm";
import { experiences } from "@/db/index/schema";
import { describeUnknownRule, RULES, ruleBits, rulesIn } from "@/lib/checks/registry";
import type { Rule } from "@/lib/checks/rule";
import { evaluate } from "@/lib/filter/evaluate";
import { type Condition, conditionsOf, type Filter, FilterError } from "@/lib/filter/filter";

export function hasFinding(rules: Rule[]): SQL {
  return sql`(${experiences.found} & ${sql.raw(String(ruleBits(rules)))} != 0)`;
}

/** A row's findings as one value, to show and sort by. */
export function findingNames(found: number): string | null {
  return (
    rulesIn(found)
      .map(({ name }) => name)
      .join(", ") || null
  );
}

/** The rules whose name meets a condition. `!=` is the exception, and has those that do not. */
function rulesMeeting(condition: Condition): Rule[] {
  const wanted = !(condition.op === "compare" && condition.comparator === "!=");
  return RULES.filter(({ name }) => evaluate(condition, () => name) === wanted);
}

/** A row can have several findings. It meets a condition if any does, and `!=` if it has some and none is that one. */
export function findingCondition(condition: Condition): SQL {
  if (condition.op === "is") return condition.state === "null" ? sql`(${experiences.found} = 0)` : sql`0`;
  const some = hasFinding(rulesMeeting(condition));
  return condition.op === "compare" && condition.comparator === "!="
    ? sql`(${experiences.found} != 0 AND NOT ${some})`
    : some;
}

/** The same as `findingCondition`, of a row's findings as bits. */
export function findingTest(condition: Condition): (found: number) => boolean {
  if (condition.op === "is") return (found) => condition.state === "null" && found === 0;
  const bits = ruleBits(rulesMeeting(condition));
  return condition.op === "compare" && condition.comparator === "!="
    ? (found) => found !== 0 && (found & bits) === 0
    : (found) => (found & bits) !== 0;
}

/** A mistyped rule would match nothing, and so look as if it had passed. */
export function withKnownRules(filter: Filter | undefined, typed: string): Filter | undefined {
  const names = (filter ? conditionsOf(filter) : []).flatMap(({ condition }) => {
    if (condition.field !== "finding") return [];
    return condition.op === "in"
      ? condition.values
      : condition.op === "compare" && /^!?=$/.test(condition.comparator)
        ? condition.value
        : [];
  });
  const unknown = names.map(String).find((name) => !RULES.some((rule) => rule.name === name));
  if (unknown === undefined) return filter;
  // With its quotes, as it may be part of a sound name before it.
  const quoted = Math.max(typed.indexOf(`"${unknown}"`), typed.indexOf(`'${unknown}'`));
  throw new FilterError(describeUnknownRule(unknown), quoted < 0 ? Math.max(typed.indexOf(unknown), 0) : quoted + 1);
}
