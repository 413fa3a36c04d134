import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { ShieldCheck } from "lucide-react";
import { useState } from "react";
import { useLocation } from "wouter";
import { api, content, type Schemas } from "../../api/client";
import { RemoveButton } from "../../components/forms";
import { Card, Segments } from "../../components/layout";
import { Loaded, Problem } from "../../components/states";
import { TaskList } from "../../components/TaskList";
import { Lines } from "./Lines";
import { RunForm } from "./RunForm";
import { Versions } from "./Versions";

const TABS = ["Steps", "Versions", "YAML"] as const;

export function Playbook({ name }: { name: string }) {
  const [version, setVersion] = useState<number>();
  const [tab, setTab] = useState<(typeof TABS)[number]>("Steps");
  const query = useQuery({
    queryKey: ["playbooks", name, version],
    queryFn: () => content(api.GET("/api/playbooks/{name}", { params: { path: { name }, query: { version } } })),
    placeholderData: keepPreviousData,
  });
  const show = (number: number) => {
    setVersion(number);
    setTab("Steps");
  };
  return (
    <Loaded query={query}>
      {(page) => (
        <>
          <section className="card" aria-label="Playbook">
            <Heading page={page} />
            <div className="tabs">
              <Segments label="Part" options={TABS} value={tab} onChange={setTab} />
              {!isLatest(page) && <button onClick={() => setVersion(undefined)}>Back to the latest version</button>}
            </div>
            {tab === "Steps" && <Lines lines={page.lines} />}
            {tab === "Versions" && <Versions versions={page.versions} onShow={show} />}
            {tab === "YAML" && <pre>{page.yaml}</pre>}
          </section>
          <div className="stack wide">
            {isLatest(page) && (
              <Card title="Run">
                <RunForm page={page} />
              </Card>
            )}
            <Card title="Run history" flush>
              <TaskList playbook={name} />
            </Card>
          </div>
        </>
      )}
    </Loaded>
  );
}

const isLatest = (page: Schemas["PlaybookPage"]) => page.version === page.versions[0]?.version;

function Heading({ page }: { page: Schemas["PlaybookPage"] }) {
  const [, navigate] = useLocation();
  const named = { params: { path: { name: page.name } } };
  const approve = useMutation({ mutationFn: () => content(api.POST("/api/playbooks/{name}/approve", named)) });
  return (
    <div className="padded stack">
      <div className="row spread">
        <h2 className="large">
          {page.name} <small>version {page.version}</small>
        </h2>
        <div className="row">
          {page.is_approved && <span className="pill good">approved</span>}
          {!page.is_approved && isLatest(page) && (
            <button
              title="Let its steps run without asking, while they stay as they are"
              onClick={() => approve.mutate()}
            >
              <ShieldCheck /> Approve steps
            </button>
          )}
          <RemoveButton
            verb="Delete"
            what={page.name}
            consequence="All of its versions are deleted. Its runs stay."
            remove={() => content(api.DELETE("/api/playbooks/{name}", named)).then(() => navigate("/playbooks"))}
          />
        </div>
      </div>
      <p className="text quiet">{page.task}</p>
      {page.commands.length > 0 && (
        <details>
          <summary>Commands that it runs</summary>
          <pre>{page.commands.join("\n")}</pre>
        </details>
      )}
      <Problem error={approve.error} />
    </div>
  );
}
