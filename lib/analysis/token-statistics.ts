import type { Signal, Tokens } from "@/lib/model/experience";
import { sentinelOf, signalKind } from "@/lib/model/signals";

export interface TokenStatistics {
  promptLength: number;
  responseLength: number;
  trained: number;
  /** Mean negative logprob of the trained tokens. */
  surprisal?: number;
  /** Trained tokens whose logprob is absent, not finite or a sentinel. */
  leftOut: number;
}

const NO_SIGNAL: Signal = { values: new Float32Array(), present: new Uint8Array() };

export function tokenStatistics({ ids, promptLength, mask, signals }: Tokens): TokenStatistics {
  const { values, present } = signals.logprob ?? NO_SIGNAL;
  const sentinel = sentinelOf(signalKind("logprob"));
  let trained = 0;
  let counted = 0;
  let sum = 0;
  for (let index = promptLength; index < mask.length; index++) {
    if (mask[index] === 0) continue;
    trained++;
    if (present[index] !== 1) continue;
    const value = values[index] ?? Number.NaN;
    if (Number.isFinite(value) && value !== sentinel) {
      counted++;
      sum -= value;
    }
  }
  return {
    promptLength,
    responseLength: ids.length - promptLength,
    trained,
    surprisal: counted > 0 ? sum / counted : undefined,
    leftOut: trained - counted,
  };
}
