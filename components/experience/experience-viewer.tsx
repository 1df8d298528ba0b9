import { type ReactNode, useMemo, useReducer, useRef } from "react";
import { SeverityIcon } from "@/components/findings/finding-badge";
import { SpeculativeAnswer } from "@/components/timeline/speculative-answer";
import { SignalStrip } from "@/components/tokens/signal-strip";
import { Notice } from "@/components/ui/notice";
import { Segmented } from "@/components/ui/segmented";
import { formatCount, TEXT_ONLY } from "@/lib/model/wording";
import type { ExperienceView, Serialized } from "@/lib/replies/replies";
import type { ThresholdBounds } from "@/lib/replies/speculation";
import { matchesOf } from "@/lib/tokens/matches";
import { findPhrase, phrasePattern } from "@/lib/tokens/plain-text";
import type { ViewerState } from "@/lib/url/params";
import { ExperienceHeader } from "./experience-header";
import { ExperienceTexts } from "./experience-texts";
import { FindBar } from "./find-bar";
import { GradedAnswer } from "./graded-answer";
import { Inspector } from "./inspector";
import { MediaPlaceholders } from "./media-placeholders";
import { ReadingPane } from "./reading-pane";
import { RecordFaults } from "./record-faults";
import { textBlocksOf } from "./text-blocks";
import { useReveal } from "./use-reveal";
import { useTokenKeys } from "./use-token-keys";
import { useView } from "./use-view";
import { ViewerControls } from "./viewer-controls";

const FOLDED_LINES = 7;
const TEXT_VIEWS: { value: ViewerState["view"]; label: string }[] = [
  { value: "flow", label: "Text" },
  { value: "chat", label: "Chat" },
];
const STICKY = "lg:top-[calc(var(--shell-height)+var(--toolbar-height)+1rem)]";
const SCREEN_HEIGHT = "max-h-[calc(100dvh-var(--shell-height)-var(--toolbar-height)-2rem)]";

interface Props {
  view: Serialized<ExperienceView>;
  state: ViewerState;
  onChange: (change: Partial<ViewerState>) => void;
  /** A link to the experience as it is shown now. */
  link: string;
  /** Ways to other experiences, for the toolbar. */
  navigation?: ReactNode;
  notice?: ReactNode;
  thresholdBounds?: ThresholdBounds;
}

export function ExperienceViewer({
  view: serialized,
  state,
  onChange,
  link,
  navigation,
  notice,
  thresholdBounds,
}: Props) {
  const view = useView(serialized);
  const { head, sequence } = view;
  const surface = useRef<HTMLDivElement>(null);
  const length = sequence?.ids.length ?? 0;
  const promptLength = sequence?.promptLength ?? 0;

  const signals = [...Object.keys(sequence?.signals ?? {}), "mask"];
  const signal = signals.find((name) => name === state.signal) ?? signals[0] ?? "mask";
  // Without tokens there are two views, and `flow` is the stored text as it is.
  const layout = sequence || state.view !== "boxes" ? state.view : head.messages?.length ? "chat" : "flow";
  const isBareText = !sequence && layout === "flow";
  const hasSteps = head.segments !== undefined && head.speculation?.alignment !== "none";
  const selected = state.token !== null && state.token < length ? state.token : undefined;
  const fromStart = layout === "chat" || state.prompt || promptLength === length || (selected ?? length) < promptLength;
  const range = useMemo(() => ({ from: fromStart ? 0 : promptLength, to: length }), [fromStart, promptLength, length]);
  const { starts, hits } = useMemo(() => matchesOf(sequence, state.find), [sequence, state.find]);
  const undecoded = !sequence?.vocabulary;
  const hasContent = Boolean(sequence || head.prompt || head.response || head.messages);

  // Choosing the selected token again must also bring it back on screen.
  const [choices, countChoice] = useReducer((count: number) => count + 1, 0);
  useReveal(surface, selected, `${layout} ${fromStart} ${state.messages} ${choices}`);
  const select = (token: number) => {
    countChoice();
    onChange({ token });
  };
  useTokenKeys(sequence, selected, range.from, select);
  const search = (find: string) => {
    const found = matchesOf(sequence, find).starts;
    onChange({ find, token: found.find((start) => start >= (selected ?? range.from)) ?? found[0] ?? state.token });
  };
  const sought = useMemo(() => (state.find ? [phrasePattern(state.find)] : undefined), [state.find]);
  const untied = textBlocksOf(view).flatMap(({ text = "", inTokens }) =>
    inTokens ? [] : findPhrase(text, state.find),
  );

  return (
    <div data-experience={head.id}>
      <div className="toolbar">
        {sequence && <ViewerControls view={layout} signal={signal} signals={signals} onChange={onChange} />}
        {!sequence && hasContent && !head.segments && (
          <Segmented label="View" options={TEXT_VIEWS} value={layout} onChange={(next) => onChange({ view: next })} />
        )}
        {hasContent && (
          <FindBar
            phrase={state.find}
            starts={starts}
            untied={untied.length}
            selected={selected}
            onPhrase={search}
            onSelect={select}
          />
        )}
        <div className="ml-auto">{navigation}</div>
      </div>
      <div className="page flex flex-col gap-4 lg:flex-row lg:items-start">
        <div className="flex min-w-0 flex-1 items-start gap-2 sm:gap-4">
          <article className="panel flex-1">
            <ExperienceHeader head={head} link={link} title={<h1>{head.id}</h1>} findings={view.findings} />
            {notice}
            {state.token !== null && selected === undefined && (
              <Notice tone="warning">
                The link selects token {formatCount(state.token)}, but{" "}
                {length > 0 ? `the last one here is ${formatCount(length - 1)}.` : "there are no tokens here."}
              </Notice>
            )}
            <RecordFaults head={head} />
            <MediaPlaceholders media={head.media} />
            <GradedAnswer head={head} className="border-b border-line px-4 py-2" />
            <ExperienceTexts
              view={view}
              sought={sought}
              foldedLines={FOLDED_LINES}
              startsOpen={isBareText}
              omit={
                layout === "chat"
                  ? ["Prompt", "Response"]
                  : hasSteps || (layout === "flow" && !undecoded)
                    ? ["Response"]
                    : []
              }
            />
            {head.segments && (
              <SpeculativeAnswer
                segments={head.segments}
                speculation={head.speculation}
                bounds={thresholdBounds}
                state={state}
                sought={sought}
                takesArrows={!sequence}
                onChange={onChange}
              />
            )}
            {hasContent && !isBareText && (
              <ReadingPane
                view={view}
                state={{ ...state, view: layout, signal }}
                range={range}
                selected={selected}
                hits={hits}
                surface={surface}
                onChange={onChange}
              />
            )}
            {hasContent && !sequence && <p className="px-4 pt-2 pb-2.5 text-xs text-faint">{TEXT_ONLY}</p>}
          </article>
          {sequence && length > 0 && (
            <div className={`sticky top-2 z-10 h-dvh w-7 shrink-0 sm:w-18 ${STICKY} ${SCREEN_HEIGHT}`}>
              <SignalStrip
                sequence={sequence}
                signal={signal}
                range={range}
                surface={surface}
                selected={selected}
                hits={hits}
                onSelect={select}
              />
            </div>
          )}
        </div>
        <div className="below-bars shrink-0 lg:w-70 2xl:w-88">
          <Inspector
            view={view}
            selected={selected}
            link={link}
            onSelect={select}
            onDeselect={() => onChange({ token: null })}
          />
        </div>
      </div>
      {/* On a narrow screen the inspector is far below the token. */}
      {sequence?.findings
        ?.get(selected ?? -1)
        ?.slice(0, 1)
        .map(({ rule, severity, title, message }) => (
          <p
            key={rule}
            aria-hidden="true"
            className="floating fixed inset-x-2 bottom-2 z-20 flex gap-2 p-3 text-xs *:mt-px lg:hidden"
          >
            <SeverityIcon severity={severity} />
            {title}. {message}
          </p>
        ))}
    </div>
  );
}
