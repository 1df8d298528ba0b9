import { ANY_ROLLOUT } from "@/lib/checks/lacks";
import type { RowRule } from "@/lib/checks/rule";
import type { Signal } from "@/lib/model/experience";

export const nonFinite: RowRule = {
  name: "non-finite",
  severity: "error",
  title: "A reward or logprob is NaN or infinite",
  cause: "A grader divided by zero, or logits overflowed. One such value can spoil the whole batch.",
  remedy: "Mend the source of it, or drop the row before training.",
  blockedBy: [...ANY_ROLLOUT, "values"],
  check({ experience: { reward }, tokens: { mask, signals, promptLength }, statistics, lacks }) {
    const logprob = lacks.has("mask") || lacks.has("placeholder") ? undefined : signals.logprob;
    const token = logprob && statistics.leftOut > 0 ? firstNotFinite(logprob, mask, promptLength) : -1;
    if (token >= 0) return { token, message: `This token is trained, and its logprob is ${logprob?.values[token]}.` };
    if (reward === undefined) return logprob ? undefined : "values";
    return Number.isFinite(reward) ? undefined : { message: `The reward is ${reward}.` };
  },
};

function firstNotFinite({ values, present }: Signal, mask: Uint8Array, from: number): number {
  for (let token = from; token < values.length; token++) {
    if (!Number.isFinite(values[token]) && mask[token] && present[token]) return token;
  }
  return -1;
}
