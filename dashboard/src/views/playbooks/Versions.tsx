import { Wrench } from "lucide-react";
import { Link } from "wouter";
import type { Schemas } from "../../api/client";
import { when } from "../../format";
import { linkTo } from "../../selection";

export function Versions({ versions, onShow }: { versions: Schemas["Revision"][]; onShow: (version: number) => void }) {
  return (
    <ol className="list">
      {versions.map((it) => (
        <li key={it.version} className="padded stack">
          <div className="row spread">
            <div className="facts">
              <b>Version {it.version}</b>
              <span>{when(it.at)}</span>
              {it.run_id && <Link href={linkTo("trace", it.run_id)}>Its run</Link>}
            </div>
            <button aria-label={`Show version ${it.version}`} onClick={() => onShow(it.version)}>
              Show
            </button>
          </div>
          <p className="text">{it.note}</p>
          {it.repairs.map((repair, index) => (
            <div key={index} className="callout doubt">
              <Wrench />
              <div>
                <p className="text">{repair.problem}</p>
                <code>{repair.actions.join("\n")}</code>
              </div>
            </div>
          ))}
        </li>
      ))}
    </ol>
  );
}
