import { existsSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { isJsonObject, type Json, type JsonObject, objectOf } from "@/lib/model/json";
import { messageOf, UserError } from "@/lib/model/user-error";

export interface AddedToken {
  id: number;
  content: string;
  special: boolean;
}

/** A parsed tokenizer.json, with the tokenizer_config.json beside it. */
export interface Definition {
  json: JsonObject;
  config: JsonObject;
  /** The learned vocabulary's strings, by id. */
  vocabulary: (string | undefined)[];
  added: AddedToken[];
}

/** What a tokenizer's config calls its special tokens. Null says that it has none, and undefined says nothing. */
export type NamedTokens = Partial<Record<"bos" | "eos" | "pad", string | null>>;

/** Ten times the largest vocabulary in use. Tables are arrays by id, so a stray huge id must not size them. */
const MAX_ID = 2 ** 22;

export function configBeside(file: string): string {
  return join(dirname(file), "tokenizer_config.json");
}

export function readDefinition(file: string): Definition {
  const json = readJsonObject(file);
  const config = readConfigBeside(file);
  const vocab = isJsonObject(json.model) ? json.model.vocab : undefined;

  const vocabulary: (string | undefined)[] = [];
  if (Array.isArray(vocab)) {
    // A Unigram model lists [token, score] pairs in id order.
    for (const entry of vocab) vocabulary.push(Array.isArray(entry) ? String(entry[0]) : undefined);
  } else if (isJsonObject(vocab)) {
    for (const token in vocab) {
      const id = vocab[token];
      if (isId(id)) vocabulary[id] = token;
    }
  } else {
    throw new UserError(`${file} has no model.vocab, so it is not a tokenizer.json.`);
  }

  // Fine-tunes sometimes list their extra tokens in the config alone.
  const configured = Object.entries(objectOf(config.added_tokens_decoder));
  const entries = [
    ...configured.map(([id, entry]) => (isJsonObject(entry) ? { ...entry, id: Number(id) } : null)),
    ...(Array.isArray(json.added_tokens) ? json.added_tokens : []),
  ];
  return { json, config, vocabulary, added: entries.flatMap(toAddedToken) };
}

/** The texts of the special tokens that the config beside a tokenizer.json names. */
export function readNamedTokens(file: string): NamedTokens {
  const config = readConfigBeside(file);
  const textOf = (token: Json | undefined) => {
    const text = isJsonObject(token) ? token.content : token;
    return typeof text === "string" || text === null ? text : undefined;
  };
  return { bos: textOf(config.bos_token), eos: textOf(config.eos_token), pad: textOf(config.pad_token) };
}

function readConfigBeside(file: string): JsonObject {
  return existsSync(configBeside(file)) ? readJsonObject(configBeside(file)) : {};
}

function toAddedToken(entry: Json): AddedToken[] {
  if (!isJsonObject(entry) || !isId(entry.id) || typeof entry.content !== "string") return [];
  return [{ id: entry.id, content: entry.content, special: entry.special === true }];
}

function isId(value: Json | undefined): value is number {
  return typeof value === "number" && Number.isInteger(value) && value >= 0 && value < MAX_ID;
}

function readJsonObject(file: string): JsonObject {
  let json: Json;
  try {
    const text = readFileSync(file, "utf8");
    if (text.startsWith("version https://git-lfs")) throw new Error("it is a Git LFS pointer: run `git lfs pull`");
    json = JSON.parse(text.charCodeAt(0) === 0xfeff ? text.slice(1) : text);
  } catch (error) {
    throw new UserError(`${file} cannot be read as JSON (${messageOf(error)}).`);
  }
  if (!isJsonObject(json)) throw new UserError(`${file} does not hold a JSON object.`);
  return json;
}
