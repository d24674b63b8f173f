import { WAKE_PREFIX } from '../agent';
import type { Happening } from '../seat-folder';

/** What Claude Code and Codex pass to a hook. They agree on these fields. */
export interface Payload {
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
  readonly last_assistant_message?: string;
  readonly context_window?: { readonly context_window_size?: number };
}

/** What one vendor's payloads mean, past what `happeningOf` makes of them. */
export interface HookReader {
  /** The absolute paths that a tool call is about to write. */
  writes(payload: Payload): string[];
  happenings(payload: Payload): Happening[];
}

const SOURCES = ['startup', 'resume', 'clear', 'compact'] as const;

/** For the events that both vendors have. */
export function happeningOf(payload: Payload): Happening[] {
  const { hook_event_name: event, tool_name: tool = '', prompt = '', source } = payload;
  const happenings: Readonly<Record<string, Happening>> = {
    SessionStart: { what: 'started', source: SOURCES.find((one) => one === source) ?? 'startup' },
    UserPromptSubmit: { what: 'prompted', by: prompt.startsWith(WAKE_PREFIX) ? 'vis' : 'user' },
    PreToolUse: { what: 'tool-started', tool },
    PostToolUse: { what: 'tool-ended', tool },
    Stop: { what: 'turn-ended' },
  };
  return happenings[event] ? [happenings[event]] : [];
}

export function inputText({ tool_input: input }: Payload, field: string): string {
  return typeof input?.[field] === 'string' ? input[field] : '';
}
