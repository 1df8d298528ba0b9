import type { StepRange } from "@/lib/analysis/changes/course";
import { formatCount, formatNumber } from "@/lib/model/wording";
import type { SignalChange } from "@/lib/replies/changes";

// The words that a run's story is told in. A clause has no capital and no full stop, so that it can follow "From step 3,".

export function sentence(clause: string): string {
  return `${clause.charAt(0).toUpperCase()}${clause.slice(1)}.`;
}

export function listOf(items: string[]): string {
  return new Intl.ListFormat("en-GB").format(items);
}

/** A phrase of the model's, on one line. */
export function quoted(phrase: string): string {
  return `‘${phrase.replace(/\s+/g, " ").trim()}’`;
}

export function stepsIn([first, last]: StepRange): string {
  return first === last ? `step ${formatCount(first)}` : `steps ${formatCount(first)} to ${formatCount(last)}`;
}

/** In whole percent, but never 0% or 100% for a share that is neither. */
export function percent(share: number): string {
  if (share > 0 && share < 0.0095) return share < 0.001 ? "under 0.1%" : `${(share * 100).toFixed(1)}%`;
  return `${share < 1 ? Math.min(Math.round(share * 100), 99) : 100}%`;
}

/** With as few digits as tell them apart. */
export function numbers(...values: number[]): string[] {
  const largest = Math.max(...values.map(Math.abs));
  const spell = (more: number) => {
    const decimals = Math.min(Math.max(largest >= 10 ? 0 : 2, 1 - Math.floor(Math.log10(largest || 1))) + more, 20);
    return values.map((value) => {
      const rounded = Number(value.toFixed(decimals)) + 0;
      return rounded.toLocaleString("en-US", { minimumFractionDigits: decimals, maximumFractionDigits: decimals });
    });
  };
  const areApart = ([first = "", second = ""]: string[]) =>
    Math.abs(Number(first.replace(/\D/g, "")) - Number(second.replace(/\D/g, ""))) > 1;
  return [spell(0), spell(1)].find((spelt) => values.length < 2 || areApart(spelt)) ?? spell(0);
}

/** To two digits, or as it is if it is not finite. */
export function roughly(value: number): string {
  return Math.abs(value) >= 100 && Math.abs(value) < 1e9
    ? formatCount(Number(value.toPrecision(2)))
    : formatNumber(value, 2);
}

/** Means of a signal, each as people say it. */
export function levelsOf({ kind }: Pick<SignalChange, "kind">, ...values: number[]): string[] {
  if (kind === "length") return values.map((value) => formatCount(Math.round(Number(value.toPrecision(3)))));
  return kind === "reward" || kind === "part" ? numbers(...values) : values.map(percent);
}

export function unitOf(name: string): string {
  return name === "response_length" ? "tokens" : "characters";
}

/** As in "the fall in reward". */
export function nounOf({ kind, name }: Pick<SignalChange, "kind" | "name">): string {
  if (kind === "length") return "length";
  if (kind === "finding" || kind === "outliers") return `the rate of ${name}`;
  return kind === "truncated" ? "the rate of cut-off responses" : name;
}

/** A share of a change from here up is told as all of it. */
export const NEARLY_ALL = 0.995;

export function goesWith(share: number, change: SignalChange): string {
  const amount = share >= NEARLY_ALL ? "all" : percent(share);
  return `This goes with ${amount} of the ${change.after < change.before ? "fall" : "rise"} in ${nounOf(change)}.`;
}

/** As in "94% of responses loop (none before)". */
export function prevalence(
  { before, after }: Pick<SignalChange, "before" | "after">,
  what: string,
  of = "responses",
): string {
  const now = after === 0 ? `no ${of}` : `${after < before ? "only " : ""}${percent(after)} of ${of}`;
  return `${now} ${what} (${before === 0 ? "none" : percent(before)} before)`;
}

export function clauseOf(change: SignalChange, steadily = false): string {
  const { name, kind, before, after } = change;
  const [from, to] = levelsOf(change, before, after);
  const how = `${steadily ? "steadily " : ""}from ${from} to ${to}`;
  if (kind === "length") return `responses ${after > before ? "grew" : "shrank"} ${how} ${unitOf(name)}`;
  const subject = kind === "part" ? `the reward part ${name}` : nounOf(change);
  return `${subject} ${after > before ? "rose" : "fell"} ${how}`;
}

/** Of a signal that did not clearly move, which is not to say that it stayed. */
export function unsureClauseOf(change: SignalChange): string {
  const [from, to] = levelsOf(change, change.before, change.after);
  return `${nounOf(change)} ${from === to ? `stayed at ${from}` : `did not clearly move with it (${from} before, ${to} after)`}`;
}
