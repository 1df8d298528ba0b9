import type { SQL } from "drizzle-orm";
import { countCutGroups, firstMatches, summarisePattern } from "@/db/queries/patterns";
import { QueryError } from "@/db/queries/query";
import type { Selection } from "@/db/queries/selection";
import { FilterError } from "@/lib/filter/filter";
import { readPattern } from "@/lib/filter/pattern";
import { printFilter } from "@/lib/filter/print";
import { toShownHead } from "@/lib/model/record";
import type { MatchInContext, PatternsReport } from "@/lib/replies/patterns";
import type { Answer } from "@/lib/replies/replies";
import { cutText } from "@/lib/tokens/plain-text";
import { tokenAt } from "@/lib/tokens/token-at";
import { MAX_COMPARED } from "@/lib/url/params";
import { completenessOf, patienceFor } from "./answer";
import { suggestPhrases } from "./suggest-phrases";

const EXAMPLES = 8;
const CONTEXT_CHARACTERS = 70;
const MATCH_CHARACTERS = 200;

export async function loadPatterns(
  selection: Selection,
  typed: string[],
): Promise<PatternsReport & Omit<Answer, "run">> {
  const { query } = selection;
  const sought = [...new Set(typed)]
    .filter((pattern) => pattern.trim() !== "")
    .slice(0, MAX_COMPARED)
    .map((pattern) => {
      const condition = readOrRefuse(pattern);
      return { pattern, where: printFilter(condition), located: query.located(condition) };
    });
  await query.advance(patienceFor(query.run));
  const { complete, search } = completenessOf(query);
  const patterns = sought.map(async ({ located, ...pattern }) => ({
    ...pattern,
    ...summarisePattern(selection, located),
    examples: await matchesInContext(selection, located, EXAMPLES),
  }));
  return {
    complete,
    search,
    patterns: await Promise.all(patterns),
    cut_groups: sought.length > 0 ? countCutGroups(selection) : 0,
    suggestions: sought.length === 0 && complete ? await suggestPhrases(selection) : null,
  };
}

function readOrRefuse(pattern: string) {
  try {
    return readPattern(pattern);
  } catch (error) {
    if (!(error instanceof FilterError)) throw error;
    throw new QueryError({ code: "bad-pattern", message: `${cutText(pattern, MATCH_CHARACTERS)}: ${error.message}` });
  }
}

export async function matchesInContext(selection: Selection, located: SQL, limit: number): Promise<MatchInContext[]> {
  const { run, tokenizer } = selection.query;
  const found = firstMatches(selection, located, limit);
  const rows = run.index.at(found.map(([position]) => position));
  return (await run.load(rows)).map((experience, nth) => {
    const { step = null, reward = null, advantage = null } = rows[nth] ?? {};
    const [from = 0, to = 0] = found[nth]?.[2].split(":").map(Number) ?? [];
    const { response = "" } = toShownHead(experience, tokenizer);
    return {
      ...{ id: experience.id, step, reward, advantage, token: tokenAt(experience, tokenizer, from) },
      before: response.slice(cutText(response, Math.max(from - CONTEXT_CHARACTERS, 0)).length, from),
      match: cutText(response.slice(from, to), MATCH_CHARACTERS),
      after: to - from > MATCH_CHARACTERS ? "" : cutText(response.slice(to), CONTEXT_CHARACTERS),
    };
  });
}
