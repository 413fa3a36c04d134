/** What stands in for content that is on its way, has failed, or does not exist. */

import type { UseQueryResult } from "@tanstack/react-query";
import { CircleAlert, type LucideIcon } from "lucide-react";
import type { ReactNode } from "react";

export function Empty({ icon: Icon, title, children }: { icon: LucideIcon; title: string; children?: ReactNode }) {
  return (
    <div className="empty">
      <span className="emblem">
        <Icon />
      </span>
      <h3>{title}</h3>
      {children}
    </div>
  );
}

export function Loading() {
  return (
    <div className="loading" role="status" aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}

/** The server's words, in which a line must not break inside a flag. */
export function Advice({ text }: { text: string }) {
  const parts = text.split(/(?<=\s)(--[a-z-]{1,24})/);
  return (
    <span>
      {parts.map((part, index) =>
        index % 2 ? (
          <code key={index} className="flag">
            {part}
          </code>
        ) : (
          part
        ),
      )}
    </span>
  );
}

export function Problem({ error }: { error: Error | null | undefined }) {
  if (!error) return null;
  return (
    <p className="callout bad" role="alert">
      <CircleAlert /> <Advice text={error.message} />
    </p>
  );
}

export function Loaded<T>({ query, children }: { query: UseQueryResult<T>; children: (data: T) => ReactNode }) {
  if (query.data !== undefined) return children(query.data);
  if (!query.error) return <Loading />;
  return (
    <Empty icon={CircleAlert} title="This could not be loaded">
      <p role="alert">{query.error.message}</p>
      <button onClick={() => void query.refetch()}>Try again</button>
    </Empty>
  );
}
