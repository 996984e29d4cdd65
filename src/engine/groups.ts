// The scheduler's state for a list of steps: which may start, and when the list is done.
import type { EventBody, EventOf } from "../journal/events.ts";
import { childAddress, namedChildren, positionOf } from "../plan/addresses.ts";
import type { Step } from "../plan/types.ts";

export type StepAction =
  | { type: "start_step"; step: string }
  /** Everything inside a group or a nested workflow has ended; `failed` is the first step that failed. */
  | { type: "close_step"; step: string; failed?: string };

const STEP_EVENTS = [
  "step_opened",
  "step_waiting",
  "step_paused",
  "step_stalled",
  "step_decided",
  "step_finished",
] as const;
export type StepEvent = EventOf<(typeof STEP_EVENTS)[number]>;

export function isStepEvent(event: EventBody): event is StepEvent {
  return (STEP_EVENTS as readonly string[]).includes(event.type);
}

/** A list of steps under way: the plan itself, a nested workflow, parallel branches or a loop's items. */
export interface Group {
  size: number;
  /** The position of the next step to start. */
  cursor: number;
  live: Child[];
  /** The targets that switches did not choose. */
  skipped: string[];
  /** The positions that a dry run has yet to reach, because it follows several branches. */
  ahead?: number[];
  /** The address of the first step that failed. */
  failed?: string;
  /** A step asked for a replan, so no other starts. */
  held: boolean;
}

interface Child {
  key: string;
  index: number;
  state: "running" | "waiting" | "stalled" | "open" | "closing";
  group?: Group;
}

type Shape = { steps: Step[]; together?: boolean; inTurn?: boolean } | { repeat: Step; concurrency: number };

export function openGroup(size: number): Group {
  return { size, cursor: 0, live: [], skipped: [], held: false };
}

function shapeOf(step: Step): Shape {
  if ("for_each" in step) return { repeat: step.step, concurrency: step.concurrency ?? 1 };
  return { steps: namedChildren(step), together: "parallel" in step, inTurn: "in_turn" in step };
}

function stepAt(shape: Shape, index: number): Step {
  return "repeat" in shape ? shape.repeat : (shape.steps[index] as Step);
}

function mayStart(group: Group, shape: Shape, live: Child[], { after }: Step): boolean {
  if ("steps" in shape && shape.together) return !shape.inTurn || live.length === 0;
  if (group.failed !== undefined || group.held) return false;
  if ("repeat" in shape) return live.length < shape.concurrency;
  return after ? !live.some((child) => after.includes(child.key)) : live.length === 0;
}

/** Starts steps in order, for as long as the next one is free to start. */
export function advance(group: Group, shape: Shape, address: string, actions: StepAction[]): Group {
  const live = [...group.live];
  let { cursor } = group;
  for (; cursor < group.size; cursor++) {
    const step = stepAt(shape, cursor);
    if (group.skipped.includes(step.id)) continue;
    if (!mayStart(group, shape, live, step)) break;
    const key = "repeat" in shape ? String(cursor) : step.id;
    live.push({ key, index: cursor, state: "running" });
    actions.push({ type: "start_step", step: childAddress(address, key) });
  }
  return { ...group, cursor, live };
}

function holding(child: Child, group: Group, step: string, actions: StepAction[]): Child {
  if (group.live.length > 0) return { ...child, state: "open", group };
  actions.push({ type: "close_step", step, ...(group.failed === undefined ? {} : { failed: group.failed }) });
  return { ...child, state: "closing", group };
}

/** Applies an event to the step that it names. An event for a step that isn't under way changes nothing. */
export function updateChild(
  group: Group,
  shape: Shape,
  address: string,
  event: StepEvent,
  actions: StepAction[],
): Group {
  const key = event.step.slice(address ? address.length + 1 : 0).split(".", 1)[0];
  const position = group.live.findIndex((child) => child.key === key);
  const child = group.live[position];
  if (!child) return group;
  const step = stepAt(shape, child.index);
  const own = childAddress(address, child.key);
  const becomes = (changed: Child): Group => ({ ...group, live: group.live.with(position, changed) });
  // What happens inside an agent step is its own affair, except that a person's decision wakes it.
  if (own !== event.step && (child.group || event.type !== "step_decided")) {
    if (!child.group) return group;
    const inner = updateChild(child.group, shapeOf(step), own, event, actions);
    return inner === child.group ? group : becomes(holding(child, inner, own, actions));
  }
  switch (event.type) {
    case "step_opened":
      if (child.state !== "running") return group;
      return becomes(
        holding(child, advance(openGroup(event.size), shapeOf(step), own, actions), own, actions),
      );
    case "step_waiting":
    case "step_paused":
      return becomes({ ...child, state: "waiting" });
    case "step_stalled":
      return becomes({ ...child, state: "stalled" });
    case "step_decided":
      if (child.state !== "waiting") return group;
      actions.push({ type: "start_step", step: own });
      return becomes({ ...child, state: "running" });
    case "step_finished": {
      const rest = { ...group, live: group.live.toSpliced(position, 1) };
      return advance(
        afterStep(rest, shape, step, event, child.group?.failed ?? own),
        shape,
        address,
        actions,
      );
    }
  }
}

function afterStep(
  group: Group,
  shape: Shape,
  step: Step,
  event: EventOf<"step_finished">,
  culprit: string,
): Group {
  if (event.result.status === "error" && step.on_error !== "continue") {
    return { ...group, failed: group.failed ?? culprit };
  }
  if ("skill" in step && step.then === "replan") return { ...group, held: true };
  const target = event.next ?? step.next;
  if ("repeat" in shape || shape.together || (target === undefined && !("switch" in step))) return group;
  const passedOver =
    "switch" in step ? [...step.switch.map(({ next }) => next), step.default_next ?? "end"] : [];
  const position = (id: string | undefined) =>
    id === undefined ? group.cursor : (positionOf(shape.steps, id) ?? group.size);
  const ahead = [...(group.ahead ?? []), ...[target, ...(event.also ?? [])].map(position)];
  const wanted = [target, ...(event.also ?? []), ...(group.ahead ?? []).map((at) => shape.steps[at]?.id)];
  const cursor = Math.min(...ahead.filter((at) => at >= group.cursor), group.size);
  return {
    ...group,
    cursor: ahead.length === 1 ? position(target) : cursor,
    skipped: [...group.skipped, ...passedOver].filter((id) => !wanted.includes(id) && id !== "end"),
    ...(ahead.length > 1 && { ahead: ahead.filter((at) => at > cursor) }),
  };
}

/** Whether nothing will happen until a person acts. */
export function isAtRest(group: Group): boolean {
  return group.live.every(({ state, group: inner }) =>
    state === "open" && inner ? isAtRest(inner) : state === "waiting" || state === "stalled",
  );
}

/** Asks again for every action whose outcome never came. */
export function restart(group: Group, address: string, actions: StepAction[]): Group {
  const live = group.live.map((child): Child => {
    const step = childAddress(address, child.key);
    if (child.state === "waiting") return child;
    if (child.group) return holding(child, restart(child.group, step, actions), step, actions);
    actions.push({ type: "start_step", step });
    return { ...child, state: "running" };
  });
  return { ...group, live };
}
