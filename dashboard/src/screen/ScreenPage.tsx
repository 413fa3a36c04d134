import { useEffect, useEffectEvent } from "react";
import { useSearchParams } from "wouter";
import { Problem } from "../components/states";
import logo from "../logo.svg";
import { useScreen } from "./useScreen";
import { TakeoverButton, Viewer } from "./Viewer";

/** One desktop in the whole window, as `pilot desktop view` opens it. */
export function ScreenPage() {
  const [given] = useSearchParams();
  const [name, controls] = [given.get("name") ?? "", given.get("control") === "1"];
  const [target, screen] = useScreen(name);
  const takeOver = useEffectEvent(screen.takeOver);

  useEffect(() => {
    document.title = `${name} · Pilot`;
    if (controls && screen.state === "connected") takeOver();
  }, [name, controls, screen.state]);

  return (
    <main className="screen-page">
      <header className="toolbar">
        <img src={logo} alt="" width={22} height={22} />
        <h1>{name}</h1>
        {controls ? <TakeoverButton screen={screen} /> : <span className="quiet">Watching only</span>}
      </header>
      <Problem error={screen.error} />
      <div className="stage">
        <Viewer target={target} screen={screen} />
      </div>
    </main>
  );
}
