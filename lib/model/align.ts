import { allocate } from "./allocate";
import type { Signal, TokenIds, Tokens, Warning } from "./experience";
import { type JsonObject, setOwn, toJsonNumber } from "./json";
import { checkTokenCount } from "./limits";
import { signalKind } from "./signals";

export type Numbers = ArrayLike<number>;

export interface StoredArray {
  /** `mask`, or the signal that it feeds. */
  signal: string;
  /** The producer's name for it. */
  storedAs: string;
  values: Numbers;
  /** Whether an entry of `values` only stands in for a missing one. */
  absent?: (index: number) => boolean;
}

export function toTokenIds(values: Numbers): TokenIds {
  checkTokenCount(values.length);
  if (values instanceof Int32Array) return values;
  const ids = allocate(Int32Array, values.length);
  ids.set(values);
  if (ids.every((id, index) => id === values[index])) return ids;
  const wide = Float64Array.from(values);
  const odd = wide.findIndex((id) => !Number.isInteger(id));
  if (odd >= 0) throw new Error(`token ${odd} has the id ${wide[odd]}, which is not a whole number`);
  return wide;
}

/**
 * Lines per-token arrays up with the whole sequence. An array may span the response or all tokens.
 * One that does neither is kept in a warning, since any shift would be a guess.
 */
export function alignTokens(
  ids: TokenIds,
  storedPromptLength: number,
  arrays: StoredArray[],
): { tokens: Tokens; warnings: Warning[] } {
  checkTokenCount(ids.length);
  for (const { values } of arrays) checkTokenCount(values.length);
  const warnings: Warning[] = [];
  const promptLength = Math.min(Math.max(storedPromptLength, 0), ids.length);
  if (promptLength !== storedPromptLength) {
    warnings.push({
      code: "prompt-length",
      message: `The prompt length is ${storedPromptLength}, but there are ${ids.length} tokens. It is read as ${promptLength}.`,
      stored: { prompt_length: storedPromptLength },
    });
  }
  const responseLength = ids.length - promptLength;
  const stored = arrays.filter(({ values }) => values.length > 0);
  const fits = ({ values }: StoredArray) => values.length === responseLength || values.length === ids.length;
  const misfits = stored.filter((array) => !fits(array));
  if (misfits.length > 0) warnings.push(lengthMismatch(misfits, ids.length, responseLength));

  const aligned = stored.filter(fits);
  const mask = buildMask(aligned.find(({ signal }) => signal === "mask")?.values, ids.length, promptLength);
  const signals: Tokens["signals"] = {};
  for (const array of aligned) {
    if (array.signal !== "mask") setOwn(signals, array.signal, buildSignal(array, mask, promptLength));
  }
  return { tokens: { ids, promptLength, mask, signals }, warnings };
}

function buildMask(values: Numbers | undefined, length: number, promptLength: number): Uint8Array {
  const mask = allocate(Uint8Array, length).fill(1, promptLength);
  if (!values || (values instanceof Uint8Array && !values.includes(0))) return mask;
  const shift = length - values.length;
  for (let index = promptLength; index < length; index++) {
    if (values[index - shift] === 0) mask[index] = 0;
  }
  return mask;
}

function buildSignal({ signal, values: stored, absent }: StoredArray, mask: Uint8Array, promptLength: number): Signal {
  const values =
    stored instanceof Float32Array ? allocate(Float32Array, mask.length) : allocate(Float64Array, mask.length);
  values.set(stored, mask.length - stored.length);
  const present = allocate(Uint8Array, mask.length).fill(1, promptLength);
  for (let index = promptLength; absent && index < mask.length; index++) {
    if (absent(index - mask.length + stored.length)) present[index] = 0;
  }
  if (signalKind(signal).scale === "logprob") {
    // Trainers multiply logprobs by the mask, so this zero is a filler and not certainty.
    for (let index = mask.indexOf(0, promptLength); index >= 0; index = mask.indexOf(0, index + 1)) {
      if (values[index] === 0) present[index] = 0;
    }
  }
  return { values, present };
}

function lengthMismatch(misfits: StoredArray[], length: number, responseLength: number): Warning {
  const stored: JsonObject = {};
  for (const { storedAs, values, absent } of misfits) {
    setOwn(
      stored,
      storedAs,
      Array.from(values, (value, index) => (absent?.(index) ? null : toJsonNumber(value))),
    );
  }
  const lengths = misfits.map(({ storedAs, values }) => `${storedAs} has ${values.length} values`).join(" and ");
  const maskLost = misfits.some(({ signal }) => signal === "mask");
  return {
    code: "length-mismatch",
    message:
      `The response has ${responseLength} tokens (${length} with the prompt), but ${lengths}. ` +
      `Values that cannot be aligned are not drawn${maskLost ? ", and every response token is shown as trained" : ""}. ` +
      "Check that the workflow builds its per-token arrays together.",
    stored,
  };
}
