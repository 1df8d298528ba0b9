import type { Row } from "@/db/index/columns";
import { checkGroupRows, Groups } from "@/db/index/groups";
import { isNamed } from "@/db/index/index-reader";
import { sql } from "@/db/index/sql";
import type { Query } from "@/db/query/query";
import { modelTextOf } from "@/lib/analysis/authorship/authorship";
import { tokenOfText } from "@/lib/analysis/authorship/locate";
import { Checker, type RowCheck } from "@/lib/checks/checker";
import { hasAny } from "@/lib/checks/flags";
import { adviceBeside, isGroupRule, RULES, ruleBits, rulesIn } from "@/lib/checks/registry";
import type { Hit, Rule } from "@/lib/checks/rule";
import { emptyResponse } from "@/lib/checks/rules/empty-response";
import { describeFaultyBest, faultyBest } from "@/lib/checks/rules/faulty-best";
import { prefixBreak } from "@/lib/checks/rules/prefix-break";
import { repetition } from "@/lib/checks/rules/repetition";
import { stale } from "@/lib/checks/rules/stale";
import { placeInText } from "@/lib/checks/text/excerpt";
import { rangeOfEnd } from "@/lib/checks/text/model-text";
import type { Experience } from "@/lib/model/experience";
import type { Finding } from "@/lib/model/findings";
import { markersOf } from "@/lib/tokens/loading/load-markers";
import { snippetOf } from "@/lib/tokens/snippet";

const CONTEXT = { before: 10, after: 8 };

interface CheckedGroup {
  hits: ReturnType<typeof checkGroupRows>["hits"];
  /** The findings that most of its rows have, as bits. */
  found: number;
  /** By episode and turn, the first row that has them. */
  turns: Map<string, Row>;
}

/** The index keeps only which rules fired. This runs them again, for the place and the words. */
export class FindingExplainer {
  private readonly checker: Checker;
  private readonly groups: Groups;
  private readonly checkedGroups = new Map<Row[], CheckedGroup>();
  private readonly newestVersions = new Map<string, Promise<{ newest: number | null }>>();

  /** `known` has the rows of some whole groups. */
  constructor(
    readonly query: Query,
    known: Row[] = [],
  ) {
    this.groups = new Groups(known);
    const { run, tokenizer } = query;
    this.checker = new Checker(
      run.thresholds,
      tokenizer && markersOf(tokenizer.pieces, tokenizer.origin.path),
      tokenizer,
    );
  }

  /** Ready for these rows' findings, or for those of some rules. */
  static async of(query: Query, rows: Row[], rules?: Rule[]): Promise<FindingExplainer> {
    const explainer = new FindingExplainer(query);
    await explainer.readGroups(rows.filter(({ found }) => (rules ?? rulesIn(found)).some(FindingExplainer.needsGroup)));
    return explainer;
  }

  static needsGroup(rule: Rule): boolean {
    return isGroupRule(rule) || rule === prefixBreak;
  }

  /** Call it once, with all the rows that have such findings. */
  async readGroups(rows: Row[]): Promise<void> {
    const { index } = this.query;
    const episodes = rows.flatMap(({ group, episode }) => (group === null ? (episode ?? []) : []));
    this.groups.add(await index.where(isNamed("group", [...new Set(rows.flatMap(({ group }) => group ?? []))])));
    if (episodes.length > 0)
      this.groups.add(await index.where(sql`"group" IS NULL AND ${isNamed("episode", episodes)}`));
  }

  /** The most severe first. The row's experience is read if it is needed and not given. */
  async explain(row: Row | undefined, known?: Experience, rules = rulesIn(row?.found ?? 0)): Promise<Finding[]> {
    if (!row || rules.length === 0) return [];
    const experience = known ?? (rules.every(isGroupRule) ? undefined : await this.query.run.loadOne(row));
    const newestVersion = rules.includes(stale) ? await this.newestVersion(row) : undefined;
    const checked = experience && this.checker.checkRow(experience, newestVersion, this.query.index.facts);
    const findings = rules.map(async (rule) => {
      if (isGroupRule(rule)) return this.ofGroup(rule, row);
      if (!experience || !checked) return undefined;
      if (rule === prefixBreak) return this.ofBrokenPrefix(row, experience);
      const hit = rule === faultyBest ? hitOfBest(row, checked) : checked.hits.get(rule);
      return hit && this.ofRow(rule, row, experience, hit);
    });
    return (await Promise.all(findings)).filter((finding) => finding !== undefined);
  }

  private ofRow(rule: Rule, row: Row, experience: Experience, { range, message, ...hit }: Hit): Finding {
    const { tokenizer } = this.query;
    const place = range && placeInText(modelTextOf(experience, tokenizer) ?? "", range);
    const token = hit.token ?? (range && tokenOfText(experience, tokenizer, "model", range.from)) ?? undefined;
    const context = token === undefined ? undefined : this.contextOf(experience, token);
    return { ...adviceOf(rule, row.found), id: experience.id, token: token ?? null, message, context, ...place };
  }

  private ofGroup(rule: Rule, row: Row): Finding | undefined {
    const { group } = row;
    if (group === null) return undefined;
    const { hits, found } = this.groupOf(row);
    const hit = hits.get(rule);
    return hit && { ...adviceOf(rule, found), group, token: null, ...hit };
  }

  /** Once for each group, which may be huge. */
  private groupOf(member: Row): CheckedGroup {
    const rows = this.groups.of(member);
    const checked = this.checkedGroups.get(rows) ?? {
      hits: checkGroupRows(rows, this.query.run.thresholds).hits,
      found: foundInMost(rows),
      turns: new Map(rows.toReversed().map((row) => [`${row.turn} ${row.episode}`, row])),
    };
    this.checkedGroups.set(rows, checked);
    return checked;
  }

  private async ofBrokenPrefix(row: Row, later: Experience): Promise<Finding | undefined> {
    const before = this.groupOf(row).turns.get(`${(row.turn ?? 0) - 1} ${row.episode}`);
    const earlier = before && (await this.query.run.loadOne(before));
    const hit = earlier && this.checker.checkTurns(earlier, later);
    if (!hit) return undefined;
    return {
      ...this.ofRow(prefixBreak, row, later, hit),
      earlier: { id: earlier.id, context: this.contextOf(earlier, hit.token ?? 0) },
    };
  }

  private contextOf({ tokens }: Experience, token: number) {
    return tokens
      ? snippetOf(tokens, this.query.tokenizer?.pieces, { from: token - CONTEXT.before, to: token + 1 + CONTEXT.after })
      : [];
  }

  private async newestVersion({ step, split }: Row): Promise<number | undefined> {
    const { query, newestVersions } = this;
    const statement = sql`SELECT max(model_version) AS newest FROM ${query.index.rows} WHERE step = ${step} AND split = ${split}`;
    if (!newestVersions.has(statement.text)) newestVersions.set(statement.text, query.one(statement));
    return (await newestVersions.get(statement.text))?.newest ?? undefined;
  }
}

function hitOfBest({ reward }: Row, { hits, passages }: RowCheck): Hit {
  const [empty, loop] = [hits.get(emptyResponse), hits.get(repetition)];
  if (empty || loop) return describeFaultyBest(empty ? "is empty" : "loops", reward ?? 0, empty ?? loop);
  return describeFaultyBest("is cut off", reward ?? 0, { range: rangeOfEnd(passages), message: "" });
}

function foundInMost(rows: Row[]): number {
  const isInMost = (bit: number) => 2 * rows.filter(({ found }) => hasAny(found, bit)).length > rows.length;
  return ruleBits(RULES.filter((rule) => isInMost(ruleBits([rule]))));
}

function adviceOf(rule: Rule, found: number) {
  const { cause, remedy } = adviceBeside(rule, found) ?? rule;
  return { rule: rule.name, severity: rule.severity, title: rule.title, cause, remedy };
}
