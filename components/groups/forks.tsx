import { TokenChips } from "@/components/tokens/token-chips";
import type { Fork } from "@/lib/replies/analyses";

/** The token that an answer chose at each place where it parts from siblings, over its logprob there. */
export function Forks({ forks, linkTo }: { forks: Fork[]; linkTo: (token: number) => string }) {
  const tokens = forks.flatMap(({ token }) => token ?? []);
  const endsAtFork = forks.some(({ token }) => token === null);
  if (tokens.length === 0 && !endsAtFork) return null;
  return (
    <div className="flex items-start gap-2 border-b border-line px-4 py-1.5">
      <h4 className="shrink-0 pt-2.5 text-xs text-soft">Forks at</h4>
      <div className="flex flex-wrap items-start gap-1">
        {tokens.map((token) => (
          <span key={token.index} className="flex flex-col items-center">
            <TokenChips tokens={[token]} linkTo={linkTo} />
            <span className="font-mono text-2xs text-faint" title="The token's index">
              {token.index}
            </span>
          </span>
        ))}
        {endsAtFork && <span className="h-13 pt-2.5 text-xs text-soft italic">its end</span>}
      </div>
    </div>
  );
}
