import { type Sql, sql, TRUE, trusted } from "@/db/index/sql";
import { isSampled, SHUFFLED } from "@/db/query/order";
import type { Selection } from "@/db/query/selection";
import type { Examined, Measured } from "@/db/reports/parts/signals";
import { type Moments, NO_MOMENTS, pool } from "@/lib/analysis/changes/moments";
import { differs, mainFirst } from "@/lib/analysis/changes/signal";
import { printField } from "@/lib/filter/fields";
import { valueOfJson } from "@/lib/filter/values";
import { labelNameOf } from "@/lib/model/annotation";
import type { Difference, Phrases, Sides, SignalChange } from "@/lib/replies/changes";
import {
  type Candidate,
  changeOf,
  findingCause,
  lengthCause,
  type Presence,
  partCauses,
  phraseCause,
  rank,
  shareOf,
  slicingCauses,
  tell,
  toCause,
} from "@/lib/replies/story/causes";
import { commonLoopUnit } from "@/lib/replies/story/excerpt";
import { findPairs, type Preference } from "./examples";
import { advantageOf, minePhrases, searchFor, textsAt } from "./phrases";
import { Side } from "./side";

const PHRASES_AS_CAUSES = { rose: 3, fell: 2 };
const LOOPS_READ = 24;
const MOST_CAUSES = 10;
/** A response is unusually long or short if only this share of the earlier ones went further. */
const UNUSUAL = 0.1;
const SAMPLED_LENGTHS = 200_000;

export interface Occasion {
  /** The words before the first clause, as in "From step 3, ". */
  opening?: string;
  /** The signals that are known to have moved. By default, those that differ. */
  moved?: string[];
  /** The rows between the two sides. Where a phrase went from none to all, only they tell whether it was advantaged. */
  between?: Selection;
  /** Causes that lie outside the rollouts. */
  beside?(signals: SignalChange[]): Promise<Candidate[]>;
}

type Compared = Sides<Moments> & { signal: Measured };
/** A cause, and how to tell its rollouts in a side's table. */
type Found = Candidate & { isSo?: (side: Side) => Sql };

async function onBoth<From, To>({ before, after }: Sides<From>, work: (side: From) => Promise<To>): Promise<Sides<To>> {
  const [first, second] = await Promise.all([work(before), work(after)]);
  return { before: first, after: second };
}

/** How two selections differ, and what goes with it. Events and the user's own comparisons are both told by this. */
export async function differenceOf(
  selections: Sides<Selection>,
  examined: Examined,
  occasion: Occasion = {},
): Promise<Difference> {
  const sides = await onBoth(selections, (selection) => Side.of(selection, examined));
  const [totals, phrases] = await Promise.all([
    onBoth(sides, (side) => side.moments(examined.signals)),
    minePhrases(sides),
  ]);
  const compared = examined.signals
    .map((signal, nth) => ({
      signal,
      before: totals.before.signals[nth] ?? NO_MOMENTS,
      after: totals.after.signals[nth] ?? NO_MOMENTS,
    }))
    .filter(({ before, after }) => before.rows > 0 && after.rows > 0);
  const moved = mainFirst(
    compared.filter(
      ({ signal, before, after }) => occasion.moved?.includes(signal.name) ?? differs(signal, before, after),
    ),
  );
  const leading = moved.filter(({ signal }) => !signal.follows);
  const [main] = leading;
  const signals = moved.map((each) => changeOf(each.signal, each));

  const parts = compared.flatMap((each) => {
    const { part, scale } = each.signal;
    return part
      ? {
          ...part,
          field: part.path,
          deviation: scale,
          change: changeOf(each.signal, each),
          hasMoved: moved.includes(each),
          differs: differs(each.signal, each.before, each.after),
        }
      : [];
  });
  const found = await Promise.all([
    main ? partCauses(parts, changeOf(main.signal, main)) : [],
    // A slice can differ where the whole does not.
    causesInSlices(sides, examined, main ? leading : compared.filter(({ signal }) => signal.field)),
    main ? causesInSignals(sides, leading, main) : [],
    causesInPhrases(sides, phrases, main, occasion.between && (await Side.of(occasion.between, examined))),
    occasion.beside?.(signals) ?? [],
  ]);
  const causes: Found[] = rank(found.flat()).slice(0, MOST_CAUSES);
  const phrase = causes.find(({ kind }) => kind === "phrase")?.name;
  const pairs = await findPairs(
    sides,
    { before: prefer("before", sides.before, causes, main), after: prefer("after", sides.after, causes, main) },
    phrase,
  );
  const steady = compared.find(
    (each) => each.signal.kind === "reward" && !moved.includes(each) && !differs(each.signal, each.before, each.after),
  );
  const describe = (side: keyof typeof sides) => {
    const { query, text } = selections[side];
    return {
      run: query.run.name,
      where: text.where,
      experiences: totals[side].size.rows,
      groups: totals[side].size.groups,
    };
  };
  const told = tell(occasion.opening ?? "", main ? signals : [], causes, steady && changeOf(steady.signal, steady));
  const codes = compared.find(
    ({ signal, before, after }) => signal.kind === "outliers" && before.total + after.total > 0,
  );
  return {
    summary: told && codes ? `${told} The mean reward here leaves out ${codes.signal.name}.` : told,
    sides: { before: describe("before"), after: describe("after") },
    signals,
    unchanged: compared.flatMap((each) => (moved.includes(each) ? [] : changeOf(each.signal, each))),
    causes: causes.map(({ isSo: _, ...cause }) => toCause(cause)),
    examples: { before: pairs.map(({ before }) => before.id), after: pairs.map(({ after }) => after.id) },
    pairs,
    phrases,
  };
}

async function causesInSlices(sides: Sides<Side>, { slicings }: Examined, moved: Compared[]): Promise<Found[]> {
  const [first] = moved;
  const found = (first ? slicings : []).map(async ({ field }) => {
    const { before, after } = await onBoth(sides, (side) =>
      side.momentsByValue(
        field,
        moved.map(({ signal }) => signal),
      ),
    );
    const all = [...new Set([...before.keys(), ...after.keys()])];
    // Where only a sample has a label, the rest say nothing of it.
    const isSample = labelNameOf(field) !== undefined && all.length > 2;
    const values = all.filter((value) => !isSample || value !== undefined);
    const signals = moved.map((each, nth) => ({
      ...{ signal: each.signal, change: changeOf(each.signal, each) },
      slices: values.map((value) => ({
        value,
        before: before.get(value)?.signals[nth] ?? NO_MOMENTS,
        after: after.get(value)?.signals[nth] ?? NO_MOMENTS,
      })),
    }));
    const groups = pool(signals[0]?.slices.flatMap((slice) => [slice.before, slice.after]) ?? []).groups;
    const isOutcome =
      labelNameOf(field) !== undefined || groups > 1.1 * ((first?.before.groups ?? 0) + (first?.after.groups ?? 0));
    return slicingCauses({ field, name: printField(field), isOutcome, signals }).map((cause) => ({
      ...cause,
      isSo: (side: Side) => side.has(field, valueOfJson(cause.value)),
    }));
  });
  return (await Promise.all(found)).flat();
}

/** Length, truncation and findings. */
async function causesInSignals(sides: Sides<Side>, moved: Compared[], main: Compared): Promise<Found[]> {
  const mainChange = changeOf(main.signal, main);
  const found = moved.map(async (each): Promise<Found[]> => {
    const { signal } = each;
    const change = changeOf(signal, each);
    const shareIn = async (isSo: (side: Side) => Sql) =>
      each === main ? 1 : shareOf(await presenceOf(sides, isSo, main), mainChange);
    if (signal.kind === "finding" || signal.kind === "truncated") {
      const isSo = (side: Side) => sql`${side.column(signal)} = 1`;
      const unit =
        signal.name === "repetition"
          ? await loopUnitIn(change.after > change.before ? sides.after : sides.before, isSo)
          : undefined;
      return [{ ...findingCause(change, await shareIn(isSo), mainChange, unit), isSo }];
    }
    if (signal.kind !== "length" || !signal.field) return [];
    const comparator = change.after > change.before ? ">" : "<";
    const { limit } = await sides.before.query.one<{ limit: number }>(
      sql`SELECT quantile_disc(${sides.before.column(signal)}, ${comparator === ">" ? 1 - UNUSUAL : UNUSUAL}) AS "limit"
        FROM ${sides.before.table} WHERE ${isSampled(SAMPLED_LENGTHS / each.before.rows)}`,
    );
    const value = Number(limit.toPrecision(2));
    const isSo = (side: Side) => sql`${side.column(signal)} ${trusted(comparator)} ${value}`;
    return [
      {
        ...lengthCause(
          change,
          { op: "compare", field: signal.field, comparator, value },
          await shareIn(isSo),
          mainChange,
        ),
        isSo,
      },
    ];
  });
  return (await Promise.all(found)).flat();
}

async function causesInPhrases(
  sides: Sides<Side>,
  { rose, fell }: Phrases,
  main: Compared | undefined,
  between: Side | undefined,
): Promise<Found[]> {
  const phrases = [...rose.slice(0, PHRASES_AS_CAUSES.rose), ...fell.slice(0, PHRASES_AS_CAUSES.fell)].map(
    ({ phrase }) => phrase,
  );
  const all = [sides.before, sides.after, ...(between ? [between] : [])];
  const hits = new Map(await Promise.all(all.map(async (side) => [side, await searchFor(side, phrases)] as const)));
  const found = phrases.map(async (phrase, nth) => {
    const isSo = (side: Side) => hits.get(side)?.[nth] ?? TRUE;
    const [presence, advantage] = await Promise.all([
      presenceOf(sides, isSo, main),
      advantageOf(all.map((side) => ({ side, isHit: isSo(side) }))),
    ]);
    // The count is of every response, and of the phrase inside longer words too.
    if (!(Math.abs(presence.after.share - presence.before.share) >= 0.03)) return [];
    return { ...phraseCause(phrase, presence, advantage, main && changeOf(main.signal, main)), isSo };
  });
  return (await Promise.all(found)).flat();
}

function presenceOf(sides: Sides<Side>, isSo: (side: Side) => Sql, main: Compared | undefined): Promise<Presence> {
  return onBoth(sides, (side) => side.presence(isSo(side), main?.signal));
}

async function loopUnitIn(side: Side, isLoop: (side: Side) => Sql): Promise<string | undefined> {
  const rows = await side.query.all<{ key: number }>(
    sql`SELECT text_key AS key FROM ${side.table} WHERE ${isLoop(side)} AND text_key IS NOT NULL ORDER BY position LIMIT ${LOOPS_READ}`,
  );
  const texts = await textsAt(
    side.selection,
    rows.map(({ key }) => key),
  );
  return commonLoopUnit(Array.from(texts.values(), ({ text }) => text ?? ""));
}

/** An example shows the first causes, and lies on its own side of the main signal's change. */
function prefer(which: "before" | "after", side: Side, causes: Found[], main: Compared | undefined): Preference {
  const lacks = (condition: Sql, isWanted: boolean) =>
    sql`CAST(coalesce(${condition}, FALSE) <> ${isWanted} AS INTEGER)`;
  const shown = causes.slice(0, 2).flatMap(({ kind, isSo, isOfBefore = false }, nth) => {
    const isWanted = kind === "slice" || kind === "mix" || (which === "before") === isOfBefore;
    return isSo ? sql`${nth === 0 ? 2 : 1} * ${lacks(isSo(side), isWanted)}` : [];
  });
  // Where only the mix changed, a problem went as it did before.
  const flaws = shown.reduce((all, flaw) => sql`${all} + ${flaw}`, sql`0`);
  if (!main || causes[0]?.kind === "mix") return { flaws, distance: SHUFFLED };
  const change = changeOf(main.signal, main);
  const [value, isHigh] = [side.column(main.signal), change.after > change.before === (which === "after")];
  const isOnItsSide = sql`${value} ${trusted(isHigh ? ">" : "<")} ${(change.before + change.after) / 2}`;
  return {
    flaws: sql`${flaws} + ${lacks(isOnItsSide, true)}`,
    distance: main.signal.kind === "length" ? sql`abs(${value} - ${change[which]})` : SHUFFLED,
  };
}
