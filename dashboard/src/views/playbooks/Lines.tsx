import { CornerDownRight, Keyboard, MousePointer2 } from "lucide-react";
import { Fragment } from "react";
import type { Schemas } from "../../api/client";
import { useImage } from "../../api/queries";

const [WIDTH, HEIGHT, MARGIN] = [132, 52, 10];

export function Lines({ lines }: { lines: Schemas["Line"][] }) {
  const hasParts = lines.some((line) => line.part !== "steps");
  return (
    <ol className="list lines">
      {lines.map((line, index) => (
        <Fragment key={index}>
          {hasParts && line.part !== lines[index - 1]?.part && <li className="part capital">{line.part}</li>}
          <li style={{ paddingLeft: 16 + 24 * line.depth }}>
            <Picture line={line} />
            <div>
              <code>{line.text}</code> {line.commit && <span className="pill doubt">writes</span>}
              <small>{[line.target, line.expects && `then ${line.expects}`].filter(Boolean).join(" · ")}</small>
            </div>
          </li>
        </Fragment>
      ))}
    </ol>
  );
}

function Picture({ line }: { line: Schemas["Line"] }) {
  const image = useImage(line.crop?.image).data;
  if (line.crop && image) {
    const [x, y, width, height] = line.crop.box as [number, number, number, number];
    // The start of a wide target, with what is to the left of it, says more than all of it made tiny.
    const scale = Math.min(2.2, Math.max(1, (width + 2 * MARGIN) / WIDTH, (height + 2 * MARGIN) / HEIGHT));
    const left = Math.min(x - MARGIN, x + width / 2 - (scale * WIDTH) / 2);
    const start = width > scale * WIDTH ? x - (scale * WIDTH) / 2.2 : left;
    const viewBox = [start, y + height / 2 - (scale * HEIGHT) / 2, scale * WIDTH, scale * HEIGHT].join(" ");
    return (
      <svg className="thumbnail" viewBox={viewBox} role="img" aria-label={line.target}>
        <image href={image} />
        <rect x={x} y={y} width={width} height={height} rx={4} />
      </svg>
    );
  }
  if (line.picture)
    return <img className="thumbnail" src={`data:image/png;base64,${line.picture}`} alt={line.target} />;
  const Icon = !/^[\w.]+\(/.test(line.text) ? CornerDownRight : line.target ? MousePointer2 : Keyboard;
  return (
    <span className="thumbnail">
      <Icon />
    </span>
  );
}
