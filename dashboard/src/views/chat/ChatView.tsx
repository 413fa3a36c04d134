import { useMutation, useQuery } from "@tanstack/react-query";
import { MessageSquare, SendHorizontal } from "lucide-react";
import { useState } from "react";
import { Link } from "wouter";
import { api, content, ofTask, type RunEvent, type Task } from "../../api/client";
import { Form } from "../../components/forms";
import { PageHeader } from "../../components/layout";
import { Question } from "../../components/Question";
import { Empty, Loaded } from "../../components/states";
import { TaskHeader } from "../../components/TaskHeader";
import { useFollowing } from "../../components/useFollowing";
import { useSelection } from "../../selection";
import { entriesOf } from "./entries";
import "./chat.css";

export function ChatView() {
  const { id, query, events } = useSelection();
  if (id) {
    return (
      <div className="page filling">
        <Loaded query={query}>{(task) => <Chat key={id} task={task} events={events} />}</Loaded>
      </div>
    );
  }
  return (
    <div className="page">
      <PageHeader title="Chat">Steer a running task, answer its questions, and approve what is risky.</PageHeader>
      <div className="card">
        <Empty icon={MessageSquare} title="There is no task to talk to">
          <Link className="button primary" href="/task">
            Start a task
          </Link>
        </Empty>
      </div>
    </div>
  );
}

function Chat({ task, events }: { task: Task; events: RunEvent[] }) {
  const messages = useQuery({
    queryKey: ["task", task.task_id, "messages"],
    queryFn: () => content(api.GET("/api/tasks/{task_id}/messages", ofTask(task.task_id))),
  });
  const entries = entriesOf(events, messages.data?.filter((it) => it.id !== task.question?.id) ?? []);
  const log = useFollowing();

  return (
    <>
      <TaskHeader task={task} />
      <section className="card chat" aria-label="Conversation">
        <div ref={log} role="log" tabIndex={0}>
          {entries.length === 0 && <Empty icon={MessageSquare} title={task.reason || "Nothing has been said yet"} />}
          {entries.map(({ from, text, caption, actions }, index) => (
            <article key={index} className={`entry from-${from}`}>
              {caption && <small className="capital">{caption}</small>}
              <div>
                <p className="text">{text}</p>
                {actions?.map((action, index) => (
                  <code key={index}>{action}</code>
                ))}
              </div>
            </article>
          ))}
        </div>
        <footer className="stack">
          <Question task={task} />
          <Composer task={task} />
        </footer>
      </section>
    </>
  );
}

function Composer({ task }: { task: Task }) {
  const [text, setText] = useState("");
  const send = useMutation({
    mutationFn: () => content(api.POST("/api/tasks/{task_id}/messages", { ...ofTask(task.task_id), body: { text } })),
    onSuccess: () => setText(""),
  });
  const listens = task.is_live && task.status !== "queued";
  return (
    <Form onSubmit={() => send.mutate()} error={send.error}>
      <div className="row nowrap">
        <input
          aria-label="Message"
          placeholder={
            listens
              ? "Steer Pilot. It reads this with its next screen."
              : "Only a task that is running here can be steered."
          }
          disabled={!listens}
          value={text}
          onChange={(event) => setText(event.target.value)}
        />
        <button className="primary" disabled={!listens || !text.trim() || send.isPending}>
          <SendHorizontal /> Send
        </button>
      </div>
    </Form>
  );
}
