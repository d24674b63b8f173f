import { expect, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { scratchRecord } from '../../support/record';

function entry(type: string, n: number, more: object = {}, body = 'Words.\n') {
  const unset = {
    abstract: '',
    refs: [],
    seen: [],
    data: {},
    deleted: 0,
    completed: 0,
    outcome: '',
  };
  const times = { created: 1789734495, updated: 1789960847.747484 };
  const header = { n, title: `${type} — ${n}`, ...unset, ...times, type, ...more };
  return `---\n${JSON.stringify(header, null, 1)}\n---\n${body}`;
}

test('a journal arrives in its environments, with its references following new numbers', () => {
  const folder = scratch({
    'environments/main/todo/001.md': entry('todo', 1, { completed: 1789960000.5, outcome: 'Done' }),
    'environments/main/todo/002.md': entry('todo', 2, {
      refs: ['doc:10', 'doc/99'],
      seen: ['agent'],
      data: { after: [1], plan: 1, priority: 'someday', size: { points: 0 } },
    }),
    'environments/main/plan/001.md': entry('plan', 1, { data: { status: 'approved' } }),
    'environments/main/doc/010.md': entry(
      'doc',
      10,
      { abstract: 'In short' },
      'A\r\n\n## B\n  C\n',
    ),
    'environments/main/spell/001.md': entry('spell', 1),
    'environments/main/events.jsonl': '{}',
    'environments/spike/pin/003.md': entry('pin', 3, { deleted: 1789960000 }),
  });
  const { json, show, text, environment } = scratchRecord({ 'todo/001.md': '# Mine' });
  expect(json(['import', 'journal', folder])).toMatchObject({
    imported: { length: 5 },
    left_out: [
      { file: 'environments/main/events.jsonl' },
      { why: expect.stringContaining('Unknown type "spell"') },
    ],
    warnings: [
      { why: expect.stringContaining('someday') },
      { why: expect.stringContaining('doc/99') },
    ],
  });
  expect(show('todo/3')).toMatchObject({
    title: 'todo — 1',
    outcome: 'Done',
    completed: '2026-09-21T03:06:40.500Z',
  });
  expect(show('todo/2')).toMatchObject({
    refs: [show('doc/10').ref],
    seen: ['agent'],
    created: '2026-09-18T12:28:15Z',
    updated: '2026-09-21T03:20:47.747Z',
    data: {
      after: [show('todo/3').ref],
      plan: show('plan/1').ref,
      journal_priority: 'someday',
      size: { points: 0 },
    },
  });
  expect(show('plan/1')).toMatchObject({ data: { status: 'approved' }, approval: 'none' });
  expect(text(show('doc/10').ref)).toMatch(/abstract: In short\n.*\n---\nA\r\n\n## B\n {2}C\n$/s);
  expect(json(['pin', 'list', '--deleted', '--env', 'spike'])).toMatchObject([{ n: 3 }]);
  expect(environment().problems()).toEqual([]);
  expect(json(['import', 'journal', `${folder}/environments`]).imported).toEqual([]);
});

test('a bad value is kept under its key as typed, and a repeated key is only warned of', () => {
  const { json, show } = scratchRecord();
  const header = 'title: One\nTitle: Two\nPriority: someday';
  const folder = scratch({ 'todo/001.md': `---\n${header}\n---\n` });
  expect(json(['import', 'journal', folder]).warnings).toMatchObject([
    { why: 'title is given twice, and only the first counts.' },
    { why: expect.stringContaining('It is kept as journal_Priority.') },
  ]);
  expect(show('todo/1')).toMatchObject({ title: 'One', data: { journal_Priority: 'someday' } });
});

test('a loose file with its header on one line arrives too, and an empty folder fails', () => {
  const { json, vis } = scratchRecord();
  const folder = scratch({ 'saved.txt': entry('doc', 10).replace(/\s+/g, ' ') });
  json(['import', 'journal', folder]);
  expect(json(['doc', 'show', '10'])).toMatchObject({ title: 'doc — 10', brief: 'Words. ' });
  expect(vis(['import', 'journal', scratch()]).status).toBe(1);
});

test.each(['environments/spike', 'environments/spike/pin'])(
  'the part %s goes where the whole journal would',
  (part) => {
    const folder = scratch({ 'environments/spike/pin/003.md': entry('pin', 3) });
    const { json } = scratchRecord();
    expect(json(['import', 'journal', `${folder}/${part}`]).imported).toMatchObject([
      { env: 'spike' },
    ]);
    expect(json(['import', 'journal', folder]).imported).toEqual([]);
  },
);
