import { Hand, LoaderCircle, Undo2 } from "lucide-react";
import type { KeyboardEvent, Ref } from "react";
import type { Screen } from "./useScreen";
import "./screen.css";

export function Viewer({ target, screen }: { target: Ref<HTMLDivElement>; screen: Screen }) {
  // Tab and every other key belong to the sandbox, so the keyboard needs one way out.
  const leave = (event: KeyboardEvent) => {
    if (screen.hasControl && event.key === "Escape" && event.shiftKey) {
      event.stopPropagation();
      screen.handBack();
      document.getElementById("takeover")?.focus();
    }
  };
  return (
    <>
      <div
        ref={target}
        className={screen.hasControl ? "viewer in-control" : "viewer"}
        role="application"
        aria-label="Live screen"
        onKeyDownCapture={leave}
      />
      {screen.state !== "connected" && (
        <p className="curtain" role="status">
          <LoaderCircle className="spinning" />
          {screen.state === "lost" ? "The screen is gone. Trying again…" : "Connecting to the screen…"}
        </p>
      )}
    </>
  );
}

export function TakeoverButton({ screen }: { screen: Screen }) {
  const isOurs = screen.hasControl || screen.isWaiting;
  return (
    <>
      {screen.hasControl && (
        <span className="quiet">
          You have the mouse and keyboard. <kbd>Shift</kbd> <kbd>Esc</kbd> hands back.
        </span>
      )}
      {screen.isWaiting && <span className="quiet">Waiting for Pilot to let go…</span>}
      {screen.isHeldByOther && <span className="quiet">Another viewer has taken over.</span>}
      <button
        id="takeover"
        className={screen.hasControl ? "primary" : ""}
        disabled={screen.state !== "connected" || screen.isHeldByOther}
        onClick={isOurs ? screen.handBack : screen.takeOver}
      >
        {isOurs ? <Undo2 /> : <Hand />}
        {isOurs ? "Hand back" : "Take over"}
      </button>
    </>
  );
}
