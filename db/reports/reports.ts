import { orFailure } from "@/db/query/failures";
import { defaultPassRule } from "@/db/query/pass-rule";
import { withQuery } from "@/db/query/query";
import { pauseSearches } from "@/db/query/searches";
import type { Run } from "@/db/runs/run";
import { isSweep } from "@/lib/discovery/sweep";
import { FEATURES, type Status } from "@/lib/model/status";
import type { GuideEntry } from "@/lib/replies/guide";
import type { Completions, Outcome } from "@/lib/replies/replies";
import type {
  AnswersParams,
  ChangesParams,
  CompareParams,
  CompletionParams,
  CurveParams,
  DetailParams,
  DiffParams,
  IdParams,
  ImageParams,
  ItemParams,
  LabelsParams,
  ListParams,
  MetricsParams,
  OverviewParams,
  PairsParams,
  PatternsParams,
  ProblemsParams,
  RankingParams,
  ReviewParams,
  RunsParams,
  Scope,
  SpeculationParams,
  TreeParams,
} from "@/lib/url/params";
import { reportAnswers } from "./answers";
import { reportFindingsPage } from "./changes/findings";
import { reportChangesPage } from "./changes/page";
import { outlineIfQuick, reportChanges } from "./changes/report";
import { reportComparison } from "./comparison";
import { reportCurve } from "./curves";
import { reportDiff } from "./diff";
import { reportAddress, reportCard, reportDetail, reportRecord } from "./experience";
import { reportCards, reportList } from "./experiences";
import { reportFields } from "./fields";
import { reportGroup } from "./group";
import { reportGroups } from "./groups";
import { reportImage } from "./image";
import { annotateFromRequest } from "./labels/change";
import { reportReview } from "./labels/sample";
import { reportLabels } from "./labels/summary";
import { reportOnItem } from "./links/find-item";
import { reportOverlay } from "./overlay";
import { reportOverview } from "./overview";
import { reportPairs } from "./pairs";
import { findRun } from "./parts/find-run";
import { reportOnSelection } from "./parts/on-selection";
import { reportPatterns } from "./patterns";
import { reportProblem } from "./problem";
import { reportProblems } from "./problems";
import { reportSpeculation } from "./speculation";
import { reportSweep } from "./sweep";
import { reportTable } from "./table";
import { reportTrainerMetrics } from "./trainer-metrics";
import { reportTree, reportTrees } from "./trees";

const EXAMPLES_A_RULE = 5;

export interface Site {
  synthetic: boolean;
  guide?: GuideEntry[];
  hasToken: boolean;
  readOnly?: boolean;
}

/** What pages and their JSON routes ask of the open runs. */
export class Reports {
  constructor(
    private readonly runs: Run[],
    private readonly site: Site,
  ) {}

  status(): Status {
    const runs = this.runs.map(({ status, features }) => {
      return { ...status, has: Object.fromEntries(FEATURES.map((feature) => [feature, features.includes(feature)])) };
    });
    return {
      runs,
      synthetic: this.site.synthetic,
      has_token: this.site.hasToken,
      read_only: this.site.readOnly ?? false,
      engine: this.runs.find(({ remote }) => remote)?.remote?.trino.activity,
    };
  }

  guide(): GuideEntry[] {
    return this.site.guide?.filter((entry) => this.runs.some(({ name }) => name === entry.run)) ?? [];
  }

  /** What a run's pages go by until a pass rule is typed. */
  async defaultPassRule(name: string | null): Promise<string | null> {
    const { value: run } = findRun(this.runs, name);
    return run
      ? ((await orFailure(async () => ({ value: await withQuery(run, defaultPassRule) }))).value?.text ?? null)
      : null;
  }

  /** The demo's runs are no sweep, and it starts on its guide. */
  startsOnSweep(): boolean {
    return !this.site.guide && isSweep(this.runs.map(({ spec }) => spec));
  }

  sweep(params: RunsParams, inHurry = false) {
    return orFailure(() => reportSweep(this.runs, params, inHurry));
  }

  overlay(params: RunsParams) {
    return reportOverlay(this.runs, params);
  }

  cards(params: ListParams) {
    return reportCards(this.runs, params);
  }

  list(params: ListParams) {
    return reportOnSelection(this.runs, params, (selection) => reportList(selection, params));
  }

  table(params: ListParams) {
    return reportOnSelection(this.runs, params, (selection) => reportTable(selection, params));
  }

  overview(params: OverviewParams) {
    return reportOnSelection(this.runs, params, (selection) => reportOverview(selection, this.runs, params));
  }

  overviewPage(params: OverviewParams) {
    return reportOnSelection(this.runs, params, async (selection) => {
      const [overview, story] = await Promise.all([
        reportOverview(selection, this.runs, params, true),
        outlineIfQuick(selection, this.runs),
      ]);
      return { ...overview, story };
    });
  }

  changes(params: ChangesParams) {
    return reportOnSelection(this.runs, params, (selection) => reportChanges(selection, this.runs, params));
  }

  changesPage(params: ChangesParams) {
    return reportOnSelection(this.runs, params, (selection) => reportChangesPage(selection, this.runs, params));
  }

  curve(params: CurveParams) {
    return reportOnSelection(this.runs, params, (selection) => reportCurve(selection, params.chart, params));
  }

  trainerMetrics(params: MetricsParams) {
    return reportTrainerMetrics(this.runs, params);
  }

  groups(params: RankingParams) {
    return reportOnSelection(this.runs, { ...params, sort: "" }, (selection) => reportGroups(selection, params));
  }

  group(params: ItemParams) {
    return reportOnItem(this.runs, "group", params, (selection) => reportGroup(selection, params.id));
  }

  problems(params: ProblemsParams) {
    return reportOnSelection(this.runs, { ...params, sort: "" }, (selection) => reportProblems(selection, params));
  }

  problem(params: ItemParams) {
    return reportOnItem(this.runs, "problem", params, (selection) => reportProblem(selection, this.runs, params.id));
  }

  answers(params: AnswersParams) {
    return reportOnSelection(this.runs, params, async (selection) => ({
      ...(await reportAnswers(selection, params.page)),
      experiences: await selection.total(),
    }));
  }

  compare(params: CompareParams) {
    return reportOnSelection(this.runs, params, async (selection) => ({
      ...(await reportComparison(selection, this.runs, params)),
      experiences: await selection.total(),
    }));
  }

  findings(params: Scope) {
    return reportOnSelection(this.runs, params, (selection) => reportFindingsPage(selection, EXAMPLES_A_RULE));
  }

  patterns(params: PatternsParams) {
    return reportOnSelection(this.runs, params, async (selection) => ({
      ...(await reportPatterns(selection, params.q, params.in, params.of)),
      experiences: await selection.total(),
    }));
  }

  labels(params: LabelsParams) {
    return reportOnSelection(this.runs, params, (selection) => reportLabels(selection, params.compare));
  }

  review(params: ReviewParams) {
    return reportOnSelection(this.runs, params, (selection) => reportReview(selection, params.sample));
  }

  annotate(body: unknown) {
    return annotateFromRequest(this.runs, body);
  }

  diff(params: DiffParams) {
    return reportDiff(this.runs, params);
  }

  speculation(params: SpeculationParams) {
    return reportOnSelection(this.runs, params, (selection) => reportSpeculation(selection, this.runs, params));
  }

  pairs(params: PairsParams) {
    return reportOnSelection(this.runs, { ...params, sort: "" }, (selection) => reportPairs(selection, params));
  }

  trees(params: RankingParams) {
    return reportOnSelection(this.runs, { ...params, sort: "" }, (selection) => reportTrees(selection, params.page));
  }

  tree(params: TreeParams) {
    return reportOnItem(this.runs, "tree", params, (selection) => reportTree(selection, params.id, params.node));
  }

  detail(params: IdParams & Partial<DetailParams>) {
    return reportDetail(this.runs, params);
  }

  record(params: IdParams, signal: AbortSignal) {
    return reportRecord(this.runs, params, signal);
  }

  image(params: ImageParams, signal: AbortSignal) {
    return reportImage(this.runs, params, signal);
  }

  card(params: IdParams, signal: AbortSignal) {
    return reportCard(this.runs, params, signal);
  }

  address(params: IdParams) {
    return reportAddress(this.runs, params);
  }

  completions(params: CompletionParams): Promise<Outcome<Completions>> {
    return orFailure(async () => {
      const { value: run, failure } = findRun(this.runs, params.run);
      if (failure) return { failure };
      return { value: await withQuery(run, (query) => reportFields(query, params), { decodes: false }) };
    });
  }

  /** A search goes on from where it was when a page next asks for it. */
  pauseSearches(): void {
    pauseSearches();
  }
}
