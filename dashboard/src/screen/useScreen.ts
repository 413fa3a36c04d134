import type RFB from "@novnc/novnc";
import { useMutation, useQuery } from "@tanstack/react-query";
import { useEffect, useRef, useState } from "react";
import { api, content, queryClient } from "../api/client";
import { openSocket } from "../api/session";

const RETRY_MS = 1000;

export type Screen = ReturnType<typeof useScreen>[1];

/** A VNC connection that draws into the returned element, and the right to send it input. */
export function useScreen(name: string | undefined) {
  const target = useRef<HTMLDivElement>(null);
  const [link, setLink] = useState<{ rfb: RFB; viewer: string } | "lost" | null>(null);

  useEffect(() => {
    if (!name) return;
    let rfb: RFB | undefined;
    let timer: number | undefined;
    let isWanted = true;
    const connect = async () => {
      const { default: Viewer } = await import("@novnc/novnc");
      if (!isWanted || !target.current) return;
      const viewer = crypto.getRandomValues(new Uint32Array(3)).join("-");
      const own = (rfb = new Viewer(target.current, openSocket(`/api/screens/${name}?viewer=${viewer}`)));
      Object.assign(own, { scaleViewport: true, viewOnly: true, background: "none", qualityLevel: 8 });
      own.addEventListener("connect", () => setLink({ rfb: own, viewer }));
      own.addEventListener("disconnect", () => {
        rfb = undefined;
        if (!isWanted) return;
        setLink("lost");
        timer = setTimeout(() => void connect(), RETRY_MS);
      });
    };
    void connect();
    return () => {
      isWanted = false;
      clearTimeout(timer);
      rfb?.disconnect();
      setLink(null);
    };
  }, [name]);

  const live = link === "lost" ? null : link;
  const route = ["/api/screens/{screen}/control", { params: { path: { screen: name ?? "" } } }] as const;
  const control = useQuery({
    queryKey: ["control", name],
    queryFn: () => content(api.GET(...route)),
    enabled: !!live,
    refetchInterval: 2000,
  });
  const change = useMutation({
    mutationFn: (viewer: string | null) =>
      content(viewer ? api.PUT(route[0], { ...route[1], body: { viewer } }) : api.DELETE(...route)),
    onSuccess: (now) => queryClient.setQueryData(["control", name], now),
  });
  const isWaiting = change.isPending && change.variables !== null;
  const hasControl = !!live && control.data?.holder === live.viewer && !isWaiting;

  useEffect(() => {
    if (live) letIn(live.rfb, hasControl);
  }, [live, hasControl]);

  const screen = {
    state: live ? "connected" : (link ?? "connecting"),
    hasControl,
    isWaiting,
    isHeldByOther: !!control.data?.holder && control.data.holder !== live?.viewer,
    error: change.error,
    takeOver: () => change.mutate(live?.viewer ?? null),
    handBack: () => change.mutate(null),
  };
  return [target, screen] as const;
}

function letIn(rfb: RFB, hasControl: boolean) {
  rfb.viewOnly = !hasControl;
  if (hasControl) rfb.focus();
}
