import { join } from 'node:path';
import { expect, test } from 'vitest';
import { chatMarkdown } from '../../../src/engine/agents/chat/markdown';
import type { CodeRun } from '../../../src/engine/agents/chat/code-run';
import { stepUpdates } from '../../../src/engine/agents/chat/steps';
import { LiveTurn } from '../../../src/engine/built-in/seat/live-turn';
import { PlainChat } from '../../../src/engine/cli/runs/plain-chat';
import { scratch } from '../../support/fixtures';

const block: CodeRun = {
  id: 0,
  code: 'import os\nawait shell("make")',
  result: 'No rule\n',
  error: null,
  envelope: { started_at_ms: 100, finished_at_ms: 120, status: 'done' },
  exit_code: 2,
};
const step = { iteration: 1, thinking: '', response: 'Building.', blocks: [block], heard: 'Hurry' };

test("a transcript of the built-in agent's steps reads as Markdown", () => {
  const turn = { id: 1, session: 'a', request: 'Build it', status: 'complete', answer: 'Done.' };
  const lines = [
    { type: 'turn', turn: { ...turn, status: 'running' } },
    { type: 'step', turn: 1, step },
    {
      type: 'step',
      turn: 1,
      step: { iteration: 2, thinking: 'Hm', response: 'Done.', blocks: [] },
    },
    { type: 'turn', turn },
  ];
  const folder = scratch({ 'a.jsonl': lines.map((line) => JSON.stringify(line)).join('\n') });
  expect(chatMarkdown(join(folder, 'a.jsonl')).split('\n\n')).toEqual([
    '## You',
    'Build it',
    '## Agent',
    'Building.',
    '```python\nimport os\nawait shell("make")\n```',
    '```text\nNo rule\n```',
    '> Hurry',
    'Done.',
  ]);
});

test('a terminal shows a streamed step once, also after a retry', () => {
  const printed: string[] = [];
  const chat = new PlainChat((text) => printed.push(text));
  const live = new LiveTurn(1);
  for (const event of [
    { type: 'text', delta: 'A first try that fails\n' },
    { type: 'notice', text: 'Retrying' },
    { type: 'text', delta: 'Buil' },
    { type: 'text', delta: 'ding.' },
    { type: 'block-started', code: block.code },
    { type: 'block-ended', block },
  ] as const) {
    live.apply(event);
    for (const update of live.updates()) chat.show(update);
  }
  for (const update of stepUpdates(1, step)) chat.show(update);
  expect(printed).toEqual([
    'A first try that fails',
    'Building.',
    '[running] await shell("make")',
    '[failed] await shell("make")',
    'Hurry',
  ]);
});
