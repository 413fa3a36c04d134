/** How figures and statuses read. The words and tones are those of a run's report. */

export type Tone = "good" | "bad" | "doubt" | "busy" | "neutral";

const TONES: [Tone, string[]][] = [
  ["good", ["succeeded", "confirmed", "passed", "live"]],
  ["bad", ["failed", "infeasible", "stuck", "out_of_budget", "error", "refused", "rejected"]],
  ["doubt", ["unverified", "halted", "stopped", "no_effect", "in_doubt", "undecided", "paused", "waiting"]],
  ["busy", ["running", "pausing", "changed"]],
];

export const toneOf = (word: string): Tone => TONES.find(([, words]) => words.includes(word))?.[0] ?? "neutral";
export const spaced = (word: string) => word.replaceAll("_", " ");
export const verdict = (passed?: boolean | null) => (passed == null ? "undecided" : passed ? "passed" : "rejected");
export const isOver = ({ status }: { status: string }) => !["queued", "running", "paused"].includes(status);
export const percent = (share: number) => `${Math.round(100 * share)}%`;
export const counted = (count: number, noun: string) => `${count.toLocaleString()} ${noun}${count === 1 ? "" : "s"}`;
export const valueText = (value: unknown) => (typeof value === "string" ? value : JSON.stringify(value));
export const lines = (text: string) => text.split("\n").flatMap((line) => line.trim() || []);

export function duration(seconds: number) {
  if (seconds < 0.9995) return `${(seconds * 1000).toFixed(seconds && seconds < 0.01 ? 1 : 0)} ms`;
  if (seconds < 59.95) return `${seconds.toFixed(1)} s`;
  const minutes = Math.floor(Math.round(seconds) / 60);
  return minutes < 60
    ? `${minutes} min ${Math.round(seconds) % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

export const dollars = (cost?: number | null) =>
  cost == null ? "unknown" : `$${cost.toFixed(cost > 0 && cost < 0.1 ? 4 : 2)}`;

export function when(at: number) {
  const date = new Date(at * 1000);
  const day = date.toDateString() === new Date().toDateString() ? {} : ({ month: "short", day: "numeric" } as const);
  return date.toLocaleString([], { ...day, hour: "numeric", minute: "2-digit" });
}
