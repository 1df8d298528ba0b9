import { identifier, type Sql, sql, TRUE } from "@/db/index/sql";
import type { Selection } from "@/db/query/selection";
import { meanOfGroups } from "@/lib/analysis/interval";
import { printFilter } from "@/lib/filter/print";
import { groupBy, inPieces } from "@/lib/model/lists";
import type { Curve, CurveLine, Statistic } from "@/lib/replies/curves";
import { commonestSize, GROUP_CURVES, type GroupCurve, valueOfGroup } from "./parts/group-curves";
import { type Measure, measureOf } from "./parts/measures";
import { type Split, splitBy } from "./parts/split";
import { tallyGroups } from "./parts/tallies";

export interface CurveOptions {
  stat?: Statistic;
  /** A field, as typed. */
  split?: string;
  /** Of `pass_at_k`. By default, the commonest size of a group. */
  k?: number | null;
}

interface Point {
  step: number;
  value: number | null;
  low?: number | null;
  high?: number | null;
  groups: number;
}

/** A median holds all its values in memory. */
const CURVES_A_PASS = 8;

/** A curve by step. `name` is a key of the overview's `curves`, or else a numeric field, as typed. */
export function reportCurve(selection: Selection, name: string, options: CurveOptions = {}): Promise<Curve> {
  const { query, text } = selection;
  const { stat = "mean", split = "", k = null } = options;
  return query.remember(["curve", text.where, text.pass, name, stat, split, k], async () => {
    const [curve] = await measureCurves(selection, [name], { stat, k, split: await splitBy(selection, split) });
    if (!curve) throw new Error("a name gave no curve");
    return curve;
  });
}

/** Several curves at once, in the order of their names. */
export async function measureCurves(
  selection: Selection,
  names: string[],
  { stat = "mean", split, k = null }: Omit<CurveOptions, "split"> & { split?: Split },
): Promise<Curve[]> {
  const wanted = await Promise.all(
    names.map(async (name) => {
      const ofGroups = GROUP_CURVES.find((each) => each === name);
      const measure: Measure = ofGroups ? { value: sql``, shares: true } : await measureOf(selection, name);
      const statistic = measure.aggregate ? null : measure.shares ? "mean" : stat;
      return { ...measure, name, ofGroups, statistic, lines: [] as CurveLine[] };
    }),
  );
  const ofRows = wanted.filter(({ ofGroups }) => !ofGroups);
  const passes = [...groupBy(ofRows, ({ statistic }) => statistic === "mean")].flatMap(([areMeans, curves]) =>
    inPieces(curves, CURVES_A_PASS).map((some) => ({ some, measure: areMeans ? meanPoints : otherPoints })),
  );
  for (const part of split?.parts ?? [undefined]) {
    const kept = part ? selection.query.condition(part.filter) : TRUE;
    const add = ({ lines, shares }: (typeof wanted)[number], points: Point[] = []) => {
      const named = part && { part: { label: part.label, where: printFilter(part.filter) } };
      if (points.length > 0) lines.push({ ...named, ...toLine(points, shares) });
    };
    for (const { some, measure } of passes) {
      const points = await measure(selection, some, kept);
      for (const [nth, curve] of some.entries()) add(curve, points[nth]);
    }
    for (const curve of wanted) if (curve.ofGroups) add(curve, await groupPoints(selection, curve.ofGroups, kept, k));
  }
  return wanted.map(({ name, statistic, shares = false, lines }) => {
    return { name, statistic, shares, lines, parts_left_out: split?.leftOut ?? 0 };
  });
}

const column = (name: string, nth: number) => identifier(`${name}_${nth}`);

/** A row without a group is a `unit` of evidence by itself. */
function valuesOf({ rows }: Selection, measures: Measure[], kept: Sql): Sql {
  const values = measures.map(({ value }, nth) => sql`${value} AS ${column("value", nth)}`);
  return sql`(SELECT step, coalesce(group_start, -position) AS unit, ${values} FROM ${rows} WHERE step IS NOT NULL AND ${kept})`;
}

async function meanPoints(selection: Selection, measures: Measure[], kept: Sql): Promise<Point[][]> {
  const ofGroup = measures.map(
    (_, nth) =>
      sql`fsum(${column("value", nth)}) AS ${column("total", nth)}, count(${column("value", nth)}) AS ${column("size", nth)}`,
  );
  const ofStep = measures.map((_, nth) => sumsOverGroups(column("total", nth), column("size", nth)));
  const steps = await selection.query.all<{ step: number; curves: number[][] }>(
    sql`SELECT step, ARRAY[${ofStep}] AS curves
      FROM (SELECT step, ${ofGroup} FROM ${valuesOf(selection, measures, kept)} GROUP BY step, unit)
      GROUP BY step ORDER BY step`,
  );
  return measures.map((_, nth) =>
    steps.flatMap(({ step, curves }) => {
      const [groups = 0, sizes = 0, totals = 0, products = 0, squaredSizes = 0, squaredTotals = 0] = curves[nth] ?? [];
      return groups ? { step, ...meanOfGroups({ groups, sizes, totals, products, squaredSizes, squaredTotals }) } : [];
    }),
  );
}

/** The numbers of a `GroupSums`, over a table with a line for each group. */
function sumsOverGroups(total: Sql, size: Sql): Sql {
  return sql`ARRAY[fsum(sign(${size})), fsum(${size}), fsum(${total}), fsum(${size} * ${total}),
    fsum(${size} * ${size}), fsum(${total} * ${total})]`;
}

/** A median's interval is that of as many values as there are groups, as if siblings always agreed. */
async function otherPoints(selection: Selection, measures: Measure[], kept: Sql): Promise<Point[][]> {
  const parts = measures.map(({ aggregate }, nth) => {
    const [value, groups, sorted] = [column("value", nth), column("groups", nth), column("sorted", nth)];
    const counted = sql`CAST(count(DISTINCT unit) FILTER (WHERE ${value} IS NOT NULL) AS DOUBLE) AS ${groups}`;
    if (aggregate) {
      const result = column("result", nth);
      return {
        ofStep: sql`${counted}, CAST(${aggregate}(${value}) AS DOUBLE) AS ${result}`,
        point: sql`ARRAY[${groups}, ${result}]`,
      };
    }
    // A negative place counts from the end.
    const at = (place: Sql) => sql`list_extract(${sorted}, CAST(${place} AS BIGINT))`;
    const middle = sql`ceil(len(${sorted}) * ${0.5})`;
    const rank = sql`greatest(ceil(len(${sorted}) * (${0.5} - ${0.98} / sqrt(${groups}))), 1)`;
    const end = (place: Sql) => sql`CASE WHEN ${groups} > 1 THEN ${at(place)} END`;
    return {
      ofStep: sql`${counted}, list_sort(list(${value}) FILTER (WHERE ${value} IS NOT NULL)) AS ${sorted}`,
      point: sql`ARRAY[${groups}, ${at(middle)} / 2 + ${at(sql`-${middle}`)} / 2, ${end(rank)}, ${end(sql`-${rank}`)}]`,
    };
  });
  const steps = await selection.query.all<{ step: number; points: (number | null)[][] }>(
    sql`SELECT step, ARRAY[${parts.map(({ point }) => point)}] AS points
      FROM (SELECT step, ${parts.map(({ ofStep }) => ofStep)} FROM ${valuesOf(selection, measures, kept)} GROUP BY step)
      ORDER BY step`,
  );
  return measures.map((_, nth) =>
    steps.flatMap(({ step, points }) => {
      const [groups, value = null, low, high] = points[nth] ?? [];
      return groups ? { step, value, low, high, groups } : [];
    }),
  );
}

async function groupPoints(selection: Selection, curve: GroupCurve, kept: Sql, k: number | null): Promise<Point[]> {
  const value = valueOfGroup(curve, curve === "pass_at_k" ? (k ?? (await commonestSize(selection))) : null);
  const steps = await selection.query.all<Record<"step" | "groups" | "totals" | "squaredTotals", number>>(
    sql`SELECT step, sum(groups) AS groups, fsum(groups * value) AS totals, fsum(groups * value * value) AS "squaredTotals"
      FROM (SELECT step, groups, ${value} AS value FROM ${await tallyGroups(selection, kept)})
      WHERE step IS NOT NULL AND value IS NOT NULL GROUP BY step ORDER BY step`,
  );
  return steps.map(({ step, ...sums }) => {
    return { step, ...meanOfGroups({ ...sums, sizes: sums.groups, squaredSizes: sums.groups, products: sums.totals }) };
  });
}

function toLine(points: Point[], shares = false): CurveLine {
  const bounded = (end: number | null = null) => (shares && end !== null ? Math.min(Math.max(end, 0), 1) : end);
  return {
    steps: points.map(({ step }) => step),
    values: points.map(({ value }) => (Number.isFinite(value) ? value : null)),
    low: points.map(({ low }) => bounded(low)),
    high: points.map(({ high }) => bounded(high)),
    groups: points.map(({ groups }) => groups),
  };
}
