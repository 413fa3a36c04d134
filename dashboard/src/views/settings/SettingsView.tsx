import { useMutation, useQuery } from "@tanstack/react-query";
import { Check, Search, SearchX } from "lucide-react";
import { useState } from "react";
import { api, content, queryClient, type Schemas } from "../../api/client";
import { Card, PageHeader } from "../../components/layout";
import { Empty, Loaded, Problem } from "../../components/states";
import { counted } from "../../format";
import { type Draft, SettingRow } from "./SettingRow";
import "./settings.css";

const TITLES: Record<string, string> = { llm: "Models", api: "Server" };
const sectionOf = (setting: Schemas["Setting"]) => setting.name.split(".")[0]!;
const titleOf = (section: string) => TITLES[section] ?? section[0]!.toUpperCase() + section.slice(1);

export function SettingsView() {
  const query = useQuery({ queryKey: ["settings"], queryFn: () => content(api.GET("/api/settings")) });
  const [filter, setFilter] = useState("");
  const search = (
    <label className="search">
      <Search />
      <input
        type="search"
        aria-label="Find a setting"
        placeholder="Find a setting"
        onChange={(e) => setFilter(e.target.value)}
      />
    </label>
  );
  return (
    <div className="page">
      <PageHeader title="Settings" aside={search}>
        <span>
          Saved to <code>{query.data?.file ?? "the settings file"}</code>, and used from the next task on. Keys stay in
          the environment and are never shown.
        </span>
      </PageHeader>
      <Loaded query={query}>
        {({ settings }) => <Editor settings={settings} filter={filter.trim().toLowerCase()} />}
      </Loaded>
    </div>
  );
}

function Editor({ settings, filter }: { settings: Schemas["Setting"][]; filter: string }) {
  const [drafts, setDrafts] = useState<Record<string, Draft>>({});
  const [chosen, setChosen] = useState("llm");
  const save = useMutation({
    mutationFn: () => content(api.PATCH("/api/settings", { body: drafts })),
    onSuccess: (page) => {
      queryClient.setQueryData(["settings"], page);
      setDrafts({});
    },
  });
  const edit = (drafts: Record<string, Draft>) => {
    save.reset();
    setDrafts(drafts);
  };
  const matches = (it: Schemas["Setting"]) =>
    filter
      ? `${it.name} ${it.name.replaceAll("_", " ")} ${it.description}`.toLowerCase().includes(filter)
      : sectionOf(it) === chosen;
  const shown = settings.filter(matches);
  const sectionsOf = (some: Schemas["Setting"][]) => [...new Set(some.map(sectionOf))];
  const changes = Object.keys(drafts).length;

  return (
    <form
      className="settings"
      onSubmit={(event) => {
        event.preventDefault();
        if (changes) save.mutate();
      }}
    >
      <nav aria-label="Sections">
        {sectionsOf(settings).map((it) => (
          <button
            key={it}
            type="button"
            className="plain"
            aria-pressed={!filter && it === chosen}
            onClick={() => setChosen(it)}
          >
            {titleOf(it)}
          </button>
        ))}
      </nav>
      <div className="stack wide">
        {shown.length === 0 && <Empty icon={SearchX} title="No setting matches" />}
        {sectionsOf(shown).map((section) => (
          <Card key={section} title={titleOf(section)} flush>
            {shown
              .filter((it) => sectionOf(it) === section)
              .map((it) => (
                <SettingRow
                  key={it.name}
                  setting={it}
                  draft={drafts[it.name]}
                  isInvalid={!!save.error?.message.includes(`${it.name} `)}
                  onChange={(draft) => edit({ ...drafts, [it.name]: draft })}
                />
              ))}
          </Card>
        ))}
        {(changes > 0 || save.isSuccess) && (
          <div className="card save-bar">
            <Problem error={save.error} />
            <span className="row" role="status">
              {changes ? (
                `${counted(changes, "change")} not saved`
              ) : (
                <>
                  <Check /> Saved
                </>
              )}
            </span>
            {changes > 0 && (
              <div className="row">
                <button type="button" onClick={() => edit({})}>
                  Discard
                </button>
                <button className="primary" disabled={save.isPending}>
                  Save
                </button>
              </div>
            )}
          </div>
        )}
      </div>
    </form>
  );
}
