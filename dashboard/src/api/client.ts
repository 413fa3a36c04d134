import { MutationCache, QueryClient } from "@tanstack/react-query";
import createClient from "openapi-fetch";
import type { components, paths } from "../../generated/api";
import { authorization, currentKey, setKey } from "./session";

/** The client hands over a tuple as an array. */
type Received<T> = T extends (infer Item)[]
  ? Received<Item>[]
  : T extends object
    ? { [K in keyof T]: Received<T[K]> }
    : T;

export type Schemas = Received<components["schemas"]>;
export type Task = Schemas["Task"];
export type RunEvent = Schemas["Update"]["events"][number];

export const api = createClient<paths>();
api.use({
  onRequest({ request }) {
    request.headers.set("Authorization", authorization().Authorization);
  },
  onResponse({ request, response }) {
    if (response.status === 401 && request.headers.get("Authorization") === `Bearer ${currentKey()}`) setKey(null);
  },
  onError: () => new Error("The server does not answer. Check that pilot serve is running."),
});

/** A reply's content, or an error with the server's explanation. */
export async function content<T>(reply: Promise<{ data?: T; error?: Schemas["Problem"]; response: Response }>) {
  const { data, error, response } = await reply;
  if (!response.ok) throw new Error(error?.detail ?? `The server answered with status ${response.status}.`);
  return data as T;
}

export const ofTask = (id: string) => ({ params: { path: { task_id: id } } });

export const queryClient: QueryClient = new QueryClient({
  // The server is usually on this machine, so the browser's idea of being offline does not apply.
  defaultOptions: { queries: { retry: false, networkMode: "always" }, mutations: { networkMode: "always" } },
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
});
