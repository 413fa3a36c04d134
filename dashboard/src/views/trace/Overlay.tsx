import { useQuery } from "@tanstack/react-query";
import { api, content, type Schemas } from "../../api/client";
import type { Deed } from "./frames";

interface Props {
  runId: string;
  screenshot: Schemas["Screenshot"];
  actions: Deed[];
  showsMarks: boolean;
}

const rectangle = ([x, y, width, height]: number[]) => ({ x, y, width, height });

/** Drawn in screen pixels, and scaled as the screen under it is. */
export function Overlay({ runId, screenshot: { observation, size }, actions, showsMarks }: Props) {
  const path = { task_id: runId, observation };
  const snapshot = useQuery({
    queryKey: ["observation", runId, observation],
    queryFn: () => content(api.GET("/api/tasks/{task_id}/observations/{observation}", { params: { path } })),
    enabled: showsMarks,
    staleTime: "static",
  });
  return (
    <svg className="overlay" viewBox={`0 0 ${size.join(" ")}`} aria-hidden>
      {showsMarks &&
        snapshot.data?.elements.map(({ id, box }) => (
          <g key={id} className="mark">
            <rect {...rectangle(box)} />
            <text x={box[0]} y={box[1]} dx={2} dy={11}>
              {id}
            </text>
          </g>
        ))}
      {actions.map((deed) => (
        <Marker key={`${deed.number} ${deed.text}`} deed={deed} />
      ))}
    </svg>
  );
}

function Marker({ deed: { number, boxes, points, outcome } }: { deed: Deed }) {
  // The number sits on a corner, where it hides no caption.
  const [x = 0, y = 0, width = 0] = boxes[0] ?? points[0] ?? [];
  if (points.length === 0) return null;
  return (
    <g className={outcome ? "marker done" : "marker"}>
      {boxes.map((box, index) => (
        <rect key={index} {...rectangle(box)} rx={4} />
      ))}
      <polyline points={points.join(" ")} />
      {points.map(([cx, cy], index) => (
        <circle key={index} className="point" cx={cx} cy={cy} r={5} />
      ))}
      <g transform={`translate(${x + width + 6} ${Math.max(12, y - 4)})`}>
        <circle r={12} />
        <text>{number}</text>
      </g>
    </g>
  );
}
