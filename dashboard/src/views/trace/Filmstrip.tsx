import { useImage } from "../../api/queries";
import { type Frame, nameOf } from "./frames";
import type { Scrubbing } from "./Timeline";

/** Each is a whole screenshot, so only those around the position are fetched. */
const SHOWN = 5;

export function Filmstrip({ frames, position, onMove }: Scrubbing) {
  const current = position === "live" ? undefined : frames[position];
  const starts = frames.filter((frame, index) => frame.screenshot && frame.step !== frames[index - 1]?.step);
  const at = current ? starts.findIndex((it) => it.step === current.step) : starts.length;
  const first = Math.max(0, Math.min(at - Math.floor(SHOWN / 2), starts.length - SHOWN));
  if (starts.length === 0) return null;
  return (
    <div className="filmstrip" style={{ gridTemplateColumns: `repeat(${SHOWN}, 1fr)` }}>
      {starts.slice(first, first + SHOWN).map((frame) => (
        <button
          key={frames.indexOf(frame)}
          aria-label={`Show the screen: ${nameOf(frame.step)}`}
          aria-current={frame.step === current?.step}
          onClick={() => onMove(frames.indexOf(frame))}
        >
          <Thumbnail frame={frame} />
          {nameOf(frame.step)}
        </button>
      ))}
    </div>
  );
}

function Thumbnail({ frame }: { frame: Frame }) {
  const image = useImage(frame.screenshot?.image).data;
  return <span>{image && <img src={image} alt="" />}</span>;
}
