import { autoUpdate, computePosition, flip, hide, offset, shift } from "@floating-ui/dom";

/** Keeps a tooltip beside its token, until the function that it returns is called. */
export function followToken(token: HTMLElement, tooltip: HTMLElement): () => void {
  return autoUpdate(token, tooltip, async () => {
    const { x, y, middlewareData } = await computePosition(token, tooltip, {
      strategy: "fixed",
      placement: "bottom-start",
      middleware: [offset(6), flip({ padding: 8 }), shift({ padding: 8 }), hide()],
    });
    tooltip.style.translate = `${Math.round(x)}px ${Math.round(y)}px`;
    tooltip.style.visibility = middlewareData.hide?.referenceHidden ? "hidden" : "visible";
  });
}
