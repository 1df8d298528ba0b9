type Listener = (entry: IntersectionObserverEntry) => void;

/** Reports when an element comes within a margin of the viewport or leaves it. One observer serves a thousand chunks. */
function watcher(rootMargin: string): (element: Element, listener: Listener) => () => void {
  const listeners = new WeakMap<Element, Listener>();
  let observer: IntersectionObserver | undefined;
  return (element, listener) => {
    observer ??= new IntersectionObserver(
      (entries) => {
        for (const entry of entries) listeners.get(entry.target)?.(entry);
      },
      { rootMargin },
    );
    listeners.set(element, listener);
    observer.observe(element);
    return () => observer?.unobserve(element);
  };
}

export const watchNearness = watcher("900px 0px");
export const watchScreen = watcher("0px");
