/** What several views read. */

import { keepPreviousData, skipToken, useQuery } from "@tanstack/react-query";
import { isOver } from "../format";
import { api, content, ofTask } from "./client";

const POLL_MS = 2000;

export const useServerState = () =>
  useQuery({ queryKey: ["state"], queryFn: () => content(api.GET("/api/state")), refetchInterval: POLL_MS });

export const useTasks = (limit = 30, playbook?: string) =>
  useQuery({
    queryKey: ["tasks", limit, playbook],
    queryFn: () => content(api.GET("/api/tasks", { params: { query: { limit, playbook } } })),
    refetchInterval: POLL_MS,
    placeholderData: keepPreviousData,
  });

export const useTask = (id: string | undefined) =>
  useQuery({
    queryKey: ["task", id],
    queryFn: id ? () => content(api.GET("/api/tasks/{task_id}", ofTask(id))) : skipToken,
    refetchInterval: ({ state }) => (state.data && isOver(state.data) ? false : POLL_MS),
  });

/** An image needs the token, which an <img> cannot send. */
export function useImage(digest: string | undefined) {
  const read = async (digest: string) => {
    const png = await content(api.GET("/api/images/{digest}", { params: { path: { digest } }, parseAs: "blob" }));
    return new Promise<string>((resolve) => {
      const reader = new FileReader();
      reader.onload = () => resolve(reader.result as string);
      reader.readAsDataURL(png);
    });
  };
  return useQuery({
    queryKey: ["image", digest],
    queryFn: digest ? () => read(digest) : skipToken,
    staleTime: "static",
    gcTime: 30_000,
    placeholderData: keepPreviousData,
  });
}
