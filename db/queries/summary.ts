import { countsBy, meansBy, orNull, partsWith } from "@/db/columns/aggregates";
import type { Mask } from "@/db/columns/mask";
import { rowsBetween } from "@/db/columns/matching";
import { type Partition, partitionBy, partsByValue, undivided } from "@/db/columns/partition";
import { RULES } from "@/lib/checks/registry";
import type { Field } from "@/lib/filter/fields";
import { valueToJson } from "@/lib/filter/values";
import type { Outcomes, RunSummary } from "@/lib/replies/summary";
import { countRows, rowsFlagged } from "./findings";
import { familiesWith, type SelectedRows } from "./selected-rows";
import type { Selection } from "./selection";
import { speculationTotals } from "./speculation";

/** Gives the outcomes of each part's rows in the mask. */
function outcomesBy(rows: SelectedRows, partition: Partition, mask: Mask): (part: number) => Outcomes {
  const rewarded = mask.and(rows.rewarded);
  const [sizes, counts] = [countsBy(partition, mask), countsBy(partition, rewarded)];
  const passes = countsBy(partition, rewarded.and(rows.passing));
  const means = meansBy(rows.columns, "reward", partition, rewarded);
  return (part) => {
    const count = counts[part] ?? 0;
    return {
      experiences: sizes[part] ?? 0,
      reward: { mean: orNull(means[part]), count },
      pass_rate: count > 0 ? (passes[part] ?? 0) / count : null,
    };
  };
}

function outcomesIn(rows: SelectedRows, mask: Mask): Outcomes {
  return outcomesBy(rows, undivided(mask.length), mask)(0);
}

export function summariseSelection(selection: Selection): RunSummary {
  const { run } = selection.query;
  return selection.read((rows) => {
    const { kept, steps, keptGroups, problems } = rows;
    const { reward, pass_rate } = outcomesIn(rows, kept);
    return {
      ...{ format: run.spec.format, ...countRows(selection) },
      steps: partsWith(steps, kept)
        .rows()
        .filter((part) => steps.values[part] !== null).length,
      groups: keptGroups.count(),
      problems: familiesWith(problems, kept).count(),
      ...{ reward, pass_rate },
      by: selection.by && breakDown(selection, selection.by),
      speculation: run.has("speculation") ? speculationTotals(selection) : undefined,
    };
  });
}

export function breakDown(selection: Selection, field: Field): RunSummary["by"] {
  const { query } = selection;
  return selection.read((rows) => {
    if (field === "finding") return byFinding(rows);
    const partition = field === "step" ? rows.steps : partitionBy(rows.columns, query.column(field));
    const outcomesOf = outcomesBy(rows, partition, rows.kept);
    return partsByValue(partition.values)
      .map((part) => ({
        value: valueToJson(query.fromSql(field, partition.values[part] ?? null)),
        ...outcomesOf(part),
      }))
      .filter(({ experiences }) => experiences > 0);
  });
}

/** A row with several findings counts under each. */
function byFinding(rows: SelectedRows): RunSummary["by"] {
  return [...RULES, undefined].flatMap((rule) => {
    const ofKind = rule ? rowsFlagged(rows, rule) : rows.kept.and(rowsBetween(rows.columns, "found", 0, 0));
    return ofKind.count() > 0 ? { value: rule?.name ?? null, ...outcomesIn(rows, ofKind) } : [];
  });
}
