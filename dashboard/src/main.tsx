import { QueryClientProvider } from "@tanstack/react-query";
import { StrictMode } from "react";
import { createRoot } from "react-dom/client";
import { queryClient } from "./api/client";
import { takeKeyFromLink } from "./api/session";
import "./styles/index.css";
import { App } from "./App";

await takeKeyFromLink();
// A link that is pasted into an open tab does not load the page again.
addEventListener("hashchange", () => void takeKeyFromLink());

createRoot(document.getElementById("root")!).render(
  <StrictMode>
    <QueryClientProvider client={queryClient}>
      <App />
    </QueryClientProvider>
  </StrictMode>,
);
