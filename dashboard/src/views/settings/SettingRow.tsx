import { Lock, RotateCcw } from "lucide-react";
import type { Schemas } from "../../api/client";
import { spaced, valueText } from "../../format";

/** The server reads text as it reads a variable. Null restores the default. */
export type Draft = string | boolean | null;

interface Props {
  setting: Schemas["Setting"];
  draft: Draft | undefined;
  isInvalid: boolean;
  onChange: (draft: Draft) => void;
}

const asText = (value: unknown) => (value == null ? "" : Array.isArray(value) ? value.join(", ") : valueText(value));

export function SettingRow(props: Props) {
  const { setting, draft, onChange } = props;
  const { name, locked_by: lock } = setting;
  const isDefault =
    draft === undefined ? !setting.is_withheld && asText(setting.value) === asText(setting.default) : draft === null;
  return (
    <div className={draft === undefined ? "setting" : "setting edited"}>
      <div>
        <label htmlFor={name} className="capital strong">
          {spaced(name.split(".")[1]!).replace(/\b(url|mb|ocr|api)\b/g, (word) => word.toUpperCase())}
        </label>
        <small id={`${name}-help`}>{setting.description}</small>
        {lock && (
          <small className="row">
            <Lock /> Set by {lock}
          </small>
        )}
      </div>
      <Control {...props} />
      {!isDefault && !lock && (
        <button
          type="button"
          className="plain icon"
          aria-label={`Reset ${name}`}
          title="Back to the default"
          onClick={() => onChange(null)}
        >
          <RotateCcw />
        </button>
      )}
    </div>
  );
}

function Control({ setting, draft, isInvalid, onChange }: Props) {
  const { name, kind, choices } = setting;
  const common = {
    id: name,
    disabled: !!setting.locked_by,
    "aria-invalid": isInvalid,
    "aria-describedby": `${name}-help`,
  };
  const value = draft === undefined ? setting.value : draft;
  if (kind === "boolean") {
    const checked = (value ?? setting.default) === true;
    return (
      <input {...common} type="checkbox" role="switch" checked={checked} onChange={(e) => onChange(e.target.checked)} />
    );
  }
  if (choices.length) {
    return (
      <select {...common} value={asText(value ?? setting.default)} onChange={(e) => onChange(e.target.value || null)}>
        {setting.default === null && <option value="">Not set</option>}
        {choices.map((choice) => (
          <option key={choice}>{choice}</option>
        ))}
      </select>
    );
  }
  return (
    <input
      {...common}
      inputMode={kind === "integer" ? "numeric" : kind === "number" ? "decimal" : "text"}
      autoComplete="off"
      spellCheck={false}
      value={asText(value)}
      placeholder={
        setting.is_withheld && draft === undefined ? "Set, and not shown" : asText(setting.default) || "Not set"
      }
      onChange={(event) => onChange(event.target.value || null)}
    />
  );
}
