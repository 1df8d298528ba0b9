"use client";

import { NuqsAdapter } from "nuqs/adapters/next/app";
import { type ReactNode, useState } from "react";
import { LinkComponent } from "@/components/ui/link";
import { RouterLink } from "./router-link";
import type { Theme } from "./theme";
import { ThemeState } from "./theme-switch";

export function Providers({ theme, children }: { theme: Theme; children: ReactNode }) {
  return (
    <NuqsAdapter>
      <LinkComponent value={RouterLink}>
        <ThemeState value={useState(theme)}>{children}</ThemeState>
      </LinkComponent>
    </NuqsAdapter>
  );
}
