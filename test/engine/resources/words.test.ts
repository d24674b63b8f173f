import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { danglingReferences } from '../../../src/engine/doctor/references';
import { inbox } from '../../../src/engine/resources/comments/threads';
import { BUILT_IN_TYPES } from '../../../src/engine/resources/types/built-in-types';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

test.each(BUILT_IN_TYPES.map(({ name }) => name))(
  'a %s takes every shared action',
  async (type) => {
    const { user, show, events, root } = scratchRecord({ 'report/090.md': '# Other' });
    const { n, ref, path } = await user(`${type} create`, 'First');
    const run = (action: string, text?: string) => user(`${type} ${action} ${n}`, text);

    expect((await run('update', 'Second')).title).toBe('Second');
    expect((await run('reference', 'report/90')).refs).toEqual(['report/090']);
    expect((await run('unreference', 'report 90')).refs).toEqual([]);
    const before = readFileSync(join(root, path));
    await run('comment', 'A remark');
    await run('react', '👍');
    await run('react', '👍');
    expect(readFileSync(join(root, path))).toEqual(before);
    expect(show(ref)).toMatchObject({
      comments: [{ title: 'A remark' }],
      reactions: [{ title: '👍' }],
    });
    expect(await run('complete', 'Why')).toMatchObject({
      outcome: 'Why',
      completed: expect.any(String),
    });
    await expect(run('complete', 'Again')).rejects.toThrow(`vis ${type} reopen ${n}`);
    expect(await run('reopen')).toMatchObject({ outcome: null, completed: null });
    expect((await run('delete')).deleted).not.toBeNull();
    await expect(run('update', 'Third')).rejects.toThrow(`vis ${type} restore ${n}`);
    expect((await run('restore')).deleted).toBeNull();
    await run('force-delete');
    expect(existsSync(join(root, path))).toBe(false);

    const own = events().filter((event) => event.ref === ref);
    expect(own.map(({ action }) => action).join(' ')).toBe(
      'created updated referenced unreferenced completed reopened deleted restored removed',
    );
  },
);

test('removing a resource deletes what was said on it, and leaves no reference dangling', async () => {
  const { user, environment } = scratchRecord({ 'doc/001.md': '# Gone', 'doc/002.md': '# Kept' });
  await user('doc comment 1', 'First');
  await user('comment reply 1', 'Second');
  await user('comment react 2', '👍');
  await user('doc react 1', '👍');
  await user('doc comment 2', 'Elsewhere');
  await user('comment delete 1');
  await user('doc force-delete 1');
  expect(danglingReferences(environment())).toEqual([]);
  expect(inbox(environment()).map(({ title }) => title)).toEqual(['Elsewhere']);
  expect(environment().open('comment')).toHaveLength(1);
  expect((await user('comment restore 2')).title).toBe('Second');
});

test('an answer to a reply joins its thread, however it is made', () => {
  const { json } = scratchRecord({ 'doc/001.md': '# Doc' });
  json(['doc', 'comment', '1', 'First']);
  json(['comment', 'reply', '1', 'Second']);
  json(['comment', 'reply', '2', 'Third']);
  json(['comment', 'create', 'Fourth', '--set', 'parent=comment/2']);
  expect(json(['comment', 'show', '1']).comments).toHaveLength(3);
});

test.each([
  ['message', 'send', 'processed'],
  ['question', 'ask', 'answer'],
  ['comment', 'create', 'resolve'],
  ['plan', 'create', 'abandon'],
  ['todo', 'add', 'done'],
  ['report', 'create', 'archive'],
  ['doc', 'create', 'final'],
  ['work', 'start', 'end'],
  ...['pin', 'rule', 'reminder'].flatMap((type) => [
    [type, 'create', 'strike'],
    [type, 'create', 'retire'],
  ]),
])('%s %s makes one, and %s closes it', async (type, create, complete) => {
  const { user, environment } = scratchRecord();
  await user(`${type} ${create}`, 'Words');
  expect(environment().open(type)).toHaveLength(1);
  await user(`${type} ${complete} 1`, type === 'question' ? 'Yes' : undefined);
  expect(environment().open(type)).toEqual([]);
});

test('a deleted number is not given again', async () => {
  const { user } = scratchRecord();
  await user('todo add', 'A');
  await user('todo delete 1');
  expect((await user('todo add', 'B')).n).toBe(2);
});

test('a long message is kept whole, under a title cut from it', async () => {
  const words = `${'word '.repeat(40)}\n\n  indented`;
  const { title, body } = await scratchRecord().user('message send', words);
  expect(title).toMatch(/^word .{60,}…$/);
  expect(body).toBe(words);
});

test('a reply is a comment that closes the message and takes it from the inbox', async () => {
  const { user, agent, show, environment } = scratchRecord();
  await user('message send', 'Hello?');
  expect(inbox(environment())).toMatchObject([{ type: 'message', n: 1 }]);
  await agent()('message reply 1', 'Hello.');
  await agent()('message reply 1', 'And more.');
  expect(show('message/1')).toMatchObject({
    completed: expect.any(String),
    seen: ['agent', 'user'],
    comments: [{ title: 'Hello.', data: { author: 'agent' } }, { title: 'And more.' }],
  });
  expect(inbox(environment())).toEqual([]);
});

test('a thread is in the inbox while the user has the last word', async () => {
  const { user, agent, show, environment, events } = scratchRecord({ 'doc/001.md': '# Doc' });
  const waiting = () => inbox(environment()).map(({ title }) => title);
  await user('doc comment 1', 'Why?');
  expect(waiting()).toEqual(['Why?']);
  await agent('codex-2')('comment reply 1', 'Because.');
  expect(waiting()).toEqual([]);
  await user('comment reply 2', 'Really?');
  expect(waiting()).toEqual(['Really?']);
  expect(events().at(-1)).toMatchObject({ actor: 'user', to: 'codex-2' });
  expect(show('doc/1').comments[0].comments).toHaveLength(2);
  await user('comment resolve 1');
  expect(waiting()).toEqual([]);
});

test('a comment on lines of a file quotes them', async () => {
  const { user, root } = scratchRecord();
  writeFiles(root, { 'src/a.ts': '\uFEFFone\r\ntwo\r\nthree\r\n' });
  const on = (file: string, lines: string) => user('comment create', 'Look', { file, lines });
  expect((await on('./src/a.ts', '1-2')).data).toMatchObject({
    file: 'src/a.ts',
    quote: 'one\ntwo',
  });
  await expect(on('src/a.ts', '9')).rejects.toThrow('ends before line 9');
  await expect(on('src/a.ts', '3-1')).rejects.toThrow('no range of lines');
  await expect(on('src/b.ts', '1')).rejects.toThrow('no file src/b.ts');
  await expect(on('../a.ts', '1')).rejects.toThrow('outside the workspace');
});

test('only the last 100 nudges are kept', async () => {
  const { open } = scratchRecord();
  const controller = open().controller({ actor: 'system', seat: null });
  await controller.runAll(Array(103).fill({ type: 'nudge', action: 'create', text: 'Go on' }));
  const kept = open().environment().all('nudge');
  expect([kept.length, kept[0].n]).toEqual([100, 4]);
});

test.each([
  ['plan approve 1'],
  ['plan reject 1'],
  ['plan pause 1'],
  ['plan continue 1'],
  ['plan force-delete 1'],
  ['question answer 1'],
  ['plan update 1', { status: 'approved' }],
  ['plan create', { Status: 'approved' }],
  ['plan update 1', { phase: 2 }],
  ['message send', { author: 'user' }],
])('an agent is refused %s %j', async (words, set = {}) => {
  const { agent, events } = scratchRecord({ 'plan/001.md': '# P', 'question/001.md': '# Q' });
  await expect(agent()(words, 'text', set)).rejects.toThrow(/Only the user|may not set/);
  expect(events()).toEqual([]);
});

test.each([
  ['tood add', {}, 'Did you mean "todo"'],
  ['todo ad', {}, 'Did you mean "add"'],
  ['todo constructor', {}, 'Unknown todo action'],
  ['todo add', { prority: 'high' }, 'Did you mean "priority"'],
  ['todo add', { priority: 'hgh' }, 'Did you mean "high"'],
  ['todo add', { phase: '0' }, 'Phases count from 1'],
  ['todo add', { after: '7' }, 'There is no todo 7'],
  ['todo add', { after: 'doc/1' }, 'takes a todo'],
  ['todo done ../doc/001', {}, 'There is no todo'],
])('%s %j is refused, and writes nothing', async (words, set, message) => {
  const { user, events } = scratchRecord({ 'doc/001.md': '# Doc' });
  await expect(user(words, 'Title', set)).rejects.toThrow(message);
  expect(events()).toEqual([]);
});

test('a new title keeps the brief of a pin, and replaces the words of a long one', async () => {
  const { user } = scratchRecord();
  const long = 'Many words. '.repeat(10).trim();
  await user('pin create', 'Port', {}, { brief: 'It is 8443.' });
  expect(await user('pin update 1', 'The port')).toMatchObject({
    title: 'The port',
    body: 'It is 8443.',
  });
  expect((await user('pin update 1', long)).body).toBe(`${long}\n\nIt is 8443.`);
  await user('pin create', long);
  expect(await user('pin update 2', 'Short')).toMatchObject({ title: 'Short', body: '' });
});

test('a log line keeps the brief that comes with it', async () => {
  const { user } = scratchRecord();
  await user('work start', 'Build');
  const { body } = await user('work log 1', 'It failed', {}, { brief: 'One\nTwo\n' });
  expect(body).toMatch(/^- \S+ It failed\n\n {2}One\n {2}Two$/);
});
