import { useSyncExternalStore } from "react";
import { Route, Switch } from "wouter";
import { currentKey, onKeyChange } from "./api/session";
import { Shell } from "./components/Shell";
import { ScreenPage } from "./screen/ScreenPage";
import { SelectionContext, useSelectedTask } from "./selection";
import { CascadeView } from "./views/cascade/CascadeView";
import { ChatView } from "./views/chat/ChatView";
import { MemoryView } from "./views/memory/MemoryView";
import { PlaybooksView } from "./views/playbooks/PlaybooksView";
import { SettingsView } from "./views/settings/SettingsView";
import { SignIn } from "./views/SignIn";
import { TaskView } from "./views/task/TaskView";
import { TraceView } from "./views/trace/TraceView";

export function App() {
  if (useSyncExternalStore(onKeyChange, currentKey) === null) return <SignIn />;
  return (
    <Switch>
      <Route path="/screen" component={ScreenPage} />
      <Route component={Dashboard} />
    </Switch>
  );
}

function Dashboard() {
  const selection = useSelectedTask();
  return (
    <SelectionContext value={selection}>
      <Shell>
        <Switch>
          <Route path="/task" component={TaskView} />
          <Route path="/cascade" component={CascadeView} />
          <Route path="/memory" component={MemoryView} />
          <Route path="/chat" component={ChatView} />
          <Route path="/playbooks" component={PlaybooksView} />
          <Route path="/settings" component={SettingsView} />
          <Route component={TraceView} />
        </Switch>
      </Shell>
    </SelectionContext>
  );
}
