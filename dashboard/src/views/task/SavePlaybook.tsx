import { useMutation } from "@tanstack/react-query";
import { BookPlus } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, content } from "../../api/client";
import { Dialog, DialogButtons, Field, Form } from "../../components/forms";
import { lines } from "../../format";

function assignment(line: string) {
  const found = /^([^=]+)=(.*)$/.exec(line);
  if (!found) throw new Error(`Write name=example, not ${line}`);
  return [found[1]!.trim(), found[2]!.trim()] as const;
}

export function SavePlaybook({ id }: { id: string }) {
  const [isOpen, setOpen] = useState(false);
  const [, navigate] = useLocation();
  const save = useMutation({
    mutationFn: (field: (name: string) => string) => {
      const params = Object.fromEntries(lines(field("params")).map(assignment));
      return content(api.POST("/api/playbooks", { body: { task_id: id, name: field("name").trim(), params } }));
    },
    onSuccess: ({ name }) => navigate(`/playbooks?name=${encodeURIComponent(name)}`),
  });
  return (
    <>
      <button onClick={() => setOpen(true)}>
        <BookPlus /> Save as playbook
      </button>
      {isOpen && (
        <Dialog title="Save as playbook" onClose={() => setOpen(false)}>
          <Form onSubmit={save.mutate} error={save.error}>
            <Field label="Name">
              <input name="name" required placeholder="enter-order" />
            </Field>
            <Field
              label="Parameters"
              hint="A name=example on each line. Each example in the run becomes that parameter."
            >
              <textarea name="params" rows={3} className="mono" placeholder="customer=Ada Lovelace" />
            </Field>
            <DialogButtons>
              <button className="primary" disabled={save.isPending}>
                Save
              </button>
            </DialogButtons>
          </Form>
        </Dialog>
      )}
    </>
  );
}
