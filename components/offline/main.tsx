import { createRoot } from "react-dom/client";
import { deserialize } from "@/lib/replies/replies";
import type { SavedPage } from "@/lib/replies/saved-page";
import { SavedApp } from "./saved-app";

const saved = (name: string) =>
  Array.from(document.querySelectorAll(`[data-saved=${name}]`), ({ textContent }) => textContent);

const [page = "{}"] = saved("page");
const root = document.getElementById("page");
if (root) createRoot(root).render(<SavedApp page={deserialize<SavedPage>(page)} views={saved("view")} />);
