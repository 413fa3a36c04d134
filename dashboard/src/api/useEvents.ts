import { useEffect, useState } from "react";
import { queryClient, type RunEvent, type Schemas } from "./client";
import { openSocket } from "./session";

const NO_SUCH_TASK = 4404;
const [SHORTEST_RETRY_MS, LONGEST_RETRY_MS] = [500, 5000];
const NOTHING = { events: [] as RunEvent[], isBroken: false };

/** A task's events so far. News also refreshes what is read of it by other routes. */
export function useEvents(id: string | undefined) {
  const [feed, setFeed] = useState({ id, ...NOTHING });

  useEffect(() => {
    if (!id) return;
    const refresh = refresher(id);
    let events: RunEvent[] = [];
    let wait = SHORTEST_RETRY_MS;
    let socket: WebSocket;
    let timer: number | undefined;

    const connect = () => {
      socket = openSocket(`/api/tasks/${encodeURIComponent(id)}/events?after=${events.length}`);
      socket.onmessage = ({ data }: MessageEvent<string>) => {
        events = [...events, ...(JSON.parse(data) as Schemas["Update"]).events];
        wait = SHORTEST_RETRY_MS;
        setFeed({ id, events, isBroken: false });
        void refresh();
      };
      socket.onclose = ({ code }) => {
        if (code === NO_SUCH_TASK) return void refresh();
        setFeed({ id, events, isBroken: true });
        timer = setTimeout(connect, wait);
        wait = Math.min(2 * wait, LONGEST_RETRY_MS);
      };
    };
    connect();
    return () => {
      clearTimeout(timer);
      socket.onmessage = socket.onclose = null;
      socket.close();
    };
  }, [id]);

  return feed.id === id ? feed : NOTHING;
}

/** Rests several times as long as a refresh took, so that watching a long run leaves the server to the run. */
function refresher(id: string) {
  let [isBusy, isDue] = [false, false];
  return async () => {
    isDue = true;
    if (isBusy) return;
    isBusy = true;
    while (isDue) {
      isDue = false;
      const began = performance.now();
      await queryClient.invalidateQueries({ queryKey: ["task", id] });
      await new Promise((resolve) => setTimeout(resolve, Math.min(3000, 200 + 5 * (performance.now() - began))));
    }
    isBusy = false;
  };
}
