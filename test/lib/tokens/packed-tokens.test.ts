import fc from "fast-check";
import { expect, test } from "vitest";
import { packTokens, unpackTokens } from "@/lib/tokens/packed-tokens";
import { unpackSequence } from "@/lib/tokens/sequence";
import { spellTokens } from "@/lib/tokens/token-text";

const signal = (values) => ({ values, present: Uint8Array.of(0, 1, 1) });
const tokens = {
  ids: Int32Array.of(7, -100, 8),
  promptLength: 1,
  mask: Uint8Array.of(0, 1, 0),
  signals: {
    logprob: signal(Float32Array.of(0, Number.NaN, -0.1)),
    advantage: signal(Float64Array.of(0, 0.1, -1 / 0)),
  },
};
const vocabulary = { piece: (id) => (id > 0 ? { bytes: Uint8Array.of(0xf0, id), flags: 1 } : undefined) };
const send = (limit) => unpackTokens(JSON.parse(JSON.stringify(packTokens(tokens, vocabulary, limit))));

test("a page receives every id, signal and piece exactly", () => {
  const received = send(3);
  expect(received.tokens).toEqual(tokens);
  expect([7, -100, 8].map(received.vocabulary.piece)).toEqual([7, -100, 8].map(vocabulary.piece));
});

test("a card receives only its first tokens and their pieces", () => {
  const received = send(2);
  expect([...received.tokens.signals.advantage.values]).toEqual([0, 0.1]);
  expect(received.vocabulary.piece(8)).toBeUndefined();
});

const throughJson = (...args: Parameters<typeof packTokens>) => JSON.parse(JSON.stringify(packTokens(...args)));
const bare = (ids) => ({ ids, promptLength: 0, mask: Uint8Array.from(ids, (id) => id & 1), signals: {} });

test.for([
  ["none", new Int32Array()],
  ["wider than 32 bits", Float64Array.of(1, 2 ** 40, 1)],
  ["as many as 16 bits can number", Int32Array.from({ length: 2 ** 16 }, (_, index) => index)],
  ["more than 16 bits can number", Int32Array.from({ length: 2 ** 16 + 1 }, (_, index) => index)],
] as const)("ids arrive exactly when they are %s", ([, ids]) => {
  expect(unpackTokens(throughJson(bare(ids), undefined, ids.length)).tokens).toEqual(bare(ids));
});

test("a page has the same bytes and spells the same text as the server", () => {
  const text = fc.string({ unit: "binary" }).map((text) => new TextEncoder().encode(text));
  const piece = fc.record({ bytes: fc.oneof(text, fc.uint8Array({ maxLength: 4 })), flags: fc.constantFrom(1, 3, 5) });
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 8 }), fc.int32Array({ min: 0, max: 8 }), (pieces, ids) => {
      const own = { piece: (id) => pieces[id] };
      const received = unpackSequence(throughJson(bare(ids), own, ids.length));
      expect(received).toMatchObject(spellTokens(ids, own));
      expect(Array.from(ids, received.vocabulary.piece)).toEqual(Array.from(ids, own.piece));
    }),
  );
});

test("the pieces of alternatives arrive too", () => {
  const alternatives = [null, [{ token: 9, logprob: -1 }], null];
  const received = unpackTokens(throughJson({ ...tokens, alternatives }, vocabulary, 3));
  expect(received.vocabulary.piece(9)).toEqual(vocabulary.piece(9));
});
