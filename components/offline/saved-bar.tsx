import { ChevronLeft, ChevronRight } from "lucide-react";
import { useKeys } from "@/components/ui/use-keys";
import { countOf, formatCount } from "@/lib/model/wording";
import type { SavedPage } from "@/lib/replies/saved-page";
import { href } from "@/lib/url/params";

export function SavedBar({ page, count, tab }: { page: SavedPage; count: number; tab: "experiences" | "group" }) {
  const { run, where, total, synthetic, group } = page;
  const tabs = [
    ...(count > 1 ? [{ name: "experiences", label: "Experiences", link: href.experiences({}) }] : []),
    ...(group ? [{ name: "group", label: "Side by side", link: href.group({ id: group.id }) }] : []),
  ];
  return (
    <header className="z-30 flex min-h-(--shell-height) flex-wrap items-center gap-x-4 border-b border-line bg-surface px-4 max-lg:py-2 lg:sticky lg:top-0 lg:flex-nowrap">
      <span className="text-[0.9375rem] font-semibold tracking-tight">Rollscope</span>
      <span className="max-w-full truncate font-mono text-xs">{run}</span>
      <nav aria-label="Views" className="flex shrink-0 gap-1 self-stretch">
        {tabs.map(({ name, label, link }) => (
          <a key={name} href={`#${link}`} aria-current={name === tab ? "page" : undefined} className="tab">
            {label}
          </a>
        ))}
      </nav>
      <p className="min-w-0 truncate text-xs text-soft lg:ml-auto" title={where}>
        A saved copy of {count < total && `the first ${formatCount(count)} of `}
        {countOf(total, "experience")}
        {where && total !== 1 && (
          <>
            {" "}
            where <span className="font-mono text-ink">{where}</span>
          </>
        )}
      </p>
      {synthetic && <span className="badge shrink-0 bg-wash text-soft">Synthetic data</span>}
    </header>
  );
}

interface StepsProps {
  noun: "page" | "experience";
  /** From 1. */
  place: number;
  total: number;
  linkTo: (place: number) => string;
}

export function Steps({ noun, place, total, linkTo }: StepsProps) {
  const exists = (other: number) => other >= 1 && other <= total;
  const go = (other: number) => () => exists(other) && location.assign(`#${linkTo(other)}`);
  useKeys(noun === "page" ? { "[": go(place - 1), "]": go(place + 1) } : { k: go(place - 1), j: go(place + 1) });
  if (total < 2) return null;
  const step = (rel: "prev" | "next", other: number, Icon: typeof ChevronLeft) =>
    exists(other) ? (
      <a
        rel={rel}
        href={`#${linkTo(other)}`}
        className="button icon-only"
        aria-label={`${rel === "prev" ? "Previous" : "Next"} ${noun}`}
      >
        <Icon />
      </a>
    ) : (
      <span className="button icon-only" aria-disabled="true">
        <Icon />
      </span>
    );
  return (
    <div className="flex items-center gap-2.5 text-xs text-soft">
      {step("prev", place - 1, ChevronLeft)}
      {noun === "page" && "Page "}
      {formatCount(place)} of {formatCount(total)}
      {step("next", place + 1, ChevronRight)}
    </div>
  );
}
