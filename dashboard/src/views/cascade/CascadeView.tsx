import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Layers } from "lucide-react";
import { useState } from "react";
import { api, content, type Schemas } from "../../api/client";
import { Card, PageHeader, Segments, Stats } from "../../components/layout";
import { Empty, Loaded } from "../../components/states";
import { counted, dollars, duration, percent } from "../../format";
import { useSelection } from "../../selection";
import { Bars, Shares } from "./charts";
import { Spending } from "./Spending";
import "./cascade.css";

const SCOPES = ["Latest 50 runs", "This task"] as const;
const layerName = (name: string) => (name === "ocr" ? "OCR" : name);

export function CascadeView() {
  const { id } = useSelection();
  const [scope, setScope] = useState<(typeof SCOPES)[number]>(SCOPES[0]);
  const taskId = scope === "This task" ? id : undefined;
  const analysis = useQuery({
    queryKey: ["analysis", taskId],
    queryFn: () => content(api.GET("/api/analysis", { params: { query: { task_id: taskId } } })),
    refetchInterval: 10_000,
    placeholderData: keepPreviousData,
  });
  return (
    <div className="page">
      <PageHeader
        title="Cascade"
        aside={id && <Segments label="Scope" options={SCOPES} value={scope} onChange={setScope} />}
      >
        How descriptions became places on the screen. The cheap layers are asked first.
      </PageHeader>
      <Loaded query={analysis}>
        {(data) => (
          <>
            {data.lookups > 0 ? (
              <Charts analysis={data} />
            ) : (
              <div className="card">
                <Empty icon={Layers} title="No description has been looked up">
                  <p>
                    The cascade runs when an action names its target in words, as in{" "}
                    <code>click(description="Save")</code>.
                  </p>
                </Empty>
              </div>
            )}
            <Spending analysis={data} />
          </>
        )}
      </Loaded>
    </div>
  );
}

function Charts({ analysis: { layers, lookups, found, ...analysis } }: { analysis: Schemas["Analysis"] }) {
  // Layers differ by orders of magnitude.
  const slowest = Math.log1p(Math.max(1, ...layers.map((it) => it.p95_ms)));
  const dearest = Math.max(...layers.map((it) => it.cost_usd ?? 0)) || 1;
  const bars = (of: (layer: Schemas["Layer"]) => { length: number; reach?: number; label: string }) => (
    <Bars bars={layers.map((layer) => ({ name: layerName(layer.layer), ...of(layer) }))} />
  );
  const answers = layers.filter((it) => it.hits).map((it): [string, number] => [layerName(it.layer), it.hits]);
  return (
    <>
      <Stats
        items={[
          ["Lookups", lookups.toLocaleString(), `in ${counted(analysis.runs, "run")}`],
          ["Found", percent(found / lookups)],
          ["Found at no cost", percent(analysis.found_free / lookups)],
          ["Median lookup", duration((analysis.median_lookup_ms ?? 0) / 1000)],
        ]}
      />
      {answers.length > 0 && (
        <Card title="Which layer answered">
          <Shares parts={answers} format={(hits) => hits.toLocaleString()} />
        </Card>
      )}
      <div className="columns">
        <Card title="Hit rate" aside={<small>Of the times it was asked</small>}>
          {bars((it) => ({ length: it.hit_rate, label: `${percent(it.hit_rate)} of ${it.tries}` }))}
        </Card>
        <Card title="Latency" aside={<small>Median and 95th percentile, log scale</small>}>
          {bars((it) => ({
            length: Math.log1p(it.median_ms) / slowest,
            reach: Math.log1p(it.p95_ms) / slowest,
            label: duration(it.median_ms / 1000),
          }))}
        </Card>
        <Card title="Cost" aside={<small>In all</small>}>
          {bars((it) => ({
            length: (it.cost_usd ?? 0) / dearest,
            label: it.cost_usd === 0 ? "free" : dollars(it.cost_usd),
          }))}
        </Card>
      </div>
    </>
  );
}
