import { isRowField, ROW, type Row } from "@/db/index/columns";
import type { IndexReader } from "@/db/index/index-reader";
import { and, type Sql, sql, TRUE } from "@/db/index/sql";
import type { Sum } from "@/db/index/stored-sums";
import { UNIT_PASS_RULE } from "@/lib/analysis/pass-rule";
import { type Field, printField } from "@/lib/filter/fields";
import { conditionsOf, type Filter } from "@/lib/filter/filter";
import { isPlainWords } from "@/lib/filter/plain-words";
import { QueryError } from "./failures";
import { type Order, orderBy, orderOf, Ranking } from "./order";
import { defaultPassRule, type PassRule, readPassRule } from "./pass-rule";
import type { Query } from "./query";

/** As typed in a flag or a URL. */
export interface SelectionText {
  where?: string;
  sort?: string;
  pass?: string;
  by?: string;
}

/** The rows of a run that a filter keeps, in a chosen order. */
export class Selection {
  readonly text: Required<SelectionText>;
  readonly index: IndexReader;
  readonly filter: Filter | undefined;
  /** Neither filtered nor sorted, so that a row's place is its position. */
  readonly isWholeRun: boolean;
  /** The field to break a summary down by. */
  readonly by: Field | undefined;
  private readonly condition: Sql;
  private readonly order: Order;
  private rule?: Promise<PassRule>;

  constructor(
    readonly query: Query,
    { where = "", sort = "", pass = "", by = "" }: SelectionText,
  ) {
    this.text = { where, sort, pass, by };
    this.index = query.index;
    this.filter = query.parseFilter("where", where);
    this.condition = query.condition(this.filter);
    this.order = orderOf(query.index, query.parseSort(sort));
    if (pass.trim() !== "" && isPlainWords(pass)) {
      const message = `A pass rule is a condition, such as ${UNIT_PASS_RULE}.`;
      throw new QueryError({ code: "bad-filter", message, parameter: "pass", position: pass.length });
    }
    // A typed rule may need a search, which has to run with the others.
    const typed = readPassRule(query, pass);
    this.rule = typed && Promise.resolve(typed);
    this.by = by === "" ? undefined : query.parseField("by", by);
    this.isWholeRun = !this.filter && sort === "";
  }

  /** The filter, as a condition on the index's rows. */
  get where(): Sql {
    return this.query.soFar(this.condition);
  }

  /** The rows that it keeps, as a table. */
  get rows(): Sql {
    return sql`(SELECT * FROM ${this.index.rows} WHERE ${this.where})`;
  }

  /** As typed, or else the run's default. That takes a look at the rewards, so it is worked out only for those who ask. */
  passRule(): Promise<PassRule> {
    this.rule ??= defaultPassRule(this.query);
    return this.rule;
  }

  /** The lines of a sum that goes by its filter and pass rule, as a table. They are stored only if it has neither. */
  async linesOf(sum: Sum, otherwise = async (statement: Sql) => sql`(${statement})`): Promise<Sql> {
    const stored = !this.filter && this.text.pass === "" && (await this.query.stored(sum));
    return stored || otherwise(sum.select(this.index.rows));
  }

  /** The same as a table that several statements can read, as from `Query.reduce`. */
  reduce(sum: Sum): Promise<Sql> {
    return this.linesOf(sum, (statement) => this.query.reduce(statement));
  }

  /** Of the rows that meet a further condition too, if one is given. So with the next three. */
  async total(also = TRUE): Promise<number> {
    if (this.where === TRUE && also === TRUE) return this.index.total;
    return this.query.remember(["total", this.text.where, also], () => this.ranking(also).count());
  }

  async slice(skipped: number, limit: number, also = TRUE): Promise<Row[]> {
    if (this.isWholeRun && also === TRUE) return this.index.slice(skipped, limit);
    return this.index.at(await this.ranking(also).positions(skipped, limit, await this.total(also)));
  }

  /** The first `limit` rows, a few thousand at a time. */
  batches<Selected = Row>(limit: number, also = TRUE, columns = ROW): AsyncGenerator<Selected[]> {
    const order = this.text.sort === "" && this.where === TRUE ? this.index.inSourceOrder : orderBy(this.order);
    return this.query.stream(sql`SELECT ${columns} FROM ${this.rows} WHERE ${also} ${order} ${this.index.upTo(limit)}`);
  }

  /** Where a row stands in the selection, from 1. Undefined if the filter drops it. */
  async placeOf({ position }: Pick<Row, "position">): Promise<number | undefined> {
    return this.isWholeRun ? position : this.ranking(TRUE).placeOf(position);
  }

  /** The fields that the filter or a typed pass rule tests, and that no row of the run has. */
  async unknownFields(): Promise<string[]> {
    const { query, index } = this;
    if (!query.isWhole || index.total === 0) return [];
    const conditions = [this.filter, query.parseFilter("pass", this.text.pass)].flatMap((each) =>
      each ? conditionsOf(each) : [],
    );
    const unknown = new Set<string>();
    for (const { condition } of conditions) {
      const { field } = condition;
      // `is null` asks whether a field is known, and a row with no finding is known to have none.
      if (!field || field === "finding" || (condition.op === "is" && condition.state === "null")) continue;
      if (isRowField(field) && index.countOf(field) > 0) continue;
      const isKnown = query.condition({ op: "not", term: { op: "is", field, state: "null" } });
      const look = () => query.all(sql`SELECT 1 FROM ${index.rows} WHERE ${isKnown} LIMIT 1`);
      if ((await query.remember(["known", field], look)).length === 0) unknown.add(printField(field));
    }
    return [...unknown];
  }

  private ranking(also: Sql): Ranking {
    return new Ranking(this.index, and(this.where, also), this.order);
  }
}
