import { useMutation } from "@tanstack/react-query";
import { api, content, type Schemas } from "../../api/client";
import { Field } from "../../components/forms";
import { Table } from "../../components/layout";
import { Problem } from "../../components/states";

type Sheet = Schemas["UploadedSheet"];

export const useUpload = (playbook: string) =>
  useMutation({
    mutationFn: (file: File) => {
      const params = { query: { name: file.name, playbook } };
      const headers = { "Content-Type": "application/octet-stream" };
      return content(api.POST("/api/sheets", { params, headers, body: "", bodySerializer: () => file }));
    },
  });

export const ignoredIn = (sheet: Sheet | undefined, field: (name: string) => string) =>
  sheet?.unused.filter((column) => field(`ignore:${column}`)) ?? [];

export function SheetPicker({ columns, upload }: { columns: string[]; upload: ReturnType<typeof useUpload> }) {
  const sheet = upload.data;
  return (
    <>
      <Field label="Sheet" hint={`With the columns ${columns.join(", ")}`}>
        <input
          type="file"
          accept=".csv,.tsv,.txt,.xlsx,.xlsm,.json"
          // A browser reports no change when the same file is chosen again, as it is after being corrected.
          onClick={({ currentTarget }) => {
            currentTarget.value = "";
            upload.reset();
          }}
          onChange={({ target }) => (target.files?.[0] ? upload.mutate(target.files[0]) : upload.reset())}
        />
      </Field>
      <Problem error={upload.error} />
      {sheet && <Preview sheet={sheet} />}
      {sheet?.unused.map((column) => (
        <label key={column} className="row nowrap">
          <input type="checkbox" name={`ignore:${column}`} /> Ignore “{column}”, which no step uses
        </label>
      ))}
    </>
  );
}

function Preview({ sheet }: { sheet: Sheet }) {
  return (
    <div className="preview" tabIndex={0} role="group" aria-label={`The first rows of ${sheet.name}`}>
      <Table headings={sheet.columns.map((column) => ` ${column}`)}>
        {sheet.preview.map((row, index) => (
          <tr key={index}>
            {row.map((cell, index) => (
              <td key={index}>{cell}</td>
            ))}
          </tr>
        ))}
      </Table>
    </div>
  );
}
