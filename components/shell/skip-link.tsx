/** Focusable only for the moment, or every click on the page would focus it too. */
function focusMain(): void {
  const main = document.querySelector("main");
  main?.setAttribute("tabindex", "-1");
  main?.addEventListener("blur", () => main.removeAttribute("tabindex"), { once: true });
  main?.focus({ preventScroll: true });
}

/** A button, as a link to an anchor would change the address that people copy. */
export function SkipLink() {
  return (
    <button type="button" className="button fixed top-2.5 left-4 z-40 not-focus:sr-only" onClick={focusMain}>
      Skip to the content
    </button>
  );
}
