import { useQuery } from "@tanstack/react-query";
import { BookOpen } from "lucide-react";
import { Link, useSearchParams } from "wouter";
import { api, content } from "../../api/client";
import { PageHeader } from "../../components/layout";
import { Empty, Loaded } from "../../components/states";
import { counted } from "../../format";
import { Playbook } from "./Playbook";
import "./playbooks.css";

export function PlaybooksView() {
  const chosen = useSearchParams()[0].get("name");
  const playbooks = useQuery({ queryKey: ["playbooks"], queryFn: () => content(api.GET("/api/playbooks")) });
  const name = chosen ?? playbooks.data?.[0]?.name;
  return (
    <div className="page">
      <PageHeader title="Playbooks">Jobs that Pilot has worked out once, and repeats with no model.</PageHeader>
      <Loaded query={playbooks}>
        {(all) =>
          name === undefined ? (
            <div className="card">
              <Empty icon={BookOpen} title="No playbooks yet">
                <p>
                  Save a task that succeeded, or show Pilot the job with <code>pilot teach</code>.
                </p>
              </Empty>
            </div>
          ) : (
            <div className="playbooks">
              <nav className="card" aria-label="Playbooks">
                <ul className="list">
                  {all.map((it) => (
                    <li key={it.name}>
                      <Link href={`/playbooks?name=${encodeURIComponent(it.name)}`} aria-current={it.name === name}>
                        <span className="clipped">{it.name}</span>
                        <span className="facts">
                          <span>v{it.version}</span>
                          <span>{counted(it.steps, "step")}</span>
                          {it.is_learned && <span>Learned</span>}
                        </span>
                      </Link>
                    </li>
                  ))}
                </ul>
              </nav>
              <Playbook key={name} name={name} />
            </div>
          )
        }
      </Loaded>
    </div>
  );
}
