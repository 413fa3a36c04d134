import type { Schemas } from "../../api/client";

export type Step = Schemas["Step"];
export type Deed = Schemas["Deed"];

/** A place on the timeline: one screen of a step, or the last screen of the run. */
export interface Frame {
  step: Step | null;
  actions: Deed[];
  screenshot: Schemas["Screenshot"] | null;
  /** A replay keeps only some screens, so this is an earlier one. */
  isEarlier: boolean;
}

export function framesOf(trace: Schemas["Trace"] | undefined): Frame[] {
  let latest: Frame["screenshot"] = null;
  const frames: Frame[] = [];
  for (const step of trace?.steps ?? []) {
    for (const { screenshot, actions } of step.scenes) {
      latest = screenshot ?? latest;
      frames.push({ step, actions, screenshot: latest, isEarlier: !screenshot });
    }
  }
  const last = trace?.last_screenshot;
  return last ? [...frames, { step: null, actions: [], screenshot: last, isEarlier: false }] : frames;
}

export const nameOf = (step: Step | null) =>
  step ? (step.number ? `Step ${step.number}` : "Preparation") : "Last screen";
