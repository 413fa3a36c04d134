import type { ReactNode } from "react";
import { spaced, toneOf } from "../format";

interface Titled {
  title: string;
  aside?: ReactNode;
  children?: ReactNode;
}

export function PageHeader({ title, aside, children }: Titled) {
  return (
    <header className="page-header">
      <div>
        <h1 title={title}>{title}</h1>
        <div className="facts">{children}</div>
      </div>
      <div className="row">{aside}</div>
    </header>
  );
}

/** With `flush`, a table or a list reaches to its edges. */
export function Card({ title, aside, flush, children }: Titled & { flush?: boolean }) {
  return (
    <section className="card" aria-label={title}>
      <header>
        <h2>{title}</h2>
        {aside}
      </header>
      <div className={flush ? "flush" : "padded"}>{children}</div>
    </section>
  );
}

export function Stats({ items }: { items: [label: string, value: string, note?: string][] }) {
  return (
    <dl className="card stats">
      {items.map(([label, value, note]) => (
        <div key={label}>
          <dt>{label}</dt>
          <dd>
            {value} <small>{note}</small>
          </dd>
        </div>
      ))}
    </dl>
  );
}

export const Pill = ({ word }: { word: string }) => <span className={`pill ${toneOf(word)}`}>{spaced(word)}</span>;

interface Choice<T> {
  label: string;
  options: readonly T[];
  value: T;
  onChange: (value: T) => void;
}

export function Segments<T extends string>({ label, options, value, onChange }: Choice<T>) {
  return (
    <div className="segments" role="group" aria-label={label}>
      {options.map((option) => (
        <button key={option} type="button" aria-pressed={option === value} onClick={() => onChange(option)}>
          {option}
        </button>
      ))}
    </div>
  );
}

/** A heading that starts with # is that of a column of figures, and an empty one that of a column of buttons. */
export function Table({ headings, children }: { headings: string[]; children: ReactNode }) {
  return (
    <table>
      <thead>
        <tr>
          {headings.map((heading, index) => (
            <th
              key={index}
              className={heading.startsWith("#") ? "figure" : ""}
              aria-label={heading ? undefined : "Actions"}
            >
              {heading.replace(/^#/, "")}
            </th>
          ))}
        </tr>
      </thead>
      <tbody>{children}</tbody>
    </table>
  );
}
