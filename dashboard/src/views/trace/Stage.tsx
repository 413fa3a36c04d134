import { Hourglass, ImageOff, ScanSearch } from "lucide-react";
import { useState } from "react";
import type { Task } from "../../api/client";
import { useImage } from "../../api/queries";
import { Pill } from "../../components/layout";
import { Empty, Problem } from "../../components/states";
import { isOver } from "../../format";
import { useScreen } from "../../screen/useScreen";
import { TakeoverButton, Viewer } from "../../screen/Viewer";
import { Filmstrip } from "./Filmstrip";
import { type Frame, nameOf } from "./frames";
import { Overlay } from "./Overlay";
import { type Scrubbing, Timeline } from "./Timeline";

interface Props extends Scrubbing {
  task?: Task;
  runId?: string;
  /** The screen that can be watched now. */
  live: string | undefined;
}

export function Stage({ task, runId, live, frames, position, onMove }: Props) {
  const isLive = position === "live";
  const [target, screen] = useScreen(isLive ? live : undefined);
  const [showsMarks, setShowsMarks] = useState(false);
  const frame = isLive ? frames.at(-1) : frames[position];
  const actions = isLive ? (frames.at(-2)?.actions ?? []) : frame?.isEarlier ? [] : (frame?.actions ?? []);
  const size = (frame ?? frames.at(-1))?.screenshot?.size;
  const hasOverlay = isLive ? !screen.hasControl && !!task?.is_live : true;

  return (
    <section className="card screen-card" aria-label="Screen">
      <header className="toolbar">
        <span className="where">
          {isLive ? (
            <Pill word={screen.state === "connected" ? "live" : "connecting"} />
          ) : frame ? (
            nameOf(frame.step)
          ) : (
            "Screen"
          )}
          {!isLive && frame?.isEarlier && frame.screenshot && <span className="quiet"> · an earlier screen</span>}
        </span>
        {frames.length > 0 && hasOverlay && (
          <button
            aria-pressed={showsMarks}
            title="The elements that Pilot read"
            onClick={() => setShowsMarks(!showsMarks)}
          >
            <ScanSearch /> Marks
          </button>
        )}
        {isLive && <TakeoverButton screen={screen} />}
      </header>
      <Problem error={isLive ? screen.error : null} />
      <div className={isLive ? "stage on-live" : "stage"} style={{ aspectRatio: size?.join(" / ") ?? "16 / 10" }}>
        {isLive ? <Viewer target={target} screen={screen} /> : <Screenshot task={task} frame={frame} />}
        {hasOverlay && runId && frame?.screenshot && (
          <Overlay runId={runId} screenshot={frame.screenshot} actions={actions} showsMarks={showsMarks} />
        )}
      </div>
      {frames.length > 0 && <Timeline frames={frames} position={position} onMove={onMove} hasLive={!!live} />}
      <Filmstrip frames={frames} position={position} onMove={onMove} />
    </section>
  );
}

function Screenshot({ task, frame }: { task?: Task; frame?: Frame }) {
  const image = useImage(frame?.screenshot?.image);
  if (image.error) return <Empty icon={ImageOff} title={image.error.message} />;
  if (frame?.screenshot) return image.data && <img src={image.data} alt={`${nameOf(frame.step)}: the screen`} />;
  if (task && !isOver(task)) {
    return (
      <Empty icon={Hourglass} title={task.status === "queued" ? "Waiting for its turn" : "Starting the desktop"} />
    );
  }
  return <Empty icon={ImageOff} title="No screen was kept" />;
}
