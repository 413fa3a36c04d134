import { ShieldCheck } from "lucide-react";
import type { RunEvent } from "../../api/client";
import { Card, Pill } from "../../components/layout";
import { Empty } from "../../components/states";
import { verdict } from "../../format";

export function Evidence({ events, isOver }: { events: RunEvent[]; isOver: boolean }) {
  const verdicts = events.filter((event) => event.kind === "verified").reverse();
  return (
    <Card title="Evidence" flush>
      {verdicts.length === 0 && (
        <Empty icon={ShieldCheck} title={isOver ? "Nothing was verified" : "Nothing to verify yet"}>
          <p>A claim of success is checked before it counts.</p>
        </Empty>
      )}
      <ul className="list">
        {verdicts.map((it, index) => (
          <li key={index} className="padded stack">
            <div className="row">
              <b className="capital">{it.channel}</b>
              <Pill word={verdict(it.passed)} />
              <small>at step {it.step}</small>
            </div>
            <p className="text">{it.reason}</p>
            {it.evidence.map((item, index) => (
              <div key={index} className="row nowrap">
                <Pill word={verdict(item.passed)} />
                <span className="text">
                  {item.subject} <span className="quiet">{item.found}</span>
                </span>
              </div>
            ))}
            {it.code && (
              <details>
                <summary>The check's code</summary>
                <pre>{it.code}</pre>
              </details>
            )}
          </li>
        ))}
      </ul>
    </Card>
  );
}
