import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { writeFiles } from '../../../support/scratch';
import { never, sharedSession } from '../../../support/toolbox';

const { top, root, toolbox } = sharedSession({
  files: {
    'home/.vis/prompts/review.md': 'The user’s.',
    'home/.vis/prompts/Fix Bug.MD': 'Fix this:',
    'work/.vis/prompts/review.md': 'Review $ARGUMENTS, then $ARGUMENTS again.',
    'work/.vis/prompts/ping.md': 'Never used.',
    'secret.txt': 'secret',
  },
  extensions: [
    {
      name: 'own',
      commands: { ping: { description: 'Answers.', run: (args) => `pong ${args}` } },
      templates: { review: { text: 'The extension’s.' } },
    },
  ],
});
const dispatch = (text: string) => toolbox.dispatch(text, never);
const saved = (content: string | Buffer) => (
  writeFiles(root, { '.vis/prompts/saved.md': content }),
  dispatch('/saved')
);

test.each([
  ['/review $& a.ts', { kind: 'template', prompt: 'Review $& a.ts, then $& a.ts again.' }],
  [' /Fix-Bug two\nlines\n', { kind: 'template', prompt: 'Fix this:\n\ntwo\nlines' }],
  ['/ping you', { kind: 'command', output: 'pong you', failed: false }],
  ['/reviw', { failed: true, output: 'Unknown command "/reviw". Did you mean "/review"?' }],
])('%j is dispatched', async (text, expected) => {
  expect(await dispatch(text)).toMatchObject(expected);
});

test.each(['/usr/bin/env is missing', '/ 2', '// a comment', 'see /ping'])(
  '%j is ordinary text',
  async (text) => {
    expect(await dispatch(text)).toBeNull();
  },
);

test.each([
  '---\ndescription: Does: it\n---\nOne\nTwo\n',
  '\uFEFF\r\n---\r\nDescription: "Does: it" \r\nargument-hint: [a] [b]\r\n---\r\n\r\nOne\r\nTwo',
  "---\rdescription: 'Does: it'\r---\rOne\rTwo\r",
])('a template saved as %j reads as the clean one', async (content) => {
  expect(await saved(content)).toMatchObject({ prompt: 'One\nTwo' });
  expect(await toolbox.completions()).toContainEqual({
    kind: 'template',
    name: 'saved',
    description: 'Does: it',
  });
});

test.each([
  ['UTF-16', Buffer.from('\uFEFFOne', 'utf16le'), 'utf-8'],
  ['nothing', '\n', 'empty'],
  ['an open header', '---\ndescription: a\nOne', 'no closing'],
  ['too much', 'x'.repeat(300_000), 'over the limit'],
])(
  'a template of %s is refused by name, and the others still complete',
  async (_, content, cause) => {
    expect(await saved(content)).toMatchObject({
      failed: true,
      output: expect.stringMatching(`saved.md: .*${cause}`),
    });
    const names = (await toolbox.completions()).map(({ kind, name }) => `${kind} ${name}`);
    expect(names.filter((name) => /ping|review/.test(name))).toEqual([
      'command ping',
      'template review',
    ]);
  },
);

test("a repository's template cannot be a link to another file of the user's", async () => {
  symlinkSync(join(top, 'secret.txt'), join(root, '.vis/prompts/leak.md'));
  expect(await dispatch('/leak')).toMatchObject({
    failed: true,
    output: expect.stringContaining('a link out'),
  });
  expect(JSON.stringify(await toolbox.completions())).not.toContain('"secret"');
});
