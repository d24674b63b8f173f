import { readFileSync, writeFileSync, writeSync } from 'node:fs';
import { messageOf, unless } from '../../system/errors';
import { claudeHook } from '../claude/hook';
import { codexHook } from '../codex/hook';
import { SeatHook } from './seat-hook';
import type { HookReader, Payload } from './payload';

function answer(folder: string, reader: HookReader, payload: Payload): void {
  const { hook_event_name: hookEventName } = payload;
  const reply = (fields: object): void =>
    writeFileSync(1, JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } }));
  const hook = new SeatHook(folder, {
    conversation: payload.session_id,
    transcript: payload.transcript_path ?? undefined,
    window: payload.context_window?.context_window_size,
  });
  // A subagent passes the gate like any other, but the user's words are for the main agent.
  for (const happening of payload.agent_id ? [] : reader.happenings(payload)) {
    hook.take(happening, (additionalContext) => reply({ additionalContext }));
  }
  const refusal = hookEventName === 'PreToolUse' && hook.gate(reader.writes(payload));
  if (refusal) reply({ permissionDecision: 'deny', permissionDecisionReason: refusal });
}

/**
 * A hook can outlive its agent, and then finds its payload cut off or its reply refused. That is no
 * fault. Only a write shows whether anyone still reads, and agents ignore a blank line.
 */
function agentListens(): boolean {
  return unless(['EPIPE', 'ECONNRESET', 'EOF'], () => writeSync(1, '\n')) !== undefined;
}

function main(folder: string): void {
  try {
    const payload = JSON.parse(readFileSync(0, 'utf8')) as Payload;
    answer(folder, process.argv[2] === 'codex' ? codexHook : claudeHook, payload);
  } catch (error) {
    if (agentListens())
      new SeatHook(folder).report({ what: 'hook-failed', error: messageOf(error) });
  }
  // An agent drops the reply of a hook that is killed, so no time is spent after handing over.
  process.exit(0);
}

// Even a fault that cannot be reported, as when the seat's folder is gone, lets the call through.
process.on('uncaughtException', (error) => writeFileSync(2, `vis: ${messageOf(error)}\n`));
if (process.env.VIS_SEAT_FOLDER) main(process.env.VIS_SEAT_FOLDER);
