import {
  BookOpen,
  Brain,
  FileCode,
  Layers,
  ListChecks,
  MessageSquare,
  MonitorPlay,
  SlidersHorizontal,
  WifiOff,
} from "lucide-react";
import { type ReactNode, useEffect } from "react";
import { Link, useLocation } from "wouter";
import { queryClient } from "../api/client";
import { useServerState } from "../api/queries";
import logo from "../logo.svg";
import { linkTo, useSelection } from "../selection";
import { ThemeSwitch } from "./ThemeSwitch";
import "./shell.css";

const VIEWS = [
  ["Trace", MonitorPlay],
  ["Task", ListChecks],
  ["Chat", MessageSquare],
  ["Playbooks", BookOpen],
  ["Cascade", Layers],
  ["Memory", Brain],
  ["Settings", SlidersHorizontal],
] as const;

export function Shell({ children }: { children: ReactNode }) {
  const [path] = useLocation();
  const { id, isChosen, isBroken } = useSelection();
  const state = useServerState();
  const current = VIEWS.find(([name]) => path === `/${name.toLowerCase()}`)?.[0] ?? "Trace";
  const asking = state.data?.tasks.filter((task) => task.question) ?? [];
  const chosen = isChosen ? id : null;

  useEffect(() => {
    document.title = `${asking.length ? `(${asking.length}) ` : ""}${current} · Pilot`;
  }, [current, asking.length]);

  useEffect(() => {
    // What failed to load while the server was away is fetched when it is back.
    if (state.isError) return () => void queryClient.invalidateQueries();
  }, [state.isError]);

  return (
    <div className="shell">
      <a className="skip" href="#content">
        Skip to the content
      </a>
      <aside className="sidebar">
        <div className="brand">
          <img src={logo} alt="" width={26} height={26} />
          Pilot
        </div>
        <nav aria-label="Views">
          {VIEWS.map(([name, Icon]) => (
            <Link
              key={name}
              href={linkTo(name.toLowerCase(), (name === "Chat" && asking[0]?.task_id) || chosen)}
              aria-current={name === current ? "page" : undefined}
            >
              <Icon />
              {name}
              {name === "Chat" && asking.length > 0 && (
                <span className="badge" title="Waiting for an answer">
                  {asking.length}
                </span>
              )}
            </Link>
          ))}
        </nav>
        <footer>
          {state.data && (
            <dl>
              <dt>Model</dt>
              <dd title={state.data.model_problem ?? state.data.model ?? ""}>{state.data.model ?? "None set"}</dd>
              <dt>Tasks</dt>
              <dd>{state.data.tasks.length ? `${state.data.tasks.length} under way` : "Idle"}</dd>
            </dl>
          )}
          <div className="row spread">
            <ThemeSwitch />
            <a className="button plain" href="/docs" target="_blank">
              <FileCode /> API
            </a>
          </div>
        </footer>
      </aside>
      <main id="content" tabIndex={-1}>
        {(state.isError || isBroken) && (
          <p className="offline" role="status">
            <WifiOff /> The connection to the server is lost. Reconnecting…
          </p>
        )}
        {children}
      </main>
    </div>
  );
}
