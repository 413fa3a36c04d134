import type { UseQueryResult } from "@tanstack/react-query";
import { createContext, use } from "react";
import { useSearchParams } from "wouter";
import type { RunEvent, Task } from "./api/client";
import { useTask, useTasks } from "./api/queries";
import { useEvents } from "./api/useEvents";
import { isOver } from "./format";

/** The task that Trace, Task and Chat show: the one in the address, or else the one at work, or else the newest. */
export interface Selection {
  id: string | undefined;
  isChosen: boolean;
  /** Whether there is any task is known. */
  isSettled: boolean;
  query: UseQueryResult<Task>;
  events: RunEvent[];
  isBroken: boolean;
}

export const SelectionContext = createContext<Selection | null>(null);
export const useSelection = () => use(SelectionContext)!;

export function useSelectedTask(): Selection {
  const chosen = useSearchParams()[0].get("task") ?? undefined;
  const tasks = useTasks();
  const atWork = tasks.data?.findLast((task) => !isOver(task) && task.status !== "queued");
  const id = chosen ?? (atWork ?? tasks.data?.[0])?.task_id;
  const { events, isBroken } = useEvents(id);
  return { id, isChosen: !!chosen, isSettled: !!(chosen ?? tasks.data), query: useTask(id), events, isBroken };
}

export const linkTo = (view: string, task?: string | null) => (task ? `/${view}?task=${task}` : `/${view}`);
