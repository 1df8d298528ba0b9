import type { Metadata } from "next";
import { createLoader, type SearchParams } from "nuqs/server";
import type { ReactNode } from "react";
import { filteredPage } from "@/app/filtered-page";
import { CardList } from "@/components/pages/card-list";
import { LazyEmptyList } from "@/components/pages/lazy-empty-list";
import { LazyTablePage } from "@/components/pages/lazy-table-page";
import { ListControls } from "@/components/pages/list-controls";
import { currentHost } from "@/db/host";
import type { Answer, Page as ListPage } from "@/lib/replies/replies";
import { serialize } from "@/lib/replies/replies";
import { href, listParams } from "@/lib/url/params";

export const metadata: Metadata = { title: "Experiences" };

export default async function Page({ searchParams }: { searchParams: Promise<SearchParams> }) {
  const params = await createLoader(listParams)(searchParams);
  const { reports } = currentHost();
  const framed = ({ items, run, complete, total, page, size }: Answer & ListPage<unknown>, body: ReactNode) => {
    const list = { run, complete, total, page, size, shown: items.length };
    // A page that was read before the index had any row lacks its findings.
    const isSettled = items.length === size && total > 0 && !params.where;
    return {
      controls: <ListControls params={params} list={list} />,
      body: items.length > 0 ? body : <LazyEmptyList noun="experience" list={list} here={href.experiences(params)} />,
      refresh: params.sort ? "on-request" : isSettled ? "when-ready" : "always",
    } as const;
  };
  return params.layout === "table"
    ? filteredPage("experiences", params, reports.table(params), (table) =>
        framed(table, <LazyTablePage table={serialize(table)} params={params} />),
      )
    : filteredPage("experiences", params, reports.cards(params), (cards) =>
        framed(cards, <CardList items={cards.items} sort={params.sort} size={params.size} />),
      );
}
