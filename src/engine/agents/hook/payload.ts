import { WAKE_PREFIX } from '../agent';
import type { Permission } from '../permissions/permissions';
import type { AgentEvent, HookSandboxConfig } from './seat-folder';

/** What Claude Code and Codex pass to a hook. They agree on these fields. */
export interface HookPayload {
  readonly hook_event_name: string;
  readonly session_id?: string;
  readonly transcript_path?: string | null;
  readonly cwd: string;
  /** Set in a subagent. */
  readonly agent_id?: string;
  readonly source?: string;
  readonly prompt?: string;
  readonly tool_name?: string;
  readonly tool_input?: Readonly<Record<string, unknown>>;
  readonly error?: string;
  readonly last_assistant_message?: string | null;
  readonly background_tasks?: readonly unknown[];
  readonly context_window?: { readonly context_window_size?: number };
}

/** Interprets one vendor's payloads, beyond what `commonEvents` covers. */
export interface HookReader {
  /** The absolute paths that a tool call is about to write. */
  writes(payload: HookPayload): string[];
  events(payload: HookPayload): AgentEvent[];
  /** What a `PermissionRequest` asks for. */
  permission(payload: HookPayload): Permission;
  /** Extra fields for an "allow" decision. `text` is the user's answer to a question. */
  allowDecision?(payload: HookPayload, text: string | null): object;
  /** In the mode `sandboxed`, decides the tool calls that the agent's own rules get wrong. */
  inSandbox?(payload: HookPayload, config: HookSandboxConfig): 'allow' | 'ask' | undefined;
  /** In that mode, why a request is denied at once: the agent can do without it, and need not wait. */
  denialInSandbox?(payload: HookPayload): string | undefined;
  /** In that mode, sets up each new conversation. `scratch` is the seat's temporary folder. */
  startInSandbox?(scratch: string): void;
  /** The agent only shows its permission dialog after the hook has exited. */
  readonly blocksDialog: boolean;
}

const SOURCES = ['startup', 'resume', 'clear', 'compact'] as const;

/** Translates the events that both vendors have. */
export function commonEvents(payload: HookPayload): AgentEvent[] {
  const { hook_event_name: event, tool_name: tool = '', prompt = '', source } = payload;
  const events: Readonly<Record<string, AgentEvent>> = {
    SessionStart: { what: 'started', source: SOURCES.find((one) => one === source) ?? 'startup' },
    UserPromptSubmit: { what: 'prompted', by: prompt.startsWith(WAKE_PREFIX) ? 'vis' : 'user' },
    PreToolUse: { what: 'tool-started', tool },
    PostToolUse: { what: 'tool-ended', tool },
    Stop: {
      what: 'turn-ended',
      words: payload.last_assistant_message ?? undefined,
      ...(payload.background_tasks?.length && { background: true }),
    },
  };
  return events[event] ? [events[event]] : [];
}

export function inputText({ tool_input: input }: HookPayload, field: string): string {
  return typeof input?.[field] === 'string' ? input[field] : '';
}

/** A shell command, or else any tool with all its arguments. */
export function toolPermission(payload: HookPayload): Permission {
  const { tool_name: tool = '', tool_input: input = {} } = payload;
  const command = ['Bash', 'PowerShell'].includes(tool) && inputText(payload, 'command');
  if (command) return { kind: 'command', tool, subject: command };
  return { kind: 'tool', tool, subject: JSON.stringify(input, null, 2) };
}
