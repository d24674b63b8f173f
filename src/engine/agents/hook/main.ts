import { readFileSync, writeFileSync } from 'node:fs';
import { messageOf } from '../../system/errors';
import { claudeHook } from '../claude/hook';
import { codexHook } from '../codex/hook';
import { Desk } from './desk';
import type { HookReader, Payload } from './payload';

function reply(folder: string, reader: HookReader, payload: Payload): object | null {
  const desk = new Desk(folder, {
    conversation: payload.session_id,
    transcript: payload.transcript_path ?? undefined,
    window: payload.context_window?.context_window_size,
  });
  // A subagent passes the gate like any other, but the user's words are for the main agent.
  const happenings = payload.agent_id ? [] : reader.happenings(payload);
  const additionalContext = happenings.map((each) => desk.take(each)).find(Boolean);
  if (payload.hook_event_name !== 'PreToolUse') {
    return additionalContext ? { additionalContext } : null;
  }
  const refusal = desk.gate(reader.writes(payload));
  return refusal ? { permissionDecision: 'deny', permissionDecisionReason: refusal } : null;
}

function main(folder: string): void {
  try {
    const payload = JSON.parse(readFileSync(0, 'utf8')) as Payload;
    const answer = reply(folder, process.argv[2] === 'codex' ? codexHook : claudeHook, payload);
    const hookSpecificOutput = { hookEventName: payload.hook_event_name, ...answer };
    if (answer) writeFileSync(1, JSON.stringify({ hookSpecificOutput }));
  } catch (error) {
    new Desk(folder).report({ what: 'hook-failed', error: messageOf(error) });
  }
}

// Even a fault that cannot be reported, as when the seat's folder is gone, lets the call through.
process.on('uncaughtException', (error) => writeFileSync(2, `vis: ${messageOf(error)}\n`));
if (process.env.VIS_SEAT_FOLDER) main(process.env.VIS_SEAT_FOLDER);
