import { keepPreviousData, useQuery } from "@tanstack/react-query";
import { Brain, Crosshair, type LucideIcon, SearchX, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { Link } from "wouter";
import { api, content, ofTask } from "../../api/client";
import { RemoveButton } from "../../components/forms";
import { Pill, Table } from "../../components/layout";
import { Empty, Loaded } from "../../components/states";
import { counted, percent, when } from "../../format";
import { linkTo } from "../../selection";
import "./memory.css";

const LIMIT = 100;

interface Search {
  search: string;
}

interface Listing<T> extends Search {
  name: string;
  read: (options: { params: { query: Search & { limit: number } } }) => Promise<T[]>;
  empty: [LucideIcon, string];
  headings: string[];
  cells: (item: T) => ReactNode;
}

function Remembered<T>({ name, search, read, empty: [icon, explanation], headings, cells }: Listing<T>) {
  const query = useQuery({
    queryKey: ["memory", name, search],
    queryFn: () => read({ params: { query: { search, limit: LIMIT } } }),
    placeholderData: keepPreviousData,
  });
  const nothing = (
    <Empty icon={search ? SearchX : icon} title={search ? `No ${name} match` : `No ${name} yet`}>
      <p>{search ? "Try other words." : explanation}</p>
    </Empty>
  );
  return (
    <Loaded query={query}>
      {(items) => (
        <>
          {items.length === 0 ? (
            nothing
          ) : (
            <div className="remembered">
              <Table headings={[...headings, ""]}>{items.map(cells)}</Table>
            </div>
          )}
          {items.length === LIMIT && (
            <p className="padded quiet">These are the first {LIMIT}. Search to find others.</p>
          )}
        </>
      )}
    </Loaded>
  );
}

function Forget(props: { what: string; consequence: string; remove: () => Promise<unknown> }) {
  return (
    <td>
      <RemoveButton verb="Forget" {...props} />
    </td>
  );
}

export const Episodes = ({ search }: Search) => (
  <Remembered
    name="episodes"
    search={search}
    read={(options) => content(api.GET("/api/memory/episodes", options))}
    empty={[Brain, "Each run that ends is remembered, and a verified one can guide a similar task."]}
    headings={["Task", "Applications", "Status", "#Actions", "#When"]}
    cells={(it) => (
      <tr key={it.run_id}>
        <td className="grows">
          <Link className="clipped strong" href={linkTo("trace", it.run_id)}>
            {it.task}
          </Link>
          <small className="clipped">{it.summary}</small>
        </td>
        <td className="quiet">{it.apps.join(", ")}</td>
        <td>
          <Pill word={it.status} />
        </td>
        <td className="figure">{it.steps}</td>
        <td className="figure quiet">{when(it.at)}</td>
        <Forget
          what="this episode"
          consequence="This deletes the run itself, with its screenshots and all that Pilot learned from it."
          remove={() => content(api.DELETE("/api/tasks/{task_id}", ofTask(it.run_id)))}
        />
      </tr>
    )}
  />
);

export const Sightings = ({ search }: Search) => (
  <Remembered
    name="spatial entries"
    search={search}
    read={(options) => content(api.GET("/api/memory/sightings", options))}
    empty={[Crosshair, "When a description takes effort to find, Pilot notes what it meant and where that was."]}
    headings={["Description", "Application", "Found by", "#Place", "#Hits", "#Confidence"]}
    cells={(it) => (
      <tr key={it.id}>
        <td className="grows">
          <span className="clipped strong">{it.description}</span>
          <small className="clipped">{`${it.target.role} ${it.target.name || it.target.label}`}</small>
        </td>
        <td className="quiet">{it.site || it.app}</td>
        <td className="quiet capital">{it.layer}</td>
        <td className="figure quiet">{it.target.box.slice(0, 2).join(", ")}</td>
        <td className="figure">{it.hits}</td>
        <td className="figure">{percent(it.confidence)}</td>
        <Forget
          what="this entry"
          consequence="The next time, Pilot looks for this description afresh."
          remove={() => content(api.DELETE("/api/memory/sightings/{number}", { params: { path: { number: it.id } } }))}
        />
      </tr>
    )}
  />
);

export const Failures = ({ search }: Search) => (
  <Remembered
    name="failure patterns"
    search={search}
    read={(options) => content(api.GET("/api/memory/failures", options))}
    empty={[TriangleAlert, "When the same action keeps failing in an application, the model is warned of it."]}
    headings={["Action", "Application", "Outcome", "#Seen"]}
    cells={(it) => (
      <tr key={it.id}>
        <td className="grows">
          <span className="clipped strong">{`${it.action} ${it.role} ${it.name}`}</span>
          <small className="clipped">{it.detail}</small>
        </td>
        <td className="quiet">{it.site || it.app}</td>
        <td>
          <Pill word={it.outcome} />
        </td>
        <td className="figure">{`${counted(it.times, "time")} in ${counted(it.runs, "run")}`}</td>
        <Forget
          what="this pattern"
          consequence="The model is no longer warned of it."
          remove={() => content(api.DELETE("/api/memory/failures/{number}", { params: { path: { number: it.id } } }))}
        />
      </tr>
    )}
  />
);
