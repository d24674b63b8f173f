import { existsSync, readFileSync, writeFileSync, writeSync } from 'node:fs';
import { messageOf, unless } from '../../system/errors';
import { readJson } from '../../system/files';
import { Permissions } from '../permissions/permissions';
import { vendorOf } from '../registry';
import type { HookPayload, HookReader } from './payload';
import { type HookSandboxConfig, seatFolder } from './seat-folder';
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
  // The gate also applies to subagents, but messages only go to the main agent.
  for (const event of payload.agent_id ? [] : reader.events(payload)) {
    hook.handle(event, (additionalContext) => reply({ additionalContext }));
  }
  const sandbox = readJson<HookSandboxConfig>(hook.files.sandbox);
  if (hookEventName === 'SessionStart' && sandbox) reader.startInSandbox?.(hook.files.scratch);
  if (hookEventName === 'PreToolUse') {
    const refusal = hook.gate(reader.writes(payload));
    const permissionDecision = sandbox && reader.inSandbox?.(payload, sandbox);
    if (refusal) reply({ permissionDecision: 'deny', permissionDecisionReason: refusal });
    else if (permissionDecision) reply({ permissionDecision });
  }
  if (hookEventName.startsWith('PostToolUse')) withdrawAnswered(folder, reader, payload);
  if (hookEventName !== 'PermissionRequest') return;
  const message = sandbox && reader.denialInSandbox?.(payload);
  const decision = message ? { behavior: 'deny', message } : await decide(folder, reader, payload);
  if (decision) reply({ decision });
}

/** If a tool has run, the user allowed it in the terminal, so its request is closed. */
function withdrawAnswered(folder: string, reader: HookReader, payload: HookPayload): void {
  const permissions = new Permissions(folder);
  const same = permissions
    .pending()
    .find(({ subject }) => subject === reader.permission(payload).subject);
  if (same) permissions.withdraw(same.id);
}

/** Waits for an answer from outside the terminal. Without one, the agent's own dialog decides. */
async function decide(
  folder: string,
  reader: HookReader,
  payload: HookPayload,
): Promise<object | null> {
  const permission = reader.permission(payload);
  const { ppid } = process;
  // If the dialog only opens after the hook, do not keep a user at the terminal waiting.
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
 * A hook can outlive its agent, and then fails to read or write. That is not worth reporting. Only a
 * write shows whether the agent is still there, and agents ignore a blank line.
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
  // An agent drops the reply of a hook that gets killed, so exit as early as possible.
  process.exit(0);
}

// Even an error that cannot be reported, such as a deleted seat folder, must not block the agent.
process.on('uncaughtException', (error) => writeFileSync(2, `vis: ${messageOf(error)}\n`));
if (process.env.VIS_SEAT_FOLDER) void main(process.env.VIS_SEAT_FOLDER);
