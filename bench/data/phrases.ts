import { range } from "./rollouts";

/** Of each kind. Every search gets a phrase of its own, so that no earlier result can answer it. */
export const PHRASES = 50;
export const THIN_SPACING = 1000;
const RARE_HITS = 3;

export interface Phrase {
  text: string;
  /** The rows whose response holds it, in order. */
  rows: number[];
}

const numbered = (words: string, nth: number) => `${words} ${String(nth).padStart(2, "0")}`;

/** Its last hit is among the run's last rows, so a search that stops early is caught. */
export function rarePhrase(nth: number, rows: number): Phrase {
  return {
    text: numbered("Let me recheck step", nth),
    rows: range(RARE_HITS, 1).map((hit) => Math.floor((rows * hit) / RARE_HITS) - 1 - nth),
  };
}

export function thinPhrase(nth: number, rows: number): Phrase {
  return {
    text: numbered("On reflection, case", nth),
    rows: range(Math.floor(rows / THIN_SPACING), 1).map((hit) => hit * THIN_SPACING - 1 - nth),
  };
}

/** What to write into the middle of a response, by row. */
export function plantedTexts(rows: number): Map<number, string> {
  const texts = new Map<number, string>();
  for (const phrase of range(PHRASES).flatMap((nth) => [rarePhrase(nth, rows), thinPhrase(nth, rows)])) {
    for (const row of phrase.rows) texts.set(row, `${texts.get(row) ?? ""} ${phrase.text}.`);
  }
  return texts;
}
