import { percent } from "../../format";

export interface Bar {
  name: string;
  /** From 0 to 1. */
  length: number;
  /** A paler bar behind it. */
  reach?: number;
  label: string;
}

export function Bars({ bars }: { bars: Bar[] }) {
  return (
    <dl className="bars">
      {bars.map(({ name, length, reach, label }) => (
        <div key={name}>
          <dt className="capital">{name}</dt>
          <dd>
            <span className="bar">
              {reach !== undefined && <i className="pale" style={{ width: percent(reach) }} />}
              <i style={{ width: percent(length) }} />
            </span>
            <span className="figure">{label}</span>
          </dd>
        </div>
      ))}
    </dl>
  );
}

const SERIES = 8;

/** Parts of a whole. */
export function Shares({ parts, format }: { parts: [string, number][]; format: (value: number) => string }) {
  const total = parts.reduce((sum, [, value]) => sum + value, 0);
  const colour = (index: number) => ({ background: `var(--series-${index % SERIES})` });
  return (
    <div className="shares">
      <div aria-hidden>
        {parts.map(([name, value], index) => (
          <i key={name} style={{ flexGrow: value / total, ...colour(index) }} />
        ))}
      </div>
      <ul>
        {parts.map(([name, value], index) => (
          <li key={name}>
            <i style={colour(index)} />
            <span className="capital">{name}</span>
            <span className="quiet">{format(value)}</span>
          </li>
        ))}
      </ul>
    </div>
  );
}
