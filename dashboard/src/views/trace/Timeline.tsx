import { ChevronLeft, ChevronRight, Radio } from "lucide-react";
import { toneOf } from "../../format";
import { type Frame, nameOf } from "./frames";

export interface Scrubbing {
  frames: Frame[];
  position: number | "live";
  onMove: (position: number | "live") => void;
}

function toneOfFrame({ actions }: Frame) {
  const tones = actions.map((it) => toneOf(it.outcome ?? ""));
  return (["bad", "doubt", "good", "busy"] as const).find((tone) => tones.includes(tone)) ?? "neutral";
}

export function Timeline({ frames, position, onMove, hasLive }: Scrubbing & { hasLive: boolean }) {
  const last = frames.length - 1;
  const at = position === "live" ? last : position;
  return (
    <footer className="timeline">
      <button className="plain icon" aria-label="Previous screen" onClick={() => onMove(Math.max(0, at - 1))}>
        <ChevronLeft />
      </button>
      <div className="track">
        {frames.map((frame, index) => (
          <i key={index} className={`${toneOfFrame(frame)} ${index === position ? "current" : ""}`} />
        ))}
        <input
          type="range"
          aria-label="Timeline"
          aria-valuetext={nameOf(frames[at]?.step ?? null)}
          max={last}
          value={at}
          style={{ paddingInline: `${50 / frames.length}%` }}
          onChange={(event) => onMove(event.target.valueAsNumber)}
        />
      </div>
      <button className="plain icon" aria-label="Next screen" onClick={() => onMove(Math.min(last, at + 1))}>
        <ChevronRight />
      </button>
      {hasLive && (
        <button aria-pressed={position === "live"} onClick={() => onMove("live")}>
          <Radio /> Live
        </button>
      )}
    </footer>
  );
}
