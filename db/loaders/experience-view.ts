import type { Run } from "@/db/runs/run";
import { logprobGap } from "@/lib/analysis/signal-summaries";
import { tokenStatistics } from "@/lib/analysis/token-statistics";
import type { Experience } from "@/lib/model/experience";
import { toShownHead } from "@/lib/model/record";
import { type ExperienceView, type Serialized, serialize } from "@/lib/replies/replies";
import type { Tokenizer } from "@/lib/tokens/decode";
import { decoderOf } from "@/lib/tokens/own-pieces";
import { packTokens } from "@/lib/tokens/packed-tokens";
import { FindingExplainer } from "./explain-findings";

/** `responseLimit` bounds how many response tokens are sent. The text and statistics always cover them all. */
export async function toView(
  run: Run,
  experience: Experience,
  tokenizer: Tokenizer | undefined,
  responseLimit = Number.POSITIVE_INFINITY,
): Promise<Serialized<ExperienceView>> {
  const { tokens } = experience;
  const head = toShownHead(experience, tokenizer);
  const decoder = decoderOf(tokens, tokenizer);
  if (tokens && decoder && head.prompt?.endsWith("\ufffd") && head.response?.startsWith("\ufffd")) {
    // The record decodes prompt and response apart. On a page, a character that spans both is shown whole.
    head.prompt = head.prompt.replace(/\ufffd{1,3}$/, "");
    head.response = decoder.decode(tokens.ids).slice(head.prompt.length);
  }
  return serialize<ExperienceView>({
    head,
    findings: await new FindingExplainer(run, tokenizer).explain(run.index.withId(experience.id), experience),
    gap: tokens && logprobGap(tokens),
    statistics: tokens && tokenStatistics(tokens),
    tokens: tokens && packTokens(tokens, tokenizer?.pieces, tokens.promptLength + responseLimit),
  });
}
