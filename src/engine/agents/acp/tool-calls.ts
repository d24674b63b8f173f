import { relative, resolve } from 'node:path';
import type { ContentBlock, Diff, ToolCallUpdate } from '@agentclientprotocol/sdk';
import { unifiedDiff } from '../../system/diff';
import { isInside } from '../../system/paths';
import { shellWrites } from '../../system/shell-writes';
import { shQuoted } from '../../system/text';
import type { ApprovalRequest, ToolPart } from '../chat/chat-view';

const SHOWN = 50_000;

export function mergeToolCall(
  call: ToolCallUpdate | undefined,
  update: ToolCallUpdate,
): ToolCallUpdate {
  const given = Object.entries(update).filter(([, value]) => value !== null && value !== undefined);
  return { ...call, ...(Object.fromEntries(given) as ToolCallUpdate) };
}

/** Returns a call's shell command, or `null` if other arguments could change what it runs. */
export function commandOf({ kind, rawInput }: ToolCallUpdate): string | null {
  const { command, cmd, env, args, shell } = (rawInput ?? {}) as Record<string, unknown>;
  const given = command ?? cmd;
  if (kind !== 'execute' || env || args || shell) return null;
  if (!Array.isArray(given)) return typeof given === 'string' ? given : null;
  const [program = '', flag = '', line, ...more] = given.map(String);
  const isShell = /^(?:(?:\/usr)?\/bin\/)?(?:ba|z)?sh$/.test(program) && /^-l?c$/.test(flag);
  if (isShell && line !== undefined && more.length === 0) return line;
  return given
    .map(String)
    .map((word) => (/^[\w./-]+$/.test(word) ? word : shQuoted(word)))
    .join(' ');
}

/** The absolute paths that a call reports writing, or that its command obviously writes. */
export function writesOf(call: ToolCallUpdate, cwd: string): string[] {
  if (call.kind === 'execute')
    return shellWrites(commandOf(call) ?? call.title ?? '', folderOf(call, cwd));
  const changes = ['edit', 'delete', 'move'].includes(call.kind ?? '');
  const named = [...diffsOf(call), ...(changes ? (call.locations ?? []) : [])];
  return [...new Set(named.map(({ path }) => resolve(cwd, path)))];
}

/** Describes a call in full, for the user to approve. */
export function approvalRequestOf(call: ToolCallUpdate, cwd: string): ApprovalRequest {
  const title = call.title ?? call.name ?? 'a tool';
  const command = commandOf(call) ?? (call.kind === 'execute' && !call.rawInput ? title : null);
  const folder = folderOf(call, cwd);
  const cdPrefix = folder === cwd ? '' : `cd ${shQuoted(folder)} && `;
  if (command !== null) return { kind: 'shell', subject: cdPrefix + command, detail: cwd };
  const diffs = diffsOf(call).map((diff) => patchOf(diff, cwd));
  if (diffs.length === 0)
    return { kind: 'tool', subject: title, detail: inputOf(call) || outputOf(call) };
  const [paths, patches] = [diffs.map(({ path }) => path), diffs.map(({ patch }) => patch)];
  return { kind: 'edit', subject: paths.join(', '), detail: patches.join('\n') };
}

/** `before` supplies the diffs, since an agent may drop them once a call is done. */
export function partOf(
  call: ToolCallUpdate,
  cwd: string,
  before: ToolPart | undefined,
  isInterrupted: boolean,
): ToolPart {
  const diffs = diffsOf(call)
    .map((diff) => patchOf(diff, cwd))
    .map(({ path, patch }) => ({ path, patch: clipped(patch) }));
  const shown = diffs.length > 0 ? diffs : (before?.diffs ?? []);
  return {
    is: 'tool',
    title: clipped(call.title ?? call.name ?? 'Tool'),
    ...(before?.status === 'denied' ? { status: 'denied' } : outcomeOf(call, isInterrupted)),
    input: shown.length > 0 ? '' : clipped(commandOf(call) ?? inputOf(call)),
    output: clipped(outputOf(call)),
    diffs: shown,
  };
}

/** For a command, the protocol's `completed` only means that the agent's tool has returned. */
function outcomeOf(
  call: ToolCallUpdate,
  isInterrupted: boolean,
): Pick<ToolPart, 'status' | 'summary'> {
  const status = call.status ?? 'pending';
  if (status === 'pending' || status === 'in_progress') return { status };
  const code = call.kind === 'execute' ? exitCodeOf(call) : undefined;
  if (code === 0) return { status };
  if (code === null) return { status: 'cancelled' };
  if (code !== undefined && !isInterrupted)
    return { status: 'failed', summary: `exit code ${code}` };
  if (status === 'completed' && call.kind !== 'execute') return { status };
  if (isInterrupted) return { status: 'cancelled' };
  return { status: status === 'failed' ? status : 'ended' };
}

/** `null` if the command was killed, and `undefined` if the agent does not say. */
function exitCodeOf({ rawOutput }: ToolCallUpdate): number | null | undefined {
  const output = Object(rawOutput) as Record<string, unknown>;
  const { exit } = Object(output.metadata) as Record<string, unknown>;
  return [exit, output.exit_code, output.exitCode].find(
    (code) => code === null || typeof code === 'number',
  );
}

export function textOf(block: ContentBlock): string {
  if (block.type === 'text') return block.text;
  if (block.type === 'resource_link') return block.uri;
  return block.type === 'resource' ? block.resource.uri : `(${block.type})`;
}

/** Where a command runs. Agents name that argument in several ways. */
function folderOf({ rawInput }: ToolCallUpdate, cwd: string): string {
  const input = (rawInput ?? {}) as Record<string, unknown>;
  const named = input.workdir ?? input.cwd ?? input.dir_path ?? input.directory;
  return typeof named === 'string' ? resolve(cwd, named) : cwd;
}

function diffsOf({ content }: ToolCallUpdate): Diff[] {
  return (content ?? []).filter((each) => each.type === 'diff');
}

function inputOf({ rawInput }: ToolCallUpdate): string {
  return rawInput && Object.keys(rawInput).length > 0 ? JSON.stringify(rawInput, null, 2) : '';
}

function outputOf({ content }: ToolCallUpdate): string {
  return (content ?? [])
    .flatMap((each) => (each.type === 'content' ? textOf(each.content) : []))
    .join('\n');
}

function patchOf({ path: given, oldText, newText }: Diff, cwd: string): ToolPart['diffs'][number] {
  const whole = resolve(cwd, given);
  const path = isInside(cwd, whole) ? relative(cwd, whole) : whole;
  const patch = unifiedDiff(path, path, oldText ?? '', newText);
  return { path, patch: patch ?? `${path} is rewritten:\n${newText.replace(/^/gm, '+')}` };
}

function clipped(text: string): string {
  if (text.length <= SHOWN) return text;
  return `${text.slice(0, SHOWN / 2)}\n… ${text.length - SHOWN} characters left out …\n${text.slice(-SHOWN / 2)}`;
}
