import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { CircleAlert, MonitorPlay, Plus } from "lucide-react";
import { useState } from "react";
import { Link, useSearchParams } from "wouter";
import { api, content, ofTask, type Task } from "../../api/client";
import { useServerState } from "../../api/queries";
import { useEvents } from "../../api/useEvents";
import { Card, PageHeader } from "../../components/layout";
import { Question } from "../../components/Question";
import { Advice, Empty, Loaded, Loading } from "../../components/states";
import { TaskHeader } from "../../components/TaskHeader";
import { isOver } from "../../format";
import { useSelection } from "../../selection";
import { NewTask } from "../task/NewTask";
import { framesOf } from "./frames";
import { Stage } from "./Stage";
import { Steps } from "./Steps";
import "./trace.css";

export function TraceView() {
  const { id, query, isSettled } = useSelection();
  const state = useServerState();
  return (
    <div className="page filling">
      <Loaded query={state}>
        {() => {
          if (!id) return isSettled ? <Idle /> : <Loading />;
          return <Loaded query={query}>{(task) => <Traced key={id} task={task} />}</Loaded>;
        }}
      </Loaded>
    </div>
  );
}

/** A started desktop that can be watched: the task's own, or else the one that the next task would get. */
function useDesktop(task?: Task) {
  const state = useServerState().data;
  const watchable = state?.desktops.filter((it) => it.can_be_watched).map((it) => it.name) ?? [];
  return watchable.find((name) => (task ? task.desktop.split(" ")[0] === name : name === state?.default_desktop));
}

function Idle() {
  const desktop = useDesktop();
  return (
    <>
      <PageHeader title="Trace">The screen as Pilot works, and each step with its thought and outcome.</PageHeader>
      <div className="trace">
        {desktop ? (
          <Stage live={desktop} frames={[]} position="live" onMove={() => {}} />
        ) : (
          <div className="card centered">
            <Empty icon={MonitorPlay} title="Nothing has run yet">
              <p>Start a task, and its sandbox appears here.</p>
            </Empty>
          </div>
        )}
        <div className="scrolls">
          <Card title="New task">
            <NewTask />
          </Card>
        </div>
      </div>
    </>
  );
}

function Traced({ task }: { task: Task }) {
  const { isChosen } = useSelection();
  const wantedStep = useSearchParams()[0].get("step");
  const runId = task.latest_row ?? task.task_id;
  useEvents(task.latest_row ?? undefined);
  const trace = useQuery({
    queryKey: ["task", runId, "trace"],
    queryFn: task.model ? () => content(api.GET("/api/tasks/{task_id}/trace", ofTask(runId))) : skipToken,
    // A batch moves on to a new run every second or two.
    placeholderData: keepPreviousData,
  });
  const [own, next] = [useDesktop(task), useDesktop()];
  const live = task.screen ?? (isChosen ? own : (next ?? own));
  const frames = framesOf(trace.data);
  const [moved, setMoved] = useState<number | "live" | null>(task.is_live || !isChosen ? "live" : null);
  const linked = frames.findIndex((it) => `${it.step?.number}` === wantedStep);
  const wanted = moved ?? (linked >= 0 ? linked : task.is_live ? "live" : Infinity);
  const position =
    wanted === "live" && live ? wanted : Math.min(wanted === "live" ? Infinity : wanted, frames.length - 1);

  return (
    <>
      <TaskHeader task={task}>
        {isOver(task) && (
          <Link className="button primary" href="/task">
            <Plus /> New task
          </Link>
        )}
      </TaskHeader>
      <Question task={task} />
      {isOver(task) && !task.model && position !== "live" ? (
        <div className="card">
          <Empty icon={CircleAlert} title="This task never started">
            <p className="text">
              <Advice text={task.reason} />
            </p>
          </Empty>
        </div>
      ) : (
        <div className="trace">
          <Stage
            task={task}
            runId={trace.isPlaceholderData ? undefined : runId}
            live={live}
            frames={frames}
            position={position}
            onMove={setMoved}
          />
          <Steps task={task} trace={trace} frames={frames} position={position} onMove={setMoved} />
        </div>
      )}
    </>
  );
}
