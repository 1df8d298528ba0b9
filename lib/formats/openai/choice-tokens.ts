import { readTokenIds } from "@/lib/formats/json/token-arrays";
import { alignTokens, toTokenIds } from "@/lib/model/align";
import type { Alternative, TokenIds, Tokens, Warning } from "@/lib/model/experience";
import { isJsonObject, type Json, type JsonObject, objectOf, readNumber, toJsonNumber } from "@/lib/model/json";
import { numberPieces } from "@/lib/tokens/own-pieces";

interface Entry {
  id: number | undefined;
  bytes: Buffer | undefined;
  logprob: number | undefined;
}

/** The tokens of one choice. With the prompt's ids a tokenizer decodes them all; otherwise their own bytes do. */
export function readChoiceTokens(
  choice: JsonObject,
  promptIds: TokenIds | undefined,
): { tokens?: Tokens; warnings: Warning[] } {
  const stored = entriesOf(choice.logprobs);
  const entries = stored.map(readEntry);
  const spelt = entries.flatMap(({ id }) => id ?? []);
  const bytes = entries.flatMap((entry) => entry.bytes ?? []);
  const ownIds = readTokenIds(choice.token_ids) ?? (spelt.length === entries.length ? spelt : undefined);
  const hasIds = ownIds !== undefined && ownIds.length > 0;
  if (!hasIds && entries.length === 0) return { warnings: [] };
  const numbered = hasIds ? undefined : numberPieces(entries.map((entry) => entry.bytes ?? Buffer.alloc(0)));
  const prompt = (hasIds && promptIds) || [];
  const ids = numbered?.ids ?? toTokenIds([...prompt, ...(ownIds ?? [])]);
  const values = entries.map(({ logprob }) => logprob ?? 0);
  const absent = (index: number) => entries[index]?.logprob === undefined;
  const { tokens, warnings } = alignTokens(ids, prompt.length, [
    { signal: "logprob", storedAs: "logprobs", values, absent },
  ]);
  const fits = prompt.length + entries.length === ids.length;
  const isSpelt = prompt.length === 0 && bytes.length === ids.length;
  const alternatives = stored.map(({ top_logprobs }) => readAlternatives(top_logprobs));
  return {
    tokens: {
      ...tokens,
      pieces: isSpelt ? new Map(bytes.map((piece, index) => [ids[index] ?? 0, piece])) : numbered?.pieces,
      alternatives:
        fits && alternatives.some(Boolean) ? [...Array.from(prompt, () => null), ...alternatives] : undefined,
    },
    warnings,
  };
}

/** A chat completion has an object for each token. The older text completion has parallel lists. */
function entriesOf(logprobs: Json | undefined): JsonObject[] {
  const { content, refusal, tokens, token_logprobs, top_logprobs } = objectOf(logprobs);
  const at = (list: Json | undefined, index: number) => (Array.isArray(list) ? list[index] : undefined) ?? null;
  const listed = content ?? refusal;
  if (Array.isArray(listed)) return listed.map(objectOf);
  return (Array.isArray(tokens) ? tokens : []).map((token, index) => {
    const top = at(top_logprobs, index);
    const others = Object.entries(objectOf(top)).map(([text, logprob]) => ({ token: text, logprob }));
    return { token, logprob: at(token_logprobs, index), top_logprobs: others };
  });
}

function readEntry({ token, bytes, logprob }: JsonObject): Entry {
  const text = typeof token === "string" ? token : undefined;
  const [, id] = /^token_id:(\d+)$/.exec(text ?? "") ?? [];
  const listed = Array.isArray(bytes) ? Buffer.from(bytes.map(Number)) : undefined;
  // Some versions of vLLM give the bytes of the words `token_id:N` themselves.
  const spelling = id === undefined ? (listed ?? bytesOfText(text)) : String(listed) === text ? undefined : listed;
  return { id: id === undefined ? undefined : Number(id), bytes: spelling, logprob: readNumber(logprob) };
}

/** With no bytes given, a part of a character is spelt `bytes:\xe2\x80`, or by its escapes alone. */
function bytesOfText(text: string | undefined): Buffer | undefined {
  if (text === undefined) return undefined;
  if (!/^bytes:.*\\x|^ ?(\\x[89a-f][0-9a-f])+$/i.test(text)) return Buffer.from(text);
  const unescaped = text
    .replace(/^bytes:/, "")
    .replace(/\\x([0-9a-f]{2})/gi, (_, hex) => String.fromCharCode(Number.parseInt(hex, 16)));
  return Buffer.from(unescaped, "latin1");
}

function readAlternatives(top: Json | undefined): Alternative[] | null {
  const entries = (Array.isArray(top) ? top : []).filter(isJsonObject).map(readEntry);
  const alternatives = entries
    .sort((a, b) => (b.logprob ?? 0) - (a.logprob ?? 0))
    .flatMap(({ id, bytes, logprob }): Alternative[] => {
      if (logprob === undefined || (!bytes && id === undefined)) return [];
      return [{ ...(bytes ? { piece: bytes.toString("hex") } : { token: id }), logprob: toJsonNumber(logprob) }];
    });
  return alternatives.length > 0 ? alternatives : null;
}
