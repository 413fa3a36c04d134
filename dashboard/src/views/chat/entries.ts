import type { RunEvent, Schemas } from "../../api/client";
import { spaced } from "../../format";

export interface Entry {
  at: number;
  from: "person" | "pilot" | "system";
  text: string;
  caption?: string;
  actions?: string[];
}

/** What was said, in order: the run's events and the server's messages. */
export function entriesOf(events: RunEvent[], messages: Schemas["Message"][]): Entry[] {
  const heard = (text: string) => events.some((event) => event.kind === "told" && event.text === text);
  const said = messages.map(({ at, kind, text }): Entry => {
    if (kind === "told") return { at, from: "person", text, caption: heard(text) ? "Read by Pilot" : "Sent" };
    return {
      at,
      text,
      ...(kind === "answer" ? { from: "person", caption: "Answer" } : { from: "pilot", caption: kind }),
    };
  });
  const told = events.flatMap((event) => {
    const entry = entryOf(event);
    return entry ? [{ at: event.at ?? 0, ...entry }] : [];
  });
  return [...told, ...said].sort((a, b) => a.at - b.at);
}

function entryOf(event: RunEvent): Omit<Entry, "at"> | null {
  switch (event.kind) {
    case "run_started":
      return event.resumed
        ? { from: "system", text: "Resumed" }
        : { from: "person", text: event.task, caption: "Task" };
    case "decided":
      return {
        from: "pilot",
        text: event.thought || event.problem,
        actions: event.actions,
        caption: `Step ${event.step}`,
      };
    case "reflected":
      return { from: "pilot", text: event.text, caption: spaced(event.source) };
    case "paused":
      return { from: "system", text: event.paused ? "Pilot let go of the mouse and keyboard" : "Pilot went on" };
    case "noticed":
      return { from: "system", text: event.text };
    case "row_finished":
      return { from: "system", text: `Row ${event.row.row} of ${event.of_rows}: ${spaced(event.row.status)}` };
    case "run_finished": {
      const { summary, reason, status } = event.result;
      return { from: "pilot", text: [summary, reason].filter(Boolean).join("\n"), caption: spaced(status) };
    }
    default:
      return null;
  }
}
