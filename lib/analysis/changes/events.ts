import { type Course, FEW_GROUPS, type Shift, type StepRange } from "./course";
import { levelOf } from "./moments";
import { ALARMING_LENGTH, isAdverse, type Signal } from "./signal";

export interface StepSize {
  step: number;
  groups: number;
  rows: number;
  /** Of all its responses, where they have text. */
  characters?: number;
}

/** A signal's course over the whole run, or over the rollouts with one value of an attribute. */
export interface Followed {
  course: Course;
  /** The slice's share of the rollouts. Absent for the whole run. */
  weight?: number;
}

/** Signals that moved together. */
export interface Moment {
  step: number;
  endStep: number;
  before: StepRange;
  after: StepRange;
  /** The names of the signals that moved, in the run or in a slice of it. */
  moved: string[];
  size: number;
  /** The step at which it was undone, or the one whose change this undoes. */
  recoversAt?: number;
  undoes?: number;
}

export const MOST_EVENTS = 5;
/** Shifts whose starts may be this many steps apart are one event. */
const NEAR_STEPS = 3;
/** Slices are many, so chance has more tries at them. */
const SLICE_EVIDENCE = 26;
/** A later event in the same signals is left out below this share of the size. */
const MINOR = 0.3;
/** The same for a swing in the length of a collapsed run, and the share that such a swing can count for at most. */
const [MINOR_SWING, LARGEST_SWING] = [0.7, 0.9];
/** The findings that come and go with length. */
const OF_LENGTH = ["empty-response", "length-cap", "unclosed-tag"];
/** A shift with this gain is dated well, however much clearer another is. */
const CLEAR_GAIN = 250;
/** More evidence than this on one side of an event tells nothing new, and takes time to read. */
const ENOUGH = { groups: 1000, rows: 12_000, characters: 12_000_000 };
/** How much each kind of signal adds to an event's size. */
const IMPORTANCE = { reward: 1.5, part: 0.5, length: 1, truncated: 0.5, finding: 0.75, outliers: 1.5, mix: 0 };

type Member = Followed & { shift: Shift };

/** The few that matter, the largest first. `steps` are all the run's, in order, with how much they hold. */
export function findEvents(followed: Followed[], steps: StepSize[]): Moment[] {
  const places = new Map(steps.map(({ step }, at) => [step, at]));
  const clusters = cluster(followed, (step) => places.get(step) ?? 0).sort((a, b) => dateOf(a).step - dateOf(b).step);
  const whole = followed.flatMap(({ course, weight }) => (weight === undefined ? course : []));
  const length = whole.find(({ signal }) => signal.kind === "length");
  const lengthChangeAt = ({ before, after }: Pick<Moment, "before" | "after">) =>
    length ? Math.abs(changeOf(length, before, after)) : 0;
  const describe = (members: Member[], others: Member[][]): Moment => {
    const { step, endStep } = dateOf(members);
    const dates = others.map(dateOf);
    const lead = members.reduce((best, each) => (sizeOf(each) > sizeOf(best) ? each : best)).shift;
    const previous = dates.findLast((other) => other.step < step);
    const next = dates.find((other) => other.step > step)?.step ?? Number.POSITIVE_INFINITY;
    const settled = Math.max(Math.min(lead.after[0], endStep), step);
    const earlier = steps.filter((each) => each.step < step).reverse();
    const later = steps.filter((each) => each.step >= (settled < next ? settled : step));
    const since = previous?.endStep ?? Number.NEGATIVE_INFINITY;
    const before = enoughOf(earlier, (at, groups) => at >= since && (at >= lead.before[0] || groups < FEW_GROUPS));
    const after = enoughOf(later, (at) => at <= lead.after[1] && at < next);
    const joined = whole.filter(
      (course) =>
        course.movesWith({ step, endStep, before, after }) ||
        (lengthChangeAt({ before, after }) >= ALARMING_LENGTH && fellToFloor(course, before, after)),
    );
    const courses = [...members.map(({ course }) => course), ...joined].filter(({ signal }) => signal.kind !== "mix");
    const sizes = new Map<string, number>();
    for (const member of [
      ...members,
      ...joined.map((course) => ({ course, shift: { size: changeOf(course, before, after) } })),
    ]) {
      const { kind } = member.course.signal;
      sizes.set(kind, Math.max(sizes.get(kind) ?? 0, sizeOf(member)));
    }
    const moved = courses.some(({ signal }) => !signal.follows)
      ? [...new Set(courses.map(({ signal }) => signal.name))]
      : [];
    return { step, endStep, before, after, moved, size: [...sizes.values()].reduce((sum, size) => sum + size, 0) };
  };

  // A change of the mix alone is no event, and only those that are kept limit each other's stretches.
  const kept: { members: Member[]; moment: Moment }[] = [];
  const ranked = clusters.map((members) => ({ members, moment: describe(members, clusters) }));
  // The length of a collapsed run wanders. However far it swings, the collapse is the news.
  const isSwingAfter = (collapse: Moment, { step, moved }: Moment) =>
    step > collapse.step &&
    lengthChangeAt(collapse) >= ALARMING_LENGTH &&
    whole.every(({ signal }) => !moved.includes(signal.name) || goesWithLength(signal, collapse));
  const limitSwings = (inOrder: Moment[]) => {
    for (const moment of inOrder) {
      const collapse = inOrder.find((other) => isSwingAfter(other, moment));
      if (collapse) moment.size = Math.min(moment.size, LARGEST_SWING * collapse.size);
    }
  };
  limitSwings(ranked.map(({ moment }) => moment));
  for (const each of ranked.sort((a, b) => b.moment.size - a.moment.size)) {
    const { moved, size } = each.moment;
    const isMinor = ({ moment }: typeof each) =>
      isSwingAfter(moment, each.moment)
        ? lengthChangeAt(each.moment) < MINOR_SWING * lengthChangeAt(moment)
        : each.moment.step > moment.step &&
          size < MINOR * moment.size &&
          moved.every((name) => moment.moved.includes(name));
    if (moved.length > 0 && !kept.some(isMinor) && kept.length < MOST_EVENTS) kept.push(each);
  }
  const inOrder = clusters.filter((members) => kept.some((each) => each.members === members));
  const moments = inOrder.map((members) => describe(members, inOrder)).filter(({ moved }) => moved.length > 0);
  limitSwings(moments);
  markRecoveries(moments, whole);
  return moments.sort((a, b) => b.size - a.size);
}

/** The one or two groups before an early collapse are too few for any test, but a reward that is gone is worth telling. */
function fellToFloor(course: Course, before: StepRange, after: StepRange): boolean {
  const {
    kind,
    range: [least, most],
  } = course.signal;
  const heightIn = (steps: StepRange) => (levelOf(course.within(steps)) - least) / (most - least);
  return kind === "reward" && heightIn(before) >= 0.25 && heightIn(after) <= 0.02;
}

/** Whether a later move of this signal tells no more than that the length of a collapsed run swung. */
function goesWithLength({ name, kind, follows }: Signal, collapse: Moment): boolean {
  if (kind === "reward" || kind === "part" || kind === "outliers") return false;
  return kind !== "finding" || follows === true || collapse.moved.includes(name) || OF_LENGTH.includes(name);
}

function cluster(followed: Followed[], placeOf: (step: number) => number): Member[][] {
  const members = followed
    .flatMap((each) => each.course.shifts.map((shift): Member => ({ ...each, shift })))
    .filter(
      ({ course, weight, shift }) =>
        !course.signal.follows && (weight === undefined || shift.evidence >= SLICE_EVIDENCE),
    )
    .sort((a, b) => b.shift.evidence - a.shift.evidence);
  const reachOf = ({ startsWithin: [earliest, latest], endStep }: Shift) => {
    // What begins in the course of a quick slide is part of it.
    const end = Math.min(placeOf(endStep), placeOf(latest) + 3 * NEAR_STEPS);
    return [placeOf(earliest), Math.max(placeOf(latest), end)] as const;
  };
  const belongs = ({ course, shift }: Member, others: Member[]) => {
    const [first, last] = reachOf(shift);
    const isNear = (other: Member) =>
      first <= reachOf(other.shift)[1] + NEAR_STEPS && reachOf(other.shift)[0] <= last + NEAR_STEPS;
    const isContinued = (other: Member) =>
      other.course === course && other.shift.step <= shift.endStep + 1 && shift.step <= other.shift.endStep + 1;
    const isReversed = (other: Member) =>
      other.course.signal === course.signal && other.weight === undefined && other.shift.size * shift.size < 0;
    return (
      others.some((other) => isNear(other) || isContinued(other)) &&
      !others.some((other) => isReversed(other) && other.course === course)
    );
  };
  const clusters: Member[][] = [];
  for (const member of members) {
    const distance = ([first]: Member[]) => Math.abs((first?.shift.step ?? 0) - member.shift.step);
    const [home] = clusters.filter((others) => belongs(member, others)).sort((a, b) => distance(a) - distance(b));
    if (home) home.push(member);
    else clusters.push([member]);
  }
  return clusters;
}

/** An event starts with the signal that had surely moved soonest, so one that is dated vaguely cannot drag it back. */
function dateOf(members: Member[]): { step: number; endStep: number } {
  const shifts = members.map(({ shift }) => shift).sort((a, b) => b.gain - a.gain);
  const [clearest] = shifts;
  const clear = shifts.filter(({ gain }) => gain >= Math.min(MINOR * (clearest?.gain ?? 0), CLEAR_GAIN));
  const [{ step = 0, endStep = 0 } = {}] = clear.sort((a, b) => a.startsWithin[1] - b.startsWithin[1]);
  return { step, endStep: Math.max(clearest?.endStep ?? 0, endStep) };
}

function sizeOf({ course: { signal }, shift, weight = 1 }: Followed & { shift: Pick<Shift, "size"> }): number {
  const isGoodNews = signal.kind !== "length" && !isAdverse(signal, shift.size);
  if (signal.follows) return 0;
  return (Math.abs(shift.size) / signal.scale) * IMPORTANCE[signal.kind] * weight * (isGoodNews ? 0.7 : 1);
}

function changeOf(course: Course, before: StepRange, after: StepRange): number {
  return levelOf(course.within(after)) - levelOf(course.within(before));
}

/** The first of these steps, and those that follow it while they are wanted and more is of use. */
function enoughOf(steps: StepSize[], isWanted: (step: number, groupsSoFar: number) => boolean): StepRange {
  const [first = 0] = steps.map(({ step }) => step);
  let [last, groups, rows, characters] = [first, 0, 0, 0];
  for (const each of steps) {
    const isMuchText = characters >= ENOUGH.characters && groups >= ENOUGH.groups / 4;
    const isEnough = groups >= ENOUGH.groups || rows >= ENOUGH.rows || isMuchText;
    if (each.step !== first && (!isWanted(each.step, groups) || isEnough)) break;
    [last, groups, rows] = [each.step, groups + each.groups, rows + each.rows];
    characters += each.characters ?? 0;
  }
  return [Math.min(first, last), Math.max(first, last)];
}

/** `moments` are in order of step. A recovery is ranked just below the change that it undoes. */
function markRecoveries(moments: Moment[], courses: Course[]): void {
  for (const [nth, moment] of moments.entries()) {
    const moved = courses.filter(({ signal }) => moment.moved.includes(signal.name) && !signal.follows);
    const change = (course: Course, to = moment) => changeOf(course, moment.before, to.after);
    const wasGoodNews = moved.some((course) => course.signal.kind === "reward" && change(course) > 0);
    const isUndone = (later: Moment) =>
      moved.every(
        (course) => Math.abs(change(course, later)) <= Math.max(0.35 * Math.abs(change(course)), course.signal.least),
      );
    const recovery = moments.slice(nth + 1).find((later) => later.moved.some((name) => moment.moved.includes(name)));
    if (!recovery || moment.undoes !== undefined || wasGoodNews || !isUndone(recovery)) continue;
    moment.recoversAt = recovery.step;
    Object.assign(recovery, { undoes: moment.step, size: Math.min(recovery.size, 0.9 * moment.size) });
  }
}
