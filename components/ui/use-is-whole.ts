import { useDeferredValue, useSyncExternalStore } from "react";

const subscribeToNothing = () => () => {};

/** False at first, so that what cannot be seen yet does not hold up what can. The server's page is always whole. */
export function useIsWhole(): boolean {
  const isFromServer = useSyncExternalStore(
    subscribeToNothing,
    () => false,
    () => true,
  );
  return useDeferredValue(true, isFromServer);
}
