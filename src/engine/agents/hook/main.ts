import { existsSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { messageOf, unless } from '../../system/errors';
import { readJson } from '../../system/files';
import { Permissions } from '../permissions/permissions';
import { vendorOf } from '../registry';
import { type HookSandboxConfig, seatFolder } from './seat-folder';
import type { HookReader, HookPayload } from './payload';
import { SeatHook } from './seat-hook';

async function answer(folder: string, reader: HookReader, payload: HookPayload): Promise<void> {
  const { hook_event_name: hookEventName } = payload;
  const reply = (fields: object): void =>
    writeFileSync(1, JSON.stringify({ hookSpecificOutput: { hookEventName, ...fields } }));
  const hook = new SeatHook(folder, {
    conversation: payload.session_id,
    transcript: payload.transcript_path ?? undefined,
    window: payload.context_window?.context_window_size,
  });
  // A subagent passes the gate like any other, but the user's words are for the main agent.
  for (const event of payload.agent_id ? [] : reader.events(payload)) {
    hook.handle(event, (additionalContext) => reply({ additionalContext }));
  }
  if (hookEventName === 'PreToolUse') {
    const refusal = hook.gate(reader.writes(payload));
    const sandbox = readJson<HookSandboxConfig>(seatFolder(folder).sandbox);
    const permissionDecision = sandbox && reader.inSandbox?.(payload, sandbox);
    if (refusal) reply({ permissionDecision: 'deny', permissionDecisionReason: refusal });
    else if (permissionDecision) reply({ permissionDecision });
  }
  if (hookEventName.startsWith('PostToolUse')) withdrawAnswered(folder, reader, payload);
  const decision = hookEventName === 'PermissionRequest' && (await decide(folder, reader, payload));
  if (decision) reply({ decision });
}

/** A tool that has run was allowed in the terminal, though the next dialog may follow at once. */
function withdrawAnswered(folder: string, reader: HookReader, payload: HookPayload): void {
  const permissions = new Permissions(folder);
  const same = permissions
    .pending()
    .find(({ subject }) => subject === reader.permission(payload).subject);
  if (same) permissions.withdraw(same.id);
}

/** The user's own answer, given outside the terminal. With none, the agent's dialog decides. */
async function decide(
  folder: string,
  reader: HookReader,
  payload: HookPayload,
): Promise<object | null> {
  const permission = reader.permission(payload);
  const { ppid } = process;
  // Where the dialog waits for the hook, a user who is at the terminal must not.
  const wanted = (): boolean =>
    process.ppid === ppid && !(reader.blocksDialog && existsSync(seatFolder(folder).attended));
  const verdict = permission && wanted() && (await new Permissions(folder).ask(permission, wanted));
  if (!verdict) return null;
  if (verdict.allowed)
    return { behavior: 'allow', ...reader.allowDecision?.(payload, verdict.text) };
  const message = `The user denied this${verdict.text ? `: ${verdict.text}` : '.'}`;
  return { behavior: 'deny', message };
}

/**
 * A hook can outlive its agent, and then finds its payload cut off or its reply refused. That is no
 * fault. Only a write shows whether anyone still reads, and agents ignore a blank line.
 */
function agentListens(): boolean {
  return unless(['EPIPE', 'ECONNRESET', 'EOF'], () => writeSync(1, '\n')) !== undefined;
}

async function main(folder: string): Promise<void> {
  try {
    const payload = JSON.parse(readFileSync(0, 'utf8')) as HookPayload;
    await answer(folder, vendorOf(process.argv[2] ?? '').hook, payload);
  } catch (error) {
    if (agentListens())
      new SeatHook(folder).report({ what: 'hook-failed', error: messageOf(error) });
  }
  // An agent drops the reply of a hook that is killed, so no time is spent after handing over.
  process.exit(0);
}

// Even a fault that cannot be reported, as when the seat's folder is gone, lets the call through.
process.on('uncaughtException', (error) => writeFileSync(2, `vis: ${messageOf(error)}\n`));
if (process.env.VIS_SEAT_FOLDER) void main(process.env.VIS_SEAT_FOLDER);
