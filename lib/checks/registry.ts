import { flagsFor, hasAny } from "./flags";
import type { Beside, GroupRule, RowRule, Rule } from "./rule";
import { advantageMismatch } from "./rules/advantage-mismatch";
import { advantageOutlier } from "./rules/advantage-outlier";
import { doubleBos } from "./rules/double-bos";
import { duplicateSiblings } from "./rules/duplicate-siblings";
import { emptyResponse } from "./rules/empty-response";
import { faultyBest } from "./rules/faulty-best";
import { garbled } from "./rules/garbled";
import { inconsistentReward } from "./rules/inconsistent-reward";
import { inventedTurn } from "./rules/invented-turn";
import { lengthCap } from "./rules/length-cap";
import { lengthMismatch } from "./rules/length-mismatch";
import { logprobGap } from "./rules/logprob-gap";
import { malformedToolCall } from "./rules/malformed-tool-call";
import { noStopToken } from "./rules/no-stop-token";
import { nonFinite } from "./rules/non-finite";
import { nothingTrained } from "./rules/nothing-trained";
import { prefixBreak } from "./rules/prefix-break";
import { repeatedSystem } from "./rules/repeated-system";
import { repeatedToolError } from "./rules/repeated-tool-error";
import { repetition } from "./rules/repetition";
import { stale } from "./rules/stale";
import { trainedForeignTurn } from "./rules/trained-foreign-turn";
import { trainedPadding } from "./rules/trained-padding";
import { unclosedTag } from "./rules/unclosed-tag";
import { unknownToken } from "./rules/unknown-token";
import { untrainedStop } from "./rules/untrained-stop";
import { untrainedTurn } from "./rules/untrained-turn";
import { zeroVariance } from "./rules/zero-variance";

/** The most severe first. The index keeps a row's findings as one number, with a bit for each in this order. */
export const RULES: (RowRule | GroupRule | Rule)[] = [
  lengthMismatch,
  nothingTrained,
  trainedForeignTurn,
  nonFinite,
  advantageMismatch,
  repetition,
  noStopToken,
  untrainedStop,
  untrainedTurn,
  doubleBos,
  unknownToken,
  prefixBreak,
  logprobGap,
  inconsistentReward,
  emptyResponse,
  garbled,
  unclosedTag,
  inventedTurn,
  faultyBest,
  duplicateSiblings,
  advantageOutlier,
  trainedPadding,
  repeatedSystem,
  malformedToolCall,
  repeatedToolError,
  lengthCap,
  stale,
  zeroVariance,
];

export const ROW_RULES = RULES.filter((rule) => "check" in rule);
export const GROUP_RULES = RULES.filter((rule) => "checkGroup" in rule);

export const ruleBits = flagsFor<Rule>(RULES);

const BIT_BY_NAME = new Map(RULES.map((rule) => [rule.name, ruleBits([rule])]));

export function rulesIn(bits: number): Rule[] {
  return bits === 0 ? [] : RULES.filter((_, nth) => hasAny(bits, 2 ** nth));
}

/** The advice that fits a rule's finding better than its own, given the other findings of the row or group. */
export function adviceBeside({ beside }: Rule, found: number): Beside | undefined {
  return beside?.find(({ rules }) => rules.some((name) => hasAny(found, BIT_BY_NAME.get(name) ?? 0)));
}

export function isGroupRule(rule: Rule): rule is GroupRule {
  return "checkGroup" in rule;
}

export function describeUnknownRule(name: string): string {
  return `There is no rule "${name}". Use one of: ${RULES.map((rule) => rule.name).join(", ")}.`;
}
