import { useMutation } from "@tanstack/react-query";
import { Trash2 } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useEffect, useRef, useState } from "react";
import { Problem } from "./states";

export function Field({ label, hint, children }: { label: string; hint?: string; children: ReactNode }) {
  return (
    <div className="field">
      <label>
        <span>{label}</span>
        {children}
      </label>
      {hint && <small>{hint}</small>}
    </div>
  );
}

interface FormProps {
  onSubmit: (fields: (name: string) => string) => void;
  error?: Error | null;
  children: ReactNode;
}

/** Ctrl+Enter submits it from a text area too. */
export function Form({ onSubmit, error, children }: FormProps) {
  const onKeyDown = (event: KeyboardEvent<HTMLFormElement>) => {
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) {
      event.preventDefault();
      event.currentTarget.requestSubmit();
    }
  };
  return (
    <form
      className="stack"
      onKeyDown={onKeyDown}
      onSubmit={(event) => {
        event.preventDefault();
        const data = new FormData(event.currentTarget);
        onSubmit((name) => (data.get(name) as string | null) ?? "");
      }}
    >
      {children}
      <Problem error={error} />
    </form>
  );
}

export function Dialog({ title, onClose, children }: { title: string; onClose: () => void; children: ReactNode }) {
  const dialog = useRef<HTMLDialogElement>(null);
  useEffect(() => dialog.current?.showModal(), []);
  return (
    <dialog ref={dialog} className="card stack" aria-label={title} onClose={onClose}>
      <h2>{title}</h2>
      {children}
    </dialog>
  );
}

/** Closing a dialog, unlike removing it, gives the focus back to where it was. */
export function DialogButtons({ children }: { children: ReactNode }) {
  return (
    <div className="row end">
      <button type="button" onClick={(event) => event.currentTarget.closest("dialog")?.close()}>
        Cancel
      </button>
      {children}
    </div>
  );
}

interface RemovalProps {
  verb: string;
  what: string;
  consequence: string;
  remove: () => Promise<unknown>;
}

export function RemoveButton({ verb, what, consequence, remove }: RemovalProps) {
  const [isAsking, setAsking] = useState(false);
  const removal = useMutation({ mutationFn: remove, onSuccess: () => setAsking(false) });
  const label = `${verb} ${what}`;
  return (
    <>
      <button className="plain icon" aria-label={label} title={label} onClick={() => setAsking(true)}>
        <Trash2 />
      </button>
      {isAsking && (
        <Dialog title={`${label}?`} onClose={() => setAsking(false)}>
          <p className="quiet">{consequence}</p>
          <Problem error={removal.error} />
          <DialogButtons>
            <button className="danger" disabled={removal.isPending} onClick={() => removal.mutate()}>
              {verb}
            </button>
          </DialogButtons>
        </Dialog>
      )}
    </>
  );
}
