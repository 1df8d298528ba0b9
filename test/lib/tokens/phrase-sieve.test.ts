import fc from "fast-check";
import { expect, test } from "vitest";
import { loadTokenizer } from "@/lib/tokens/loading/load-tokenizer";
import { PhraseSieve } from "@/lib/tokens/phrase-sieve";
import { phrasePattern } from "@/lib/tokens/plain-text";
import { BUNDLED_TOKENIZER } from "@/test/support/fixtures";
import { cacheFolder } from "@/test/support/scratch";
import { LLAMA2, libraryTokenizer } from "@/test/support/tokenizers";

const PARTS = [..."aAbksKS\u212aſßéÉİıσςΣ答案🦊 \n\ufffd", "ab", "the ", "Answer", " wait, let me check", "<id:"];
const texts = (maxLength) =>
  fc.array(fc.constantFrom(...PARTS), { minLength: 1, maxLength }).map((parts) => parts.join(""));

test.for([
  ["byte-level", BUNDLED_TOKENIZER],
  ["SentencePiece", LLAMA2],
])("with a %s tokenizer, no sequence that holds a phrase is ruled out, and most others are", async ([, path]) => {
  const [tokenizer, library] = [await loadTokenizer(path, cacheFolder()), await libraryTokenizer(path)];
  const outcomes = { held: 0, lacked: 0, ruledOut: 0 };
  const check = (phrase, others, cut, ending) => {
    const sieve = new PhraseSieve(tokenizer.pieces, phrase);
    const spellings = [phrase, phrase.toUpperCase(), phrase.replace(/k/gi, "\u212a").replace(/s/gi, "ſ"), ""];
    for (const text of others.flatMap((other) => spellings.map((spelling) => other + spelling + other))) {
      const ids = Int32Array.from([...library.encode(text).slice(cut), ...ending]);
      const holds = phrasePattern(phrase).test(tokenizer.decode(ids));
      if (holds) expect(sieve.mayOccurIn(ids), JSON.stringify([phrase, text])).toBe(true);
      outcomes[holds ? "held" : "lacked"]++;
      if (!sieve.mayOccurIn(ids)) outcomes.ruledOut++;
    }
  };
  const endings = fc.constantFrom([], [], [], [], [999_999]);
  fc.assert(fc.property(texts(4), fc.array(texts(8), { minLength: 4 }), fc.nat(2), endings, check), {
    seed: 8,
    numRuns: 80,
  });
  expect(outcomes.held).toBeGreaterThan(500);
  expect(outcomes.ruledOut).toBeGreaterThan(outcomes.lacked / 4);
});

test("a phrase is found across tokens, in a long needle, and in the spelling of an unknown id", async () => {
  const [{ pieces }, library] = [
    await loadTokenizer(BUNDLED_TOKENIZER, cacheFolder()),
    await libraryTokenizer(BUNDLED_TOKENIZER),
  ];
  const passes = (phrase, ids) => new PhraseSieve(pieces, phrase).mayOccurIn(Int32Array.from(ids));
  const sentence = "Wait, let me check that the total is right before I answer";
  const ids = library.encode(sentence);
  expect(["T, LE", sentence.toUpperCase(), "let me cheek"].map((phrase) => passes(phrase, ids))).toEqual([
    true,
    true,
    false,
  ]);
  expect(passes("id:99", [999_999])).toBe(true);
});

test("Chinese and Polish, which share bytes with the lookalikes of k and s, are ruled out", async () => {
  const { pieces } = await loadTokenizer(BUNDLED_TOKENIZER, cacheFolder());
  const ids = Int32Array.from((await libraryTokenizer(BUNDLED_TOKENIZER)).encode("我的答案 jest źle"));
  expect(new PhraseSieve(pieces, "ask").mayOccurIn(ids)).toBe(false);
});
