import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { decode } from '../../../src/engine/record/markdown/decode';
import { editedFile, newFile } from '../../../src/engine/record/markdown/encode';
import { splitFile } from '../../../src/engine/record/markdown/front-matter';
import { readHeader } from '../../../src/engine/record/markdown/header';
import { readPlainHeader } from '../../../src/engine/record/markdown/plain-header';
import type { Shapes } from '../../../src/engine/record/fields';

const runs = { numRuns: Number(process.env.VIS_PROPERTY_RUNS ?? 500) };
const SHAPES: Shapes = { note: { kind: 'text' }, labels: { kind: 'texts' } };
const read = (text: string) =>
  decode(text, { type: 'todo', stem: '001', path: '001.md', modified: 0 }, SHAPES);

const TRAPS = [
  ...['\n', '\r\n', '\r', ' ', '\t', '---', '---js', '...', '## ', '```', ': ', ' #', '- ', ', '],
  ...['"', "'", '\\', '[', ']', '{', '}', '&a', '*a', '!!', '|', '>', '%', '\uFEFF', '\u2028'],
  ...['\u0085', '\u00a0', '\0', 'null', 'true', '010', '1e3', 'a', 'é', '😀', 'title', 'updated:'],
  ...['\n<<<<<<< a\n', '\n=======\n', '\n>>>>>>> b\n', '2026-12-25T10:15:00Z'],
];
const anyText = fc.oneof(
  fc.string({ unit: 'binary' }),
  fc.string({ unit: fc.constantFrom(...TRAPS), maxLength: 12 }),
);
const words = anyText.filter((text) => text !== '');

test('any title, list and body round-trip, and any YAML reader sees the same header', () => {
  const property = fc.property(words, fc.array(words), anyText, (title, labels, body) => {
    const text = newFile({ set: { title, labels }, body });
    const { summary, problems } = read(text);
    expect([summary.title, summary.data.labels, problems]).toEqual([title, labels, []]);
    const pieces = splitFile(text);
    expect(pieces.body).toBe(body === '' || body.endsWith('\n') ? body : `${body}\n`);
    expect(parse(pieces.header!).title).toBe(title);
  });
  fc.assert(property, runs);
});

test('the quick reader of headers agrees with the YAML parser, or leaves the header to it', () => {
  const pieces = [
    'a',
    'É',
    ' ',
    ', ',
    '[',
    ']',
    '"',
    "'",
    '1',
    '0',
    '.',
    '-',
    ':',
    '#',
    '\t',
    '\r',
  ];
  const scalar = fc.oneof(
    fc.string({ unit: fc.constantFrom(...pieces), maxLength: 4 }),
    fc.constantFrom('no', 'Null', 'NaN', 'e3', 'todo/003-a-k3f9', '2026-12-25T10:15:00Z', '7'),
    anyText.map((text) => `"${text}"`),
  );
  const value = fc.oneof(
    scalar,
    fc.array(scalar, { maxLength: 3 }).map((items) => `[${items.join(', ')}]`),
  );
  const line = fc.tuple(
    fc.constantFrom('n', 'title', 'a_b', 'data', 'null'),
    value,
    fc.constantFrom('\n', '\r\n'),
  );
  let taken = 0;
  const property = fc.property(fc.array(line, { minLength: 1, maxLength: 2 }), (lines) => {
    const header = lines.map(([key, text, eol]) => `${key}: ${text}${eol}`).join('');
    const quick = readPlainHeader(header);
    if (quick && ++taken) expect(quick).toEqual(readHeader(header));
  });
  fc.assert(property, { numRuns: runs.numRuns * 10 });
  expect(taken).toBeGreaterThan(runs.numRuns / 2);
});

const NEIGHBOURS = [
  '# a comment',
  '',
  'owner:   Ada   # who',
  "quoted: 'it''s'",
  'list:\n  - a\n  - b',
  'bare:\n- a\n- b',
  'flow: [ a,b ,\n  c ]',
  'block: |\n  note: not this\n\n  ---x',
  'folded: >-\n  two\n  lines',
  'map:\n  note: nor this',
  'empty:',
  'created: 2026-12-25',
];
const OLD = ['old', '"old"', "'old'", '[a, b]', '|\n  old\n  text', 'old\n  and more', '12'];

const file = fc.record({
  neighbours: fc.shuffledSubarray(NEIGHBOURS),
  at: fc.nat(),
  old: fc.constantFrom(...OLD),
  eol: fc.constantFrom('\n', '\r\n'),
  opening: fc.constantFrom('', '\uFEFF', '\n\n'),
  body: anyText.filter((text) => !text.includes('<<<<<<<')),
});

function around({
  neighbours,
  at,
  eol,
  opening,
  body,
}: typeof file extends fc.Arbitrary<infer T> ? T : never) {
  const cut = at % (neighbours.length + 1);
  const lines = (some: string[]) => some.map((line) => `${line}\n`).join('');
  const saved = (text: string) => text.replaceAll('\n', eol);
  return {
    before: saved(`${opening}---\n${lines(neighbours.slice(0, cut))}`),
    after: saved(`${lines(neighbours.slice(cut))}---\n`) + body,
    saved,
  };
}

test('changing or removing one field leaves every other byte alone', () => {
  const property = fc.property(file, words, (parts, note) => {
    const { before, after, saved } = around(parts);
    const text = before + saved(`note: ${parts.old}\n`) + after;
    const edited = editedFile(text, { set: { note } });
    expect(edited.startsWith(`${before}note: `) && edited.endsWith(parts.eol + after)).toBe(true);
    expect(read(edited).summary.data).toEqual({ ...read(text).summary.data, note });
    expect(editedFile(text, { set: { note: null } })).toBe(before + after);
  });
  fc.assert(property, runs);
});

test('a field that is added and removed again leaves the file as it was', () => {
  const property = fc.property(file, words, (parts, note) => {
    const { before, after } = around(parts);
    const edited = editedFile(before + after, { set: { note } });
    expect(read(edited).summary.data).toEqual({ ...read(before + after).summary.data, note });
    expect(editedFile(edited, { set: { note: null } })).toBe(before + after);
  });
  fc.assert(property, runs);
});
