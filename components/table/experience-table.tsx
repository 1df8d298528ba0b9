import clsx from "clsx";
import { X } from "lucide-react";
import { FilterValue } from "@/components/filter/filter-value";
import { SeverityIcon } from "@/components/findings/finding-badge";
import { MiniTimeline } from "@/components/timeline/mini-timeline";
import { Link } from "@/components/ui/link";
import { hitsIn, markedText } from "@/components/ui/marked-text";
import { useScope } from "@/components/ui/scope";
import { isTextField } from "@/lib/filter/fields";
import { shownIn } from "@/lib/filter/highlights";
import { parseField } from "@/lib/filter/parse";
import { valueOfJson } from "@/lib/filter/values";
import type { Json } from "@/lib/model/json";
import { formatNumber } from "@/lib/model/wording";
import type { Table } from "@/lib/replies/replies";
import { arrangementOf, href, type ListParams } from "@/lib/url/params";
import { SortHeader } from "./sort-header";

interface Props {
  table: Table;
  params: ListParams;
  selected: string | undefined;
  onSelect: (id: string) => void;
}

export function ExperienceTable({ table: { columns, items }, params, selected, onSelect }: Props) {
  const { scope } = useScope();
  const inList = { ...scope, ...arrangementOf(params) };
  const sorted = { sort: params.sort, linkTo: (sort: string) => href.experiences({ ...params, sort, page: 1 }) };
  const numeric = columns.map((_, nth) => items.some(({ cells }) => typeof cells[nth] === "number"));
  const hasTimelines = items.some(({ segments }) => segments);
  const removal = (column: string) => (
    <Link
      href={href.experiences({ ...params, columns: columns.filter((other) => other !== column) })}
      aria-label={`Remove the column ${column}`}
      className="opacity-0 group-hover/header:opacity-100 focus-visible:opacity-100"
    >
      <X />
    </Link>
  );
  return (
    <table className="data-table font-mono">
      <thead>
        <tr>
          <SortHeader name="id" {...sorted}>
            id
          </SortHeader>
          {hasTimelines && <th>Timeline</th>}
          {columns.map((column, nth) => (
            <SortHeader
              key={column}
              name={column}
              numeric={numeric[nth]}
              extra={columns.length > 1 && removal(column)}
              {...sorted}
            >
              {column}
            </SortHeader>
          ))}
        </tr>
      </thead>
      <tbody>
        {items.map(({ id, digest, unreadable, segments, findings, gapAt, cells }, place) => (
          <tr
            // biome-ignore lint/suspicious/noArrayIndexKey: ids can repeat on a page that was read ahead of the index
            key={`${place} ${id}`}
            data-experience={id}
            aria-current={id === selected}
            className="cursor-pointer"
            onClick={() => onSelect(id)}
          >
            <td>
              <Link
                className={clsx("link", unreadable && "text-danger")}
                href={href.experience({ ...inList, digest, id })}
                onClick={(event) => event.stopPropagation()}
              >
                {id}
              </Link>
              {findings.map(({ rule, severity, title }) => (
                <span key={rule} title={`${title} (${rule})`} className="ml-1 inline-flex align-middle">
                  <SeverityIcon severity={severity} />
                </span>
              ))}
            </td>
            {hasTimelines && <td>{segments && <MiniTimeline segments={segments} />}</td>}
            {columns.map((column, nth) => (
              <td
                key={column}
                className={clsx(numeric[nth] && "text-right", isTextField(column) ? "fills" : "max-w-56 truncate")}
              >
                <Cell column={column} json={cells[nth] ?? null} />
                {column.endsWith("logprob_gap") && gapAt !== undefined && (
                  <Link
                    className="link ml-2"
                    href={href.experience({ ...inList, digest, id, token: gapAt, signal: "sampler_gap" })}
                    onClick={(event) => event.stopPropagation()}
                    title="The token with the largest gap"
                  >
                    token {gapAt}
                  </Link>
                )}
              </td>
            ))}
          </tr>
        ))}
      </tbody>
    </table>
  );
}

function Cell({ column, json }: { column: string; json: Json }) {
  const { highlights } = useScope();
  const value = valueOfJson(json);
  if (value === undefined) return <span className="text-faint">—</span>;
  if (isTextField(column)) return markedText(String(value), hitsIn(String(value), highlights[shownIn(column)]));
  if (column === "finding" || (column === "tool" && !String(value).endsWith("…"))) {
    return String(value)
      .split(", ")
      .map((name) => (
        <span key={name} className="mr-2">
          <FilterValue field={column} value={name}>
            {markedText(name, [])}
          </FilterValue>
        </span>
      ));
  }
  const text = typeof value === "number" ? formatNumber(value, 4) : markedText(String(value), []);
  // A value that was cut short would match nothing.
  if (typeof value === "string" && value.endsWith("…")) return text;
  return (
    <FilterValue field={parseField(column)} value={value}>
      {text}
    </FilterValue>
  );
}
