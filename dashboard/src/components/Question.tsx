import { useMutation } from "@tanstack/react-query";
import { MessageCircleQuestion, ShieldAlert } from "lucide-react";
import { api, content, ofTask, type Task } from "../api/client";
import { Form } from "./forms";

/** What a task is waiting to be told. One that has halted at its question is resumed by the answer. */
export function Question({ task }: { task: Task }) {
  const { question, task_id: id } = task;
  const answer = useMutation({
    mutationFn: async (text: string) => {
      await (question
        ? content(api.POST("/api/tasks/{task_id}/answer", { ...ofTask(id), body: { question_id: question.id, text } }))
        : content(api.POST("/api/tasks/{task_id}/resume", { ...ofTask(id), body: { answer: text } })));
    },
  });
  const text = question?.text ?? task.halted_at;
  if (!text) return null;
  const isApproval = /^Allow .*\(yes\/no\)$/s.test(text);
  const title = isApproval ? "Pilot needs your approval" : "Pilot has a question";
  return (
    <section className="question" aria-label={title}>
      {isApproval ? <ShieldAlert /> : <MessageCircleQuestion />}
      <Form key={question?.id} onSubmit={(field) => answer.mutate(field("answer") || "no")} error={answer.error}>
        <div role="alert">
          <h2>{title}</h2>
          {isApproval ? <Request text={text} /> : <p className="text">{text}</p>}
        </div>
        {isApproval ? (
          <div className="row">
            <button type="button" className="primary" disabled={answer.isPending} onClick={() => answer.mutate("yes")}>
              Approve
            </button>
            <button disabled={answer.isPending}>Deny</button>
          </div>
        ) : (
          <div className="row nowrap">
            <input name="answer" aria-label="Answer" required autoComplete="off" />
            <button className="primary" disabled={answer.isPending}>
              Answer
            </button>
          </div>
        )}
      </Form>
    </section>
  );
}

/** The action is set apart, so that what is being allowed can be read character by character. */
function Request({ text }: { text: string }) {
  const [, action, risk] = /^Allow (.*)\? (It .*) \(yes\/no\)$/s.exec(text) ?? [];
  if (!action) return <p className="text">{text}</p>;
  return (
    <>
      <p className="quiet">{risk}</p>
      <pre tabIndex={0}>{action}</pre>
    </>
  );
}
