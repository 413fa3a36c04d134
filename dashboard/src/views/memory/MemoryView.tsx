import { Search } from "lucide-react";
import { useEffect, useState } from "react";
import { PageHeader, Segments } from "../../components/layout";
import { Episodes, Failures, Sightings } from "./tables";

const KINDS = { Episodes, "Spatial entries": Sightings, "Failure patterns": Failures };
const TYPING_PAUSE_MS = 250;

export function MemoryView() {
  const [kind, setKind] = useState<keyof typeof KINDS>("Episodes");
  const [typed, setTyped] = useState("");
  const [search, setSearch] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setSearch(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const Shown = KINDS[kind];
  return (
    <div className="page">
      <PageHeader title="Memory">What Pilot has learned. Memory proposes, and the live screen decides.</PageHeader>
      <section className="card" aria-label={kind}>
        <header>
          <Segments label="Kind" options={Object.keys(KINDS) as (typeof kind)[]} value={kind} onChange={setKind} />
          <label className="search">
            <Search />
            <input
              type="search"
              aria-label="Search memory"
              placeholder="Search"
              maxLength={1000}
              value={typed}
              onChange={(event) => setTyped(event.target.value)}
            />
          </label>
        </header>
        <div className="flush">
          <Shown search={search} />
        </div>
      </section>
    </div>
  );
}
