import { useMutation } from "@tanstack/react-query";
import { KeyRound, Play } from "lucide-react";
import { useLocation } from "wouter";
import { api, content, type Schemas } from "../../api/client";
import { useServerState } from "../../api/queries";
import { Form } from "../../components/forms";
import { optionsIn, RunOptions } from "../../components/RunOptions";
import { Advice } from "../../components/states";
import { linkTo } from "../../selection";

export function NewTask() {
  const [, navigate] = useLocation();
  const problem = useServerState().data?.model_problem;
  const submit = useMutation({
    mutationFn: (body: Schemas["TaskRequest"]) => content(api.POST("/api/tasks", { body })),
    onSuccess: (task) => navigate(linkTo("trace", task.task_id)),
  });
  return (
    <Form onSubmit={(field) => submit.mutate({ instruction: field("task"), ...optionsIn(field) })} error={submit.error}>
      <textarea name="task" aria-label="Instruction" required rows={3} placeholder="What should Pilot do?" />
      <RunOptions />
      {problem && (
        <p className="callout doubt">
          <KeyRound /> <Advice text={problem} />
        </p>
      )}
      <button className="primary" disabled={submit.isPending}>
        <Play /> Start
      </button>
    </Form>
  );
}
