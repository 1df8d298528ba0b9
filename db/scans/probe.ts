import { finalAnswerOf, isPlainNumber } from "@/lib/analysis/final-answer";
import { RULES, ruleBits } from "@/lib/checks/registry";
import { evaluate, type ReadField } from "@/lib/filter/evaluate";
import { type Field, printField } from "@/lib/filter/fields";
import type { Condition } from "@/lib/filter/filter";
import { printFilter } from "@/lib/filter/print";
import { regexOf } from "@/lib/filter/regex";
import { attributeAt, type Value, valueOfJson } from "@/lib/filter/values";
import type { Experience } from "@/lib/model/experience";
import { toShownHead } from "@/lib/model/record";
import { readableTexts } from "@/lib/model/texts";
import type { Tokenizer } from "@/lib/tokens/decode";
import { PhraseSieve } from "@/lib/tokens/phrase-sieve";
import { isListed, type ScannedRow } from "./scanned-rows";

/** What a scan asks of each experience: whether it meets a condition, where its text does, or what a field holds. */
type FieldProbe = { condition: Condition; locates?: boolean } | { field: Field };

/** Or else its final answer, if that is a plain number. */
export type Probe = FieldProbe | { finalNumber: true };

export function describeProbe(probe: Probe): string {
  if ("finalNumber" in probe) return "final answers";
  return "condition" in probe ? printFilter(probe.condition) : printField(probe.field);
}

/** A condition that names no field looks in the prompt too. */
export function fieldOf(probe: Probe): Field {
  if ("finalNumber" in probe) return "response";
  return ("condition" in probe ? probe.condition : probe).field ?? "response";
}

export function readsText(probe: Probe): boolean {
  return fieldOf(probe) === "prompt" || fieldOf(probe) === "response";
}

export function readsOnlyIndex(probe: Probe): probe is FieldProbe {
  return fieldOf(probe) === "finding" || isListed(fieldOf(probe));
}

/** A quick test that passes every experience of which a probe could keep anything. */
export function sieveFor(probe: Probe, tokenizer: Tokenizer | undefined): (experience: Experience) => boolean {
  const condition = "condition" in probe ? probe.condition : undefined;
  if (!tokenizer || condition?.op !== "contains" || !readsText(probe)) return () => true;
  const sieve = new PhraseSieve(tokenizer.pieces, condition.text);
  // Without a prompt's tokens, stored text stands in for them.
  return ({ tokens }) => !tokens?.promptLength || tokens.pieces !== undefined || sieve.mayOccurIn(tokens.ids);
}

/** Undefined where there is nothing to keep: the condition fails, or the field is absent. */
export function probeExperience(probe: Probe, experience: Experience, tokenizer: Tokenizer | undefined): Value {
  const read = readerOf(experience, tokenizer);
  if (!("finalNumber" in probe)) return applyProbe(probe, read);
  const answer = finalAnswerOf({ prediction: experience.prediction, response: String(read("response") ?? "") });
  return isPlainNumber(answer) ? answer : undefined;
}

function readerOf(experience: Experience, tokenizer: Tokenizer | undefined): ReadField {
  return (field) => {
    if (typeof field !== "string") return valueOfJson(attributeAt(experience.attributes, field));
    if (field !== "prompt" && field !== "response") return undefined;
    const { tokens } = experience;
    if (tokens?.pieces) return toShownHead(experience, tokenizer)[field];
    if (!tokens || !tokenizer) return readableTexts(experience)[field];
    const { ids, promptLength } = tokens;
    if (field === "prompt" && promptLength === 0) return toShownHead(experience, tokenizer).prompt;
    return tokenizer.decode(field === "prompt" ? ids.subarray(0, promptLength) : ids.subarray(promptLength));
  };
}

/** Of a field that the index holds. Later rows change a row's findings, so each gets the bits of the rules that match. */
export function probeListed(probe: FieldProbe, rows: ScannedRow[]): Value[] {
  if (fieldOf(probe) !== "finding") return rows.map(({ indexed }) => applyProbe(probe, () => indexed ?? undefined));
  const bits = ruleBits(RULES.filter(({ name }) => applyProbe(probe, () => name)));
  return rows.map(() => bits || undefined);
}

function applyProbe(probe: FieldProbe, read: ReadField): Value {
  if ("field" in probe) return read(probe.field);
  const { condition, locates } = probe;
  if (!locates || (condition.op !== "contains" && condition.op !== "matches"))
    return evaluate(condition, read) || undefined;
  const text = read(condition.field ?? "response");
  const match = typeof text === "string" ? regexOf(condition).exec(text) : null;
  return match ? `${match.index}:${match.index + match[0].length}` : undefined;
}
