import { Link } from "wouter";
import type { Schemas } from "../../api/client";
import { Card, Table } from "../../components/layout";
import { dollars, duration } from "../../format";
import { linkTo } from "../../selection";
import { Shares } from "./charts";

const longestFirst = (spans: Record<string, number>) => Object.entries(spans).sort((a, b) => b[1] - a[1]);

export function Spending({ analysis }: { analysis: Schemas["Analysis"] }) {
  if (analysis.slowest_steps.length === 0) return null;
  return (
    <div className="columns halves">
      <Card title="Slowest steps" flush>
        <Table headings={["Step", "Actions", "Mostly", "#Time"]}>
          {analysis.slowest_steps.map((it, index) => (
            <tr key={index}>
              <td>
                <Link href={`${linkTo("trace", it.run_id)}&step=${it.step}`}>Step {it.step}</Link>
              </td>
              <td className="grows">
                <code className="clipped">{it.actions.join(", ")}</code>
              </td>
              <td className="quiet capital">{longestFirst(it.spans)[0]?.[0]}</td>
              <td className="figure">{duration(it.seconds)}</td>
            </tr>
          ))}
        </Table>
      </Card>
      <div className="stack wide">
        <Card title="Where the time went">
          <Shares parts={longestFirst(analysis.spans)} format={duration} />
        </Card>
        {analysis.models.length > 0 && (
          <Card title="Cost by model" aside={<b>{dollars(analysis.cost_usd)}</b>} flush>
            <Table headings={["Role", "Model", "#Calls", "#Tokens", "#Cost"]}>
              {analysis.models.map((it) => (
                <tr key={it.role + it.model}>
                  <td className="capital">{it.role}</td>
                  <td className="quiet grows">{it.model}</td>
                  <td className="figure">{it.calls}</td>
                  <td className="figure">{(it.input_tokens + it.output_tokens).toLocaleString()}</td>
                  <td className="figure">{dollars(it.cost_usd)}</td>
                </tr>
              ))}
            </Table>
          </Card>
        )}
      </div>
    </div>
  );
}
