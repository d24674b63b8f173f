import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { MAIN, scratchRecord } from '../../support/record';

const CLEAN = `---
n: 1
title: Fix login
priority: high
created: 2026-12-25T10:15:00Z
---
The brief.

## Criteria
- [ ] works
`;

const withHeader = (...lines: string[]) => `---\n${lines.join('\n')}\n---\nBody\n`;
const one = (content: string | Buffer) => scratchRecord({ 'todo/001.md': content });

const SAVED = {
  CRLF: CLEAN.replaceAll('\n', '\r\n'),
  'a byte-order mark': `\uFEFF${CLEAN}`,
  'blank lines before the header': `\n \n${CLEAN}`,
  'no final newline': CLEAN.trimEnd(),
  'blanks after the fences': CLEAN.replaceAll('---\n', '--- \n'),
  'no-break spaces after its keys': CLEAN.replaceAll(': ', ':\u00a0'),
  'all of these': `\uFEFF\n${CLEAN.trimEnd()}`.replaceAll('\n', '\r\n'),
  'comments and another key order': CLEAN.replace('n: 1\n', '# Mine\n').replace(
    'high\n',
    'high # for now\nn: 1\n',
  ),
};

describe.each(Object.entries(SAVED))('a file with %s', (_, text) => {
  test('reads as the clean file', () => {
    const { updated, ...clean } = one(CLEAN).show('todo/1');
    expect(clean).toMatchObject({
      title: 'Fix login',
      brief: 'The brief.',
      sections: [{ title: 'Criteria', body: '- [ ] works' }],
    });
    expect(one(text).show('todo/1')).toEqual({ ...clean, updated: expect.any(String) });
  });

  test('keeps its form when a field changes', async () => {
    const record = one(text);
    await record.user('todo update 1', undefined, { priority: 'low' });
    expect(record.text('todo/001')).toBe(text.replace('high', 'low'));
  });
});

test('no-break spaces within a value make no comment of its end', () => {
  const header = withHeader('title: Fix bug #12 now', 'priority: high').replaceAll(' ', '\u00a0');
  expect(one(header).show('todo/1').title).toMatch(/^Fix\sbug\s#12\snow$/);
});

test('a new key and a new brief take the line ends of the file', async () => {
  const record = one(SAVED.CRLF);
  await record.user('todo update 1', undefined, { phase: 2 }, { brief: 'Two\nlines' });
  const expected = CLEAN.replace('created', 'phase: 2\ncreated').replace(
    'The brief.',
    'Two\nlines',
  );
  expect(record.text('todo/001')).toBe(expected.replaceAll('\n', '\r\n'));
});

test('unknown keys are shown, and kept on write', async () => {
  const text = withHeader('owner: {name: Ada}', 'title: T', 'tags:', '  - a', '  - b');
  const record = one(text);
  expect(record.show('todo/1').data).toMatchObject({ owner: { name: 'Ada' }, tags: ['a', 'b'] });
  await record.user('todo update 1', 'U');
  expect(record.text('todo/001')).toBe(text.replace('title: T', 'title: U'));
});

test('keys and choices are understood in any case', async () => {
  const record = one(withHeader('Title: T', 'Priority: High'));
  expect(record.show('todo/1')).toMatchObject({ title: 'T', data: { priority: 'high' } });
  await record.user('todo update 1', undefined, { priority: 'low' });
  expect(record.text('todo/001')).toBe(withHeader('Title: T', 'Priority: low'));
});

test('of a key that is given twice, a write changes the one that is read', async () => {
  const record = one(withHeader('title: T', 'Priority: high', 'priority: critical'));
  await record.user('todo update 1', undefined, { priority: 'low' });
  expect(record.show('todo/1').data.priority).toBe('low');
});

test.each([
  ['2026-12-25', '2026-12-25T00:00:00Z'],
  ['2026-12-25 10:15', '2026-12-25T10:15:00Z'],
  ['2026-12-25T11:15:00+01:00', '2026-12-25T10:15:00Z'],
  ['1798193700', '2026-12-25T10:15:00Z'],
  ['1798193700000', '2026-12-25T10:15:00Z'],
  ['25/12/2026', '2026-12-25T00:00:00Z'],
  ['12/25/2026 3:00 PM', '2026-12-25T15:00:00Z'],
  ['December 25, 2026', '2026-12-25T00:00:00Z'],
  ['25-Dec-2026', '2026-12-25T00:00:00Z'],
  ['Dec 25, 2026 10:15 +01:00', '2026-12-25T09:15:00Z'],
  ['Fri Dec 25 10:15:00 2026 -0500', '2026-12-25T15:15:00Z'],
  ['Fri Dec 25 10:15:00 AM PST 2026', '2026-12-25T18:15:00Z'],
  ['Fri Dec 25 2026 10:15:00 GMT+0100 (Central European Time)', '2026-12-25T09:15:00Z'],
  ['0.0', null],
])('the time %s is understood', (typed, iso) => {
  const record = one(withHeader(`created: ${typed}`));
  expect(record.show('todo/1').created).toBe(iso);
  expect(record.environment().problems()).toEqual([]);
});

test.each([
  ['created: 03/04/2026', /created: "03\/04\/2026" is ambiguous/],
  ['created: 2026-02-30', /not a date/],
  ['priority: hihg', /Did you mean "high"/],
  ['phase: two', /not a whole number/],
  ['Title: U', /title is given twice/],
])('%s is reported by line, and the file still loads', (line, cause) => {
  const record = one(withHeader('title: T', line));
  expect(record.show('todo/1').title).toBe('T');
  expect(record.environment().problems()).toEqual([
    { path: `${MAIN}/todo/001.md`, line: 3, cause: expect.stringMatching(cause), broken: false },
  ]);
});

test.each(['010', '12:30', 'no', '1.10', '2026-09-21', 'null', '0x1F', '1e3', '~'])(
  'the title %s is that very string',
  (title) => expect(one(withHeader(`title: ${title}`)).show('todo/1').title).toBe(title),
);

test.each(['false', 'no', 'No'])('"blocked: %s" blocks nothing', (word) => {
  expect(one(withHeader(`blocked: ${word}`)).next()).toBe(1);
});

test.each(['after: 2', 'after: [2]', 'after: todo/2', 'after: "#2"', 'after:\n  - todo 2'])(
  '%s refers to to-do 2',
  (line) => {
    const record = scratchRecord({ 'todo/001.md': withHeader(line), 'todo/002-b-k3f9.md': '' });
    expect(record.show('todo/1').data.after).toEqual(['todo/002-b-k3f9']);
  },
);

describe.each([
  ['on its own lines', (json: string) => `---\n${json}\n---\nFour parts.\n`],
  ['on one line', (json: string) => `--- ${json.replace(/\s+/g, ' ')} --- Four parts.`],
])('a JSON header %s', (_, file) => {
  const header = { n: 10, title: 'A \u2014 Z', refs: [], seen: ['agent'], outcome: '' };
  const json = JSON.stringify({ ...header, data: { priority: 'high' } }, null, 1).replace(
    /\n}$/,
    ',\n "created": 1789734495.0,\n "deleted": 0.0,\n "completed": 0.0\n}',
  );

  test('opens as it is, and stays JSON when changed', async () => {
    const record = scratchRecord({ 'todo/010.md': file(json) });
    expect(record.show('todo/10')).toMatchObject({
      ...header,
      outcome: null,
      brief: 'Four parts.',
      data: { priority: 'high' },
      created: '2026-09-18T12:28:15Z',
      deleted: null,
      completed: null,
    });
    await record.user('todo done 10', 'Shipped', { priority: 'low', phase: 2 });
    const written = JSON.parse(record.text('todo/010').split('---')[1]);
    expect(written).toMatchObject({ outcome: 'Shipped', data: { priority: 'low' } });
    expect(record.show('todo/10')).toMatchObject({ data: { phase: 2 }, brief: 'Four parts.' });
  });
});

test('a file with no header or number is shown, and numbered on its first change', async () => {
  const record = scratchRecord({
    'doc/004.md': 'No heading',
    'doc/notes.md': '```\n# not this\n```\n# Real title\n',
    'doc/2026-12-25 standup.md': 'Words',
  });
  const titles = record.environment().all('doc');
  expect(titles.map(({ n, title }) => [n, title])).toEqual([
    [4, '004'],
    [null, '2026-12-25 standup'],
    [null, 'Real title'],
  ]);
  const linked = await record.user('doc reference 4', 'doc/notes');
  const { n, title, body, ref } = await record.user('doc final notes');
  expect([n, title, body]).toEqual([5, 'Real title', '```\n# not this\n```\n# Real title']);
  expect(existsSync(join(record.root, MAIN, 'doc/notes.md'))).toBe(false);
  expect(record.show(linked.ref).refs).toEqual([ref]);
});

const bomb = ['a: &a [x,x,x,x,x,x,x,x,x]'].concat(
  [...'bcdefghi'].map((key, at) => `${key}: &${key} [${Array(9).fill(`*${'abcdefgh'[at]}`)}]`),
);

test.each([
  ['bad YAML', withHeader('n: 1', 'title: Fix: login'), 3, /bad YAML/],
  ['a key given twice', withHeader('title: A', 'title: B'), 3, /bad YAML/],
  ['no closing fence', '---\ntitle: T\n', 1, /no closing/],
  ['merge markers', `${CLEAN}<<<<<<< HEAD\na\n=======\nb\n>>>>>>> theirs\n`, 11, /merge markers/],
  ['Latin-1', Buffer.from(withHeader('title: café'), 'latin1'), 2, /not UTF-8/],
  ['UTF-16', Buffer.from(`\uFEFF${CLEAN}`, 'utf16le'), 1, /not UTF-8/],
  ['UTF-16 with no mark', Buffer.from(CLEAN, 'utf16le'), 1, /not UTF-8/],
  ['CR alone', CLEAN.replaceAll('\n', '\r'), 1, /CR alone/],
  ['over 5 MB', CLEAN + 'x'.repeat(5 << 20), 1, /over 5 MB/],
  ['a header over 64 KB', withHeader(`title: ${'x'.repeat(70_000)}`), 1, /over 64 KB/],
  ['an alias bomb', withHeader(...bomb), 2, /too involved/],
  ['deep nesting', withHeader(`a: ${'['.repeat(20_000)}${']'.repeat(20_000)}`), 2, /./],
])('a file with %s is named, never overwritten, and hides no other', async (_, bad, line, why) => {
  const record = scratchRecord({ 'todo/001.md': CLEAN, 'todo/002.md': bad });
  const path = `${MAIN}/todo/002.md`;
  expect(record.environment().problems()).toEqual([
    { path, line, cause: expect.stringMatching(why), broken: true },
  ]);
  expect(record.environment().all('todo')).toHaveLength(1);
  await expect(record.user('todo done 2')).rejects.toThrow(`${path}:${line}: `);
  expect(readFileSync(join(record.root, path)).equals(Buffer.from(bad))).toBe(true);
  expect((await record.user('todo add', 'Next')).n).toBe(3);
});

test('a ---js header, or a body that starts with one, is text', async () => {
  const script = '---js\n{ title: (globalThis.evaluated = "ran") }\n---\nBody';
  const record = one(script);
  expect(record.show('todo/1').brief).toBe(script);
  expect((await record.user('todo done 1')).body).toBe(script);
  expect((await record.user('doc create', 'T', {}, { brief: script })).body).toBe(script);
  expect(globalThis).not.toHaveProperty('evaluated');
});

test('a link out of .vis/ is neither read nor written through', async () => {
  const outside = scratch({ 'private.md': '# Private' });
  const record = one(CLEAN);
  symlinkSync(join(outside, 'private.md'), join(record.root, MAIN, 'todo/002.md'));
  symlinkSync(outside, join(record.root, MAIN, 'doc'));
  expect(record.environment().problems()).toMatchObject([
    { path: `${MAIN}/todo/002.md`, cause: expect.stringContaining('out of .vis/') },
    { path: `${MAIN}/doc`, cause: expect.stringContaining('out of .vis/') },
  ]);
  await expect(record.user('doc create', 'T')).rejects.toThrow('out of .vis/');
  expect(readdirSync(outside)).toEqual(['private.md']);
  expect(record.json(['search', 'private'])).toEqual([]);
});

test("editors' side files are passed over, and a folder named like a resource is reported", () => {
  const record = scratchRecord({ 'todo/001.md': CLEAN, 'todo/.#001.md': '', 'todo/001.md~': '' });
  mkdirSync(join(record.root, MAIN, 'todo/002.md'));
  expect(record.environment().all('todo')).toHaveLength(1);
  expect(record.environment().problems()).toMatchObject([{ cause: 'it is not a regular file' }]);
});

test('a "## " line in a code fence starts no section', () => {
  const { brief, sections } = one('A\n````\n```\n## no\n````\n## Yes\nB\n').show('todo/1');
  expect(brief).toBe('A\n````\n```\n## no\n````');
  expect(sections).toEqual([{ title: 'Yes', body: 'B' }]);
});

test('a spelled day that its month does not have is reported', () => {
  const { environment } = scratchRecord({ 'todo/001.md': '---\ncreated: Feb 30, 2026\n---\n' });
  expect(environment().problems()).toMatchObject([
    { line: 2, cause: expect.stringContaining('is not a date') },
  ]);
});

test('an "updated" inside another value makes no key of that name', async () => {
  const file = (title: string) => `---\ntitle: ${title}\nreview:\n  updated: never\n---\n`;
  const { user, text } = scratchRecord({ 'todo/001.md': file('Old') });
  await user('todo update 1', 'New');
  expect(text('todo/001')).toBe(file('New'));
});
