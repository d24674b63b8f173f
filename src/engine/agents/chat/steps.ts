import type { ChatPart, PartUpdate, ToolPart } from './chat-view';
import type { CodeRun } from './code-run';

// The built-in agent stores each reply of the model as one step. A chat shows it as several parts.

export interface StepContent {
  readonly iteration: number;
  thinking: string;
  response: string;
  readonly blocks: CodeRun[];
  readonly remark?: string | null;
  readonly heard?: string | null;
}

/** Each step has its own range of indexes, so a finished step replaces what was streamed of it. */
const INDEXES_PER_STEP = 10_000;

/** `running` is the block that has not finished yet. */
export function stepUpdates(turn: number, step: StepContent, running?: ToolPart): PartUpdate[] {
  return [...stepParts(step), ...(running ? [running] : [])].map((part, at) => ({
    type: 'part',
    turn,
    index: step.iteration * INDEXES_PER_STEP + at,
    part,
  }));
}

export function stepParts({ thinking, response, blocks, remark, heard }: StepContent): ChatPart[] {
  const parts: ChatPart[] = [
    { is: 'thinking', text: thinking },
    { is: 'text', text: response },
    ...blocks.map(finishedPart),
  ];
  if (remark) parts.push({ is: 'note', text: `Vis told the model: ${remark}` });
  if (heard) parts.push({ is: 'user', text: heard });
  return parts;
}

export function codePart(input: string, status: ToolPart['status']): ToolPart {
  const lines = input.slice(0, 2000).split('\n');
  const title =
    lines.find((line) => line.trim() && !/^(import|from) /.test(line)) ?? lines[0] ?? '';
  return { is: 'tool', title, status, input, output: '', diffs: [], language: 'python' };
}

function finishedPart(block: CodeRun): ToolPart {
  const { code, result, envelope } = block;
  const state = blockState(block);
  const ms = envelope.finished_at_ms - envelope.started_at_ms;
  const duration = ms < 1000 ? `${ms} ms` : `${(ms / 1000).toFixed(1)} s`;
  const statuses: Record<string, ToolPart['status']> = { stopped: 'cancelled', denied: 'denied' };
  return {
    ...codePart(code, state === null ? 'completed' : (statuses[state] ?? 'failed')),
    output: [result.trimEnd(), errorForUser(block)].filter(Boolean).join('\n'),
    summary: state ? `${state} · ${duration}` : duration,
    endedAt: envelope.finished_at_ms,
  };
}

/** A block's `error` is written for the model. Where it only instructs, the block's state says enough. */
export function errorForUser({ error, envelope, denied, malformed }: CodeRun): string | null {
  if (malformed) return 'The model made a call that could not be read.';
  return denied || envelope.status === 'cancelled' ? null : error;
}

/** Describes how a block ended, or returns `null` for plain success. */
export function blockState({ envelope: { status }, denied, exit_code }: CodeRun): string | null {
  if (status === 'cancelled') return 'stopped';
  if (status === 'timeout') return 'timed out';
  if (denied) return 'denied';
  if (status === 'error') return 'error';
  if (exit_code === undefined) return null;
  return exit_code === null ? 'command stopped' : `exit code ${exit_code}`;
}
