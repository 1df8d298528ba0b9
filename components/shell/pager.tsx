"use client";

import { useState } from "react";
import { useScope } from "@/components/ui/scope";
import { formatCount } from "@/lib/model/wording";
import { amended, MAX_PAGE_SIZE } from "@/lib/url/params";
import { StepLink } from "./step-link";

interface Props {
  page: number;
  pages: number;
  /** A link to any page of the list. */
  base: string;
  prefetch?: boolean;
  /** The id of the list's element, where it is not at the top of its page. */
  anchor?: string;
}

export function Pager({ page, pages: count, base, prefetch, anchor }: Props) {
  const { navigate } = useScope();
  const pages = Math.max(count, 1);
  const linkTo = (to: number) => amended(base, { page: to }) + (anchor ? `#${anchor}` : "");
  const linkIf = (possible: boolean, to: number) => (possible ? linkTo(to) : undefined);
  return (
    <nav aria-label="Pages" className="flex items-center gap-1 text-xs text-soft">
      <StepLink rel="first" label="First page" href={linkIf(page > 1, 1)} />
      <StepLink
        rel="prev"
        label="Previous page"
        shortcut="["
        prefetch={prefetch}
        href={linkIf(page > 1, Math.min(page - 1, pages))}
      />
      <span className="mx-1.5 flex items-center gap-2">
        Page
        <NumberEntry key={base} label="Page number" value={page} most={pages} onEnter={(to) => navigate(linkTo(to))} />
        of {formatCount(pages)}
      </span>
      <StepLink rel="next" label="Next page" shortcut="]" prefetch={prefetch} href={linkIf(page < pages, page + 1)} />
      <StepLink rel="last" label="Last page" href={linkIf(page !== pages, pages)} />
    </nav>
  );
}

export function PageSize({ size, onChange }: { size: number; onChange: (size: number) => void }) {
  return (
    <div className="flex items-center gap-2 text-xs text-soft max-sm:hidden">
      <NumberEntry key={size} label="Experiences per page" value={size} most={MAX_PAGE_SIZE} onEnter={onChange} />
      per page
    </div>
  );
}

interface EntryProps {
  label: string;
  value: number;
  most: number;
  onEnter: (value: number) => void;
}

function NumberEntry({ label, value, most, onEnter }: EntryProps) {
  const [typed, setTyped] = useState(String(value));
  const commit = () => {
    const number = Number.parseInt(typed.replace(/[\s,]/g, ""), 10);
    if (number === value) return;
    const next = Number.isNaN(number) ? value : Math.min(Math.max(number, 1), most);
    setTyped(String(next));
    if (next !== value) onEnter(next);
  };
  return (
    <input
      aria-label={label}
      title={`1 to ${formatCount(most)}`}
      inputMode="numeric"
      className="field text-center text-sm"
      style={{ width: `calc(${Math.max(String(most).length, 2)}ch + 1.5rem)` }}
      value={typed}
      onChange={(event) => setTyped(event.target.value)}
      onFocus={(event) => event.target.select()}
      onBlur={commit}
      onKeyDown={(event) => event.key === "Enter" && event.currentTarget.blur()}
    />
  );
}
