import type { CodeRun } from '../../agents/chat/code-run';
import { messageOf } from '../../system/errors';
import type { ToolCall, ToolDefinition } from '../router/messages';
import type { BlockResult } from '../tools/types';
import type { Turn } from './turn';

export const PYTHON: ToolDefinition = {
  name: 'python',
  description:
    'Runs Python in a sandbox whose variables last. Top-level await works. You see only what it prints.',
  schema: {
    type: 'object',
    properties: { code: { type: 'string', description: 'The Python to run.' } },
    required: ['code'],
  },
};

/** Every call gets a block, even one that is not run, so that the next request is well formed. */
export async function runBlocks(turn: Turn, calls: readonly ToolCall[]): Promise<CodeRun[]> {
  const blocks: CodeRun[] = [];
  for (const [id, call] of calls.entries()) {
    const { code, problem } = readCall(call);
    turn.emit({ type: 'block-started', code });
    const [started, clock] = [Date.now(), performance.now()];
    const { status, output, error, ...marks } = await run(turn, code, problem);
    const finished = started + Math.round(performance.now() - clock);
    const block = {
      id,
      code: turn.router.redact(code),
      result: output,
      error: status === 'done' ? null : (error ?? status),
      envelope: { started_at_ms: started, finished_at_ms: finished, status },
      ...marks,
      ...(problem && { malformed: true as const }),
    };
    turn.emit({ type: 'block-ended', block });
    blocks.push(block);
  }
  return blocks;
}

/** A block's result as the model reads it. */
export function resultText({ result, error }: CodeRun): string {
  return [result.trimEnd(), error].filter(Boolean).join('\n') || '(it printed nothing)';
}

async function run(turn: Turn, code: string, problem?: string): Promise<BlockResult> {
  if (turn.signal.aborted || turn.question) {
    return { status: 'cancelled', output: '', error: 'Not run, as the turn had ended.' };
  }
  if (problem) return { status: 'error', output: '', error: problem };
  return turn.session.toolbox.run(code, turn.signal);
}

function readCall({ name, input }: ToolCall): { code: string; problem?: string } {
  const usage = 'Call "python" with {"code": "…"}.';
  if (name !== PYTHON.name) return { code: input, problem: `There is no tool "${name}". ${usage}` };
  try {
    const code = (JSON.parse(input) as { code?: unknown } | null)?.code;
    if (typeof code === 'string') return { code };
    return { code: input, problem: `The arguments have no string "code". ${usage}` };
  } catch (error) {
    const cause = `The arguments are not valid JSON (${messageOf(error)}), or were cut off.`;
    return { code: input, problem: `${cause} ${usage}` };
  }
}
