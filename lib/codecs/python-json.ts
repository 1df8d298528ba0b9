import type { Json } from "@/lib/model/json";
import { checkJsonBounds, endOfString } from "./json-bounds";

/** The start of a string, or a bare word or number that `JSON.parse` might reject or round. */
const LITERAL = /"|NaN|-?Infinity|-?\d[\d.eE+-]*/g;
/** Spelt out, as V8 then skips through a text several characters at a time. */
const LONG_DIGITS = new RegExp(`${"\\d".repeat(16)}\\d*`, "g");

/** Parses what Python's `json` writes. NaN, the infinities and integers past 2^53 become strings. */
export function parsePythonJson(text: string): Json {
  checkJsonBounds(text);
  if (!mayNeedQuotes(text)) return JSON.parse(text);
  const literals = new RegExp(LITERAL);
  let quoted = "";
  let copied = 0;
  for (let match = literals.exec(text); match; match = literals.exec(text)) {
    const [literal] = match;
    if (literal === '"') literals.lastIndex = endOfString(text, match.index);
    else if (needsQuotes(literal)) {
      quoted += `${text.slice(copied, match.index)}"${literal}"`;
      copied = literals.lastIndex;
    }
  }
  return JSON.parse(quoted + text.slice(copied));
}

function mayNeedQuotes(text: string): boolean {
  if (text.includes("NaN") || text.includes("Infinity")) return true;
  LONG_DIGITS.lastIndex = 0;
  for (let match = LONG_DIGITS.exec(text); match; match = LONG_DIGITS.exec(text)) {
    if (text[match.index - 1] !== ".") return true;
  }
  return false;
}

function needsQuotes(literal: string): boolean {
  return /^-?\d+$/.test(literal) ? !Number.isSafeInteger(Number(literal)) : /NaN|Infinity/.test(literal);
}
