import { elementCount, Tensor } from "@/lib/codecs/tensor";
import { type Json, type JsonObject, setOwn, toJsonInteger, toJsonNumber } from "@/lib/model/json";
import { PastLimit } from "@/lib/model/limits";
import { asArray } from "./arrays";
import type { ObjectArray } from "./numpy";
import { type PyDict, PyGlobal, PyObject, type PyValue } from "./values";

const MAX_DEPTH = 200;
/** Shared references let a small pickle stand for a huge tree. A value costs 1, as do 32 characters. */
const MAX_COST = 2_000_000;
const CHARACTERS_PER_COST = 32;

/** Spells one record's Python values as JSON. What passes the record's limits becomes `{"$omitted": why}`. */
export class JsonSpeller {
  private budget: number;
  private readonly granted: number;
  private readonly enclosing: PyValue[] = [];

  /** `allowance` is how many values the record's stored bytes may stand for. */
  constructor(allowance = MAX_COST) {
    this.granted = Math.min(allowance, MAX_COST);
    this.budget = this.granted;
  }

  get spent(): number {
    return this.granted - this.budget;
  }

  spell(value: PyValue | undefined): Json {
    this.budget--;
    if (value === undefined || value === null || typeof value === "boolean") return value ?? null;
    if (typeof value === "number") return toJsonNumber(value);
    if (typeof value === "bigint") return this.spell(toJsonInteger(value));
    if (typeof value === "string") return this.afford(value.length) ? value : tooLarge(`${value.length} characters`);
    if (value instanceof Uint8Array) {
      return this.afford(value.length * 2)
        ? { $bytes: Buffer.from(value).toString("hex") }
        : tooLarge(`${value.length} bytes`);
    }
    if (value instanceof PyGlobal) return { $inert: this.spell(value.name) };
    if (this.enclosing.includes(value)) return { $cycle: true };
    if (this.enclosing.length >= MAX_DEPTH) return { $omitted: `nested more than ${MAX_DEPTH} deep` };

    this.enclosing.push(value);
    try {
      return this.spellContainer(value);
    } catch (error) {
      if (error instanceof PastLimit) return { $omitted: error.message };
      throw error;
    } finally {
      this.enclosing.pop();
    }
  }

  private afford(characters: number): boolean {
    const cost = Math.floor(characters / CHARACTERS_PER_COST);
    if (cost > 0 && cost > this.budget) return false;
    this.budget -= cost;
    return true;
  }

  private spellContainer(value: PyValue[] | PyDict | Set<PyValue> | PyObject | Tensor): Json {
    if (value instanceof Tensor) return this.spellArray(value);
    if (value instanceof PyObject) {
      const array = asArray(value);
      return array ? this.spellArray(array) : this.spellInert(value);
    }
    const size = Array.isArray(value) ? value.length : value.size;
    if (size > 0 && size > this.budget) return tooLarge(`${size} items`);
    if (value instanceof Map) return this.spellDict(value);
    const items = (Array.isArray(value) ? value : [...value]).map((item) => this.spell(item));
    return value instanceof Set ? items.sort(compareItems) : items;
  }

  private spellDict(dict: PyDict): JsonObject {
    const object: JsonObject = {};
    for (const [key, value] of dict) {
      const spelt = this.spell(key);
      let name = typeof spelt === "string" ? spelt : JSON.stringify(spelt);
      // The keys 1 and "1" are both kept: the string keeps the name.
      if (typeof key !== "string" || spelt !== key) {
        // Quoting doubles with each key within a key.
        if (!this.afford(name.length * CHARACTERS_PER_COST)) name = JSON.stringify(tooLarge("a key"));
        while (dict.has(name) || Object.hasOwn(object, name)) name += `~${Object.keys(object).length}`;
      }
      setOwn(object, name, this.spell(value));
    }
    return object;
  }

  private spellArray(array: Tensor | ObjectArray): Json {
    const { shape } = array;
    // An axis of length 0 still leaves a list for each place in the axes before it.
    if (elementCount(shape.map((extent) => Math.max(extent, 1))) > Math.max(this.budget, 1)) {
      return tooLarge(`an array of shape [${shape.join(", ")}]`);
    }
    let nth = 0;
    const nest = (axis: number): Json => {
      const extent = shape[axis];
      if (extent === undefined) return this.spell(array.element(nth++));
      this.budget--;
      return Array.from({ length: extent }, () => nest(axis + 1));
    };
    return nest(0);
  }

  private spellInert({ name, args, keywords, state, items }: PyObject): JsonObject {
    const object: JsonObject = { $inert: this.spell(name), args: this.spell(args) };
    if (keywords !== undefined) object.kwargs = this.spell(keywords);
    if (state !== undefined) object.state = this.spell(state);
    if (items !== undefined) object.items = this.spell(items);
    return object;
  }
}

function tooLarge(what: string): JsonObject {
  return { $omitted: `${what}, past the size limit of one record` };
}

function compareItems(left: Json, right: Json): number {
  if (typeof left === "number" && typeof right === "number") return left - right;
  const [a, b] = [left, right].map((item) => (typeof item === "string" ? item : JSON.stringify(item)));
  return a === b ? 0 : (a ?? "") < (b ?? "") ? -1 : 1;
}
