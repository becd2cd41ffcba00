/** Chooses the names under which an agent is shown. */

import type { AgentView, RuntimeKind } from "../../api/types";

const PRODUCTS: Record<RuntimeKind, string | null> = {
  claude_code: "Claude Code",
  codex: "Codex",
  gemini: "Gemini CLI",
  cursor: "Cursor",
  copilot: "Copilot CLI",
  opencode: "OpenCode",
  unknown: null,
};

/** Returns an agent's names, best first: its project if it has one, then its product or its id. */
export function agentNames({ project, lastProject, runtimeKind, agentId }: AgentView): string[] {
  return [project ?? lastProject, PRODUCTS[runtimeKind] ?? agentId].filter((name) => name !== null);
}
