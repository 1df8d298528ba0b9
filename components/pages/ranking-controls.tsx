import { Pager } from "@/components/shell/pager";
import { PassRule } from "@/components/shell/pass-rule";
import { countOf } from "@/lib/model/wording";
import type { Page } from "@/lib/replies/replies";

interface Props {
  noun: string;
  list: Omit<Page<never>, "items">;
  /** A link to the page itself. */
  here: string;
  anchor?: string;
}

export function ListTotal({ noun, list: { total, page, size }, here, anchor }: Props) {
  return (
    <>
      <p className="text-xs text-soft">{countOf(total, noun)}</p>
      {(total > size || page > 1) && <Pager page={page} pages={Math.ceil(total / size)} base={here} anchor={anchor} />}
    </>
  );
}

export function RankingControls(props: Props) {
  return (
    <>
      <PassRule />
      <ListTotal {...props} />
    </>
  );
}
