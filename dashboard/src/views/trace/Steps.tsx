import type { UseQueryResult } from "@tanstack/react-query";
import { Footprints } from "lucide-react";
import { useEffect } from "react";
import type { Schemas, Task } from "../../api/client";
import { Pill } from "../../components/layout";
import { Empty, Loaded } from "../../components/states";
import { useFollowing } from "../../components/useFollowing";
import { dollars, duration, isOver, spaced, toneOf } from "../../format";
import { type Deed, nameOf, type Step } from "./frames";
import type { Scrubbing } from "./Timeline";

export function Steps({
  task,
  trace,
  frames,
  position,
  onMove,
}: Scrubbing & { task: Task; trace: UseQueryResult<Schemas["Trace"]> }) {
  const current = position === "live" ? null : frames[position]?.step;
  const list = useFollowing(!current);
  const index = current && trace.data?.steps.indexOf(current);
  useEffect(() => {
    const shown = list.current?.querySelector<HTMLElement>("[aria-current=true]");
    if (shown) list.current?.scrollTo({ top: shown.offsetTop - 80 });
  }, [list, index]);

  const nothing = <Empty icon={Footprints} title={isOver(task) ? "No step was taken" : "No step yet"} />;
  const listed = ({ steps }: Schemas["Trace"]) =>
    steps.length === 0 ? (
      nothing
    ) : (
      <ol>
        {steps.map((step, index) => (
          <li key={index} className="step" aria-current={step === current}>
            <button className="step-name" onClick={() => onMove(frames.findIndex((it) => it.step === step))}>
              {nameOf(step)}
              <small>
                {duration(step.seconds)} {step.cost_usd ? ` · ${dollars(step.cost_usd)}` : ""}
              </small>
            </button>
            <StepBody step={step} isOver={isOver(task) || index < steps.length - 1} />
          </li>
        ))}
      </ol>
    );
  return (
    <section className="card steps" aria-label="Steps">
      <header>
        <h2>{task.latest_row ? "Steps of the latest row" : "Steps"}</h2>
      </header>
      <div ref={list}>
        {task.model ? <Loaded query={trace}>{listed}</Loaded> : nothing}
        {isOver(task) && task.reason && <p className={`callout text ${toneOf(task.status)}`}>{task.reason}</p>}
      </div>
    </section>
  );
}

function StepBody({ step, isOver }: { step: Step; isOver: boolean }) {
  const deeds = step.scenes.flatMap((it) => it.actions);
  const isCutShort = isOver || deeds.some((it) => toneOf(it.outcome ?? "") === "bad");
  return (
    <>
      {step.thought && <p className="text">{step.thought}</p>}
      {deeds.map((deed) => (
        <Action key={deed.number} deed={deed} isOver={isOver} />
      ))}
      {step.not_run.map((text, index) => (
        <div key={index} className="deed quiet">
          <b />
          <code>{text}</code>
          <small>
            <Pill word={isCutShort ? "not_run" : "pending"} />
          </small>
        </div>
      ))}
      {step.notes.map((note, index) => (
        <p key={index} className="note text">
          <b>{spaced(note.source)}</b> {note.text}
        </p>
      ))}
    </>
  );
}

function Action({ deed, isOver }: { deed: Deed; isOver: boolean }) {
  return (
    <div className="deed">
      <b className={deed.points.length ? "aimed" : ""}>{deed.number}</b>
      <code>{deed.text}</code>
      <small title={deed.detail}>
        <Pill word={deed.outcome ?? (isOver ? "in_doubt" : "running")} /> {deed.detail}
      </small>
    </div>
  );
}
