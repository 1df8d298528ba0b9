import type { Run } from "@/db/runs/run";
import { diffUnits } from "@/lib/analysis/diff";
import type { Experience } from "@/lib/model/experience";
import { toShownHead } from "@/lib/model/record";
import type { Diff, DiffSide } from "@/lib/replies/diff";
import type { Outcome } from "@/lib/replies/replies";
import type { Tokenizer } from "@/lib/tokens/decode";
import { vocabularyOf } from "@/lib/tokens/own-pieces";
import { wordsOf } from "@/lib/tokens/plain-text";
import { snippetOf } from "@/lib/tokens/snippet";
import { spellTokens, textOfToken } from "@/lib/tokens/token-text";
import type { DiffParams } from "@/lib/url/params";
import { idInTypedText } from "@/lib/url/typed-id";
import { loadOne, PAGE_PATIENCE_MS } from "./load-experience";

const AROUND_FORK = { before: 6, after: 10 };

interface Side {
  run: string;
  experience: Experience;
  tokenizer: Tokenizer | undefined;
}

export async function loadDiff(runs: Run[], params: DiffParams): Promise<Outcome<Diff>> {
  if (!params.a || !params.b)
    return { failure: { code: "bad-parameter", message: "A diff needs two ids. Add a=… and b=… to the link." } };
  const load = (run: string | null, id: string) =>
    loadOne(
      runs,
      { run, id: idInTypedText(id) },
      { partial: true, patienceMs: PAGE_PATIENCE_MS },
      (experience, tokenizer, found): Side => ({
        run: found.run.name,
        experience,
        tokenizer,
      }),
    );
  const [first, second] = await Promise.all([load(params.run, params.a), load(params.b_run ?? params.run, params.b)]);
  if (first.failure) return { failure: { ...first.failure, parameter: "a" } };
  return second.failure
    ? { failure: { ...second.failure, parameter: "b" } }
    : { value: compare(first.value, second.value) };
}

function compare(a: Side, b: Side): Diff {
  const [ours, theirs] = [a.experience.tokens, b.experience.tokens];
  // Ids mean the same only under the same tokenizer.
  const sharesIds =
    a.run === b.run || (a.tokenizer !== undefined && a.tokenizer.origin.path === b.tokenizer?.origin.path);
  if (!ours || !theirs || !sharesIds) {
    const [left, right] = [byWords(a), byWords(b)];
    return { unit: "word", a: left, b: right, ...diffUnits(left.units, right.units) };
  }
  const diff = diffUnits(Array.from(ours.ids), Array.from(theirs.ids));
  const at = diff.blocks.find(({ same }) => !same)?.a.from;
  const byTokens = (side: Side, tokens: typeof ours): DiffSide => {
    const vocabulary = vocabularyOf(tokens, side.tokenizer?.pieces);
    const spelling = spellTokens(tokens.ids, vocabulary);
    return {
      ...describe(side),
      units: Array.from(tokens.ids, (_, index) => textOfToken(spelling, index)),
      fork:
        at === undefined
          ? undefined
          : snippetOf(tokens, vocabulary, { from: at - AROUND_FORK.before, to: at + AROUND_FORK.after }),
    };
  };
  return { unit: "token", a: byTokens(a, ours), b: byTokens(b, theirs), ...diff };
}

function describe({ run, experience }: Side): Omit<DiffSide, "units"> {
  return { run, id: experience.id, reward: toShownHead(experience, undefined).reward };
}

function byWords(side: Side): DiffSide {
  const { prompt = "", response = "" } = toShownHead(side.experience, side.tokenizer);
  const parting = prompt === "" || prompt.endsWith("\n") ? [] : ["\n"];
  return { ...describe(side), units: [...wordsOf(prompt), ...parting, ...wordsOf(response)] };
}
