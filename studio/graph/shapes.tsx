import {
  BaseEdge,
  type Edge,
  type EdgeProps,
  Handle,
  type Node,
  type NodeProps,
  Position,
} from "@xyflow/react";
import { t } from "../language/index.ts";
import { Icon } from "../ui/icon.tsx";
import { STATUSES } from "../ui/layout.tsx";
import type { Block, Box } from "./layout.ts";
import { END } from "./order.ts";

export type StepNode = Node<{ block: Block; current: boolean; choose(): void; reveal(): void }, "step">;
export type RouteEdge = Edge<{ lanes: Box[] }, "route">;

export function StepShape({ data: { block, current, choose, reveal } }: NodeProps<StepNode>) {
  const { kind, status, problems = [], connectable = false } = block;
  const group = Boolean(block.inside?.blocks.length);
  const looks = [kind, status, group && "group", current && "current", problems.length > 0 && "faulty"];
  const spoken = [block.title, block.detail, status && t(STATUSES[status][0]), ...problems];
  return (
    <div className={`step ${looks.filter(Boolean).join(" ")}`}>
      <Handle type="target" position={Position.Top} isConnectable={connectable} />
      <button
        type="button"
        aria-pressed={current}
        aria-label={spoken.filter(Boolean).join(", ")}
        title={[block.title, block.detail, ...problems].filter(Boolean).join("\n")}
        onClick={choose}
        onFocus={(event) => event.target.matches(":focus-visible") && reveal()}
      >
        <span className="step-head">
          {kind !== "terminal" && <Icon name={status ? STATUSES[status][1] : kind} />}
          <strong>{block.title}</strong>
          {group && <span className="step-detail">{block.detail}</span>}
          {block.approval && <Icon name="lock" />}
          {block.aside && <small>{block.aside}</small>}
        </span>
        {!group && <span className="step-detail">{block.detail || (status && t(STATUSES[status][0]))}</span>}
        {kind !== "terminal" && problems.length > 0 && (
          <span className="step-problem">{problems.join(" ")}</span>
        )}
      </button>
      <Handle type="source" position={Position.Bottom} isConnectable={connectable && block.id !== END} />
    </div>
  );
}

export function RouteShape({ sourceX, sourceY, targetX, targetY, data, label }: EdgeProps<RouteEdge>) {
  const stops = [
    ...(data?.lanes ?? []).map((lane) => ({
      x: lane.x + lane.width / 2,
      top: lane.y,
      bottom: lane.y + lane.height,
    })),
    { x: targetX, top: targetY - 4, bottom: targetY },
  ];
  let path = `M${sourceX},${sourceY}`;
  let [x, y] = [sourceX, sourceY];
  for (const stop of stops) {
    const bend = y + Math.min(18, (stop.top - y) / 2);
    const straight = Math.min(stop.top, y + 36);
    path += `C${x},${bend} ${stop.x},${bend} ${stop.x},${straight}V${stop.bottom}`;
    [x, y] = [stop.x, stop.bottom];
  }
  const [first] = stops;
  return (
    <BaseEdge
      path={`${path}m-4,-5 4,5 4,-5`}
      label={label}
      labelX={first?.x}
      labelY={(first?.top ?? 0) - 18}
      labelBgPadding={[6, 2]}
      labelBgBorderRadius={4}
      interactionWidth={0}
    />
  );
}
