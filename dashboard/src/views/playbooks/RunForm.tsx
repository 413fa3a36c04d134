import { useMutation } from "@tanstack/react-query";
import { Play } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, content, type Schemas } from "../../api/client";
import { Field, Form } from "../../components/forms";
import { Segments } from "../../components/layout";
import { optionsIn, RunOptions } from "../../components/RunOptions";
import { counted } from "../../format";
import { linkTo } from "../../selection";
import { ignoredIn, SheetPicker, useUpload } from "./SheetPicker";

const MODES = ["Once", "For each row"] as const;

export function RunForm({ page: { name, parameters } }: { page: Schemas["PlaybookPage"] }) {
  const [, navigate] = useLocation();
  const [mode, setMode] = useState<(typeof MODES)[number]>("Once");
  const inputs = Object.entries(parameters).filter(([, it]) => !it.secret);
  const secrets = Object.keys(parameters).filter((key) => parameters[key]?.secret);
  const upload = useUpload(name);
  const sheet = mode === "Once" ? undefined : upload.data;
  const run = useMutation({
    mutationFn: (field: (name: string) => string) => {
      const values = mode === "Once" ? Object.fromEntries(inputs.map(([key]) => [key, field(`value:${key}`)])) : {};
      const rows = { sheet: sheet?.id, ignore: ignoredIn(sheet, field) };
      const body = { ...optionsIn(field), ...rows, values, use_model: field("repair") !== "" };
      return content(api.POST("/api/playbooks/{name}/runs", { params: { path: { name } }, body }));
    },
    onSuccess: (task) => navigate(linkTo("trace", task.task_id)),
  });

  return (
    <Form onSubmit={run.mutate} error={run.error}>
      {inputs.length > 0 && <Segments label="How often" options={MODES} value={mode} onChange={setMode} />}
      {mode === "Once" ? (
        inputs.map(([key, it]) => (
          <Field key={key} label={key}>
            <input
              name={`value:${key}`}
              required={it.default == null}
              placeholder={it.example ?? ""}
              defaultValue={it.default ?? (it.fixed ? it.example : null) ?? ""}
            />
          </Field>
        ))
      ) : (
        <>
          <SheetPicker columns={inputs.map(([key]) => key)} upload={upload} />
          <label className="row nowrap">
            <input type="checkbox" name="again" /> Also do rows that were finished before
          </label>
        </>
      )}
      {secrets.length > 0 && <small>From the server's environment: {secrets.join(", ")}</small>}
      <label className="row nowrap">
        <input type="checkbox" name="repair" defaultChecked /> Let a model repair a broken step
      </label>
      <RunOptions />
      <button className="primary" disabled={run.isPending || (mode !== "Once" && !sheet?.rows)}>
        <Play /> {sheet ? `Run ${counted(sheet.rows, "row")}` : "Run"}
      </button>
    </Form>
  );
}
