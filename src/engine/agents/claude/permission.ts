import { type HookPayload, inputText, toolPermission } from '../hook/payload';
import type { Permission } from '../permissions/permissions';

interface Question {
  readonly question: string;
  readonly options?: readonly { readonly label: string }[];
}

interface Edit {
  readonly old_string?: string;
  readonly new_string?: string;
  readonly content?: string;
}

export function claudePermission(payload: HookPayload): Permission {
  const { tool_name: tool = '', tool_input: input = {} } = payload;
  const file = inputText(payload, 'file_path');
  if (tool === 'ExitPlanMode') return { kind: 'plan', tool, subject: inputText(payload, 'plan') };
  if (tool === 'AskUserQuestion') {
    const questions = questionsOf(payload);
    const labels = ({ options = [] }: Question): string[] => options.map(({ label }) => label);
    const [only, another] = questions;
    if (only && !another)
      return { kind: 'question', tool, subject: only.question, options: labels(only) };
    const lines = questions.map((each) => `${each.question} (${labels(each).join(', ')})`);
    return {
      kind: 'question',
      tool,
      subject: [...lines, 'Answer each on a line of its own.'].join('\n'),
    };
  }
  if (!file || !['Write', 'Edit', 'MultiEdit'].includes(tool)) return toolPermission(payload);
  const edits = (Array.isArray(input.edits) ? input.edits : [input]) as Edit[];
  const marked = (mark: string, text?: string): string[] =>
    text
      ? text
          .replace(/\n$/, '')
          .split('\n')
          .map((line) => mark + line)
      : [];
  const lines = edits.flatMap(({ old_string, new_string, content }) => [
    ...marked('-', old_string),
    ...marked('+', new_string ?? content),
  ]);
  return { kind: 'edit', tool, subject: [file, ...lines].join('\n') };
}

/** Tools that ask the user something need their input passed back with the answer. */
export function claudeAllowDecision(payload: HookPayload, text: string | null): object {
  const { tool_name: tool, tool_input: input } = payload;
  if (tool === 'ExitPlanMode') return { updatedInput: input };
  if (tool !== 'AskUserQuestion') return {};
  const questions = questionsOf(payload);
  const lines = (text ?? '').split('\n');
  const answerTo = (at: number): string =>
    (lines.length === questions.length ? lines[at] : text) ?? '';
  const answers = Object.fromEntries(questions.map(({ question }, at) => [question, answerTo(at)]));
  return { updatedInput: { ...input, answers } };
}

function questionsOf({ tool_input: input }: HookPayload): Question[] {
  return Array.isArray(input?.questions) ? (input.questions as Question[]) : [];
}
