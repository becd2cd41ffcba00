import type { TypeStyle } from "../api/types";
import type { IconName } from "../controls/icons";

type Tone = "neutral" | "ask" | "permit" | "danger" | "good";

const BUILT_IN = new Map<string, [IconName, Tone]>([
  ["success", ["done", "good"]],
  ["completed", ["done", "good"]],
  ["warning", ["warning", "ask"]],
  ["error", ["failed", "danger"]],
  ["input_required", ["question", "ask"]],
  ["permission_required", ["shield", "permit"]],
  ["blocked", ["blocked", "danger"]],
]);

export interface Look {
  label: string;
  icon: IconName;
  color: string;
}

export function lookOf(type: string, style: TypeStyle | undefined): Look {
  const [icon, tone] = BUILT_IN.get(type) ?? ["info", "neutral"];
  return { label: style?.label ?? type, icon, color: style?.accentColor ?? `var(--tone-${tone})` };
}
