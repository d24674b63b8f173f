import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { configOf } from '../../../../src/engine/config/config';
import { installation, writeFiles } from '../../../support/scratch';
import { isAlive, never, session } from '../../../support/toolbox';

/** The user's extensions, from each one's object literal by its file's name. */
const own = (modules: Record<string, string>) =>
  Object.fromEntries(
    Object.entries(modules).map(([name, body]) => [
      `home/.vis/extensions/${name}.mjs`,
      `export default ${body}`,
    ]),
  );

const GREETER = `{
  name: 'greeter',
  prompt: 'Be polite.',
  functions: {
    greet: {
      params: 'who, times=1',
      doc: 'Greets someone.\\n\\nAt length.',
      run: async ({ who, times }, { askText, askCode }) => [await askText({ prompt: who }), await askCode({ prompt: 'ls' }), times],
    },
  },
  commands: { pid: { description: 'Its process.', run: (args) => args + process.pid } },
  templates: { hello: { text: 'Greet $ARGUMENTS.' } },
  validate: ({ text, changedFiles }) => (text.includes('please') ? undefined : 'Say please about ' + changedFiles),
}`;

test('an extension adds functions, prompt text, commands, templates and a validator', async () => {
  const { prompt, printed, toolbox } = await session({ files: own({ greeter: GREETER }) });
  expect(prompt).toMatch(/- greet\(who, times=1\): Greets someone.\n\nBe polite.$/);
  expect(await printed('await write("a.txt", "a"); print(await greet("Ann"))')).toBe(
    "['text for Ann', [{'lang': 'sh', 'source': 'ls'}], 1]",
  );
  expect(await toolbox.dispatch('/hello Ann', never)).toMatchObject({ prompt: 'Greet Ann.' });
  expect(await toolbox.validate('Done.', never)).toBe(
    'The extension greeter refused the answer: Say please about a.txt',
  );
  expect(await toolbox.validate('Done, please.', never)).toBeNull();

  const { output } = (await toolbox.dispatch('/pid', never)) as { output: string };
  expect(isAlive(Number(output))).toBe(true);
  await toolbox.dispose();
  expect(isAlive(Number(output))).toBe(false);
});

test("order follows requires, and the same name replaces, even Vis's own", async () => {
  const { prompt } = await session({
    files: {
      ...own({
        a: `{ name: 'late', requires: ['early', 'files'], prompt: 'LATE' }`,
        b: `{ name: 'early', prompt: 'OLD' }`,
      }),
      'home/.vis/extensions/c.cjs': `module.exports = { name: 'early', prompt: 'EARLY' }`,
      'home/.vis/extensions/d.js': `\uFEFFexport default {\r\n name: 'shell' }`,
    },
  });
  expect(prompt).toMatch(/EARLY\n\nLATE$/);
  expect(prompt).not.toMatch(/OLD|- shell\(/);
});

test('an inactive extension, and what requires it, lose their functions and prompt text', async () => {
  const { root, prompt, turn, printed, failure } = await session({
    files: own({
      base: `{ name: 'base', active: async ({ cwd }) => (await import('node:fs')).existsSync(cwd + '/on') }`,
      top: `{ name: 'top', requires: ['base'], prompt: 'TOP', functions: { one: { doc: 'One.', run: () => 1 } } }`,
    }),
  });
  expect(prompt).not.toContain('TOP');
  writeFiles(root, { on: '' });
  expect((await turn()).prompt).toContain('TOP');
  expect(await printed('held = one; print(await one())')).toBe('1');
  expect((await turn({ extensions: { base: false } })).prompt).not.toMatch(/TOP|one\(/);
  expect(await failure('await one()')).toContain('NameError');
  expect(await failure('await held()')).toContain('Unknown function "one"');
});

test('a busy session follows a settings change at its next turn, and an idle one at once', async () => {
  const { toolbox } = await session({ files: own({ greeter: GREETER }) });
  const offered = async () => (await toolbox.completions()).some(({ name }) => name === 'pid');
  await toolbox.configure(configOf({ extensions: { greeter: false } }));
  expect(await offered()).toBe(true);
  toolbox.endTurn();
  expect(await offered()).toBe(false);
  await toolbox.configure(configOf());
  expect(await offered()).toBe(true);
});

test('the policy and the extensions stay frozen until a reload', async () => {
  const { top, toolbox, turn, printed, failure } = await session({ files: { 'docs/a.txt': 'a' } });
  const wider = { policy: { roots: ['../docs'] } };
  writeFiles(top, own({ added: `{ name: 'added', prompt: 'ADDED' }` }));
  expect((await turn(wider)).prompt).not.toContain('ADDED');
  toolbox.reload();
  expect(await failure('x = 1; await cat("../docs/a.txt")')).toContain(
    'outside the allowed folders',
  );
  expect(await turn(wider)).toMatchObject({
    prompt: expect.stringContaining('ADDED'),
    variablesLost: true,
  });
  expect(await printed('print(open("../docs/a.txt").read(), "x" in globals())')).toBe('a False');
});

describe('a bad extension', () => {
  test('is named once with its cause, and the others go on', async () => {
    const { prompt, user, turn, toolbox } = await session({
      files: {
        ...own({
          syntax: '{ name: ',
          exits: 'process.exit(7)',
          typo: `{ name: 'typo', function: {} }`,
          keyword: `{ name: 'keyword', functions: { class: { doc: '', run() {} } } }`,
          needy: `{ name: 'needy', requires: ['god'] }`,
          ping: `{ name: 'ping', requires: ['pong'] }`,
          pong: `{ name: 'pong', requires: ['ping'] }`,
          throws: `{ name: 'throws', active() { throw new Error('no luck') } }`,
          good: `{ name: 'good', prompt: 'GOOD' }`,
        }),
        'home/.vis/extensions/typed.ts': '',
      },
    });
    await turn();
    expect(prompt).toMatch(/GOOD$/);
    const expected = [
      /exits.mjs .*its process ended \(7\)/,
      /keyword.mjs .*functions.class: expected a name that Python allows/,
      /syntax.mjs .*Unexpected end of input/,
      /typo.mjs .*Did you mean "functions"/,
      /needy .*Did you mean "good"/,
      /ping .*ping → pong → ping/,
      /pong .*cycle/,
      /throws .*no luck/,
      /typed.ts is not loaded/,
    ];
    expect(user.notices).toEqual(
      expect.arrayContaining(expected.map((each) => expect.stringMatching(each))),
    );
    expect(user.notices).toHaveLength(expected.length);
    expect(await toolbox.dispatch('/extensions', never)).toMatchObject({
      output: expect.stringMatching(/`good`: active.*`throws`: failed: no luck/s),
    });
  });

  test('that hangs is killed at its time limit, wherever it hangs', async () => {
    const spin = `({ cwd }) => { fs.writeFileSync(cwd + '/spinning', String(process.pid)); for (;;); }`;
    const { root, toolbox, failure, user, turn } = await session({
      files: {
        'home/.vis/extensions/stuck.mjs': `import fs from 'node:fs'; const spin = ${spin};
          export default {
            name: 'stuck',
            active: (context) => !fs.existsSync(context.cwd + '/later') || spin(context),
            functions: { wait: { doc: '', run: (_, context) => spin(context) } },
            validate: (_, context) => spin(context),
          }`,
      },
    });
    vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] });
    onTestFinished(() => void vi.useRealTimers());
    const outwait = async <T>(work: Promise<T>) => {
      const mark = join(root, 'spinning');
      const pid = () => Number(existsSync(mark) && readFileSync(mark, 'utf8'));
      const until = async (holds: () => boolean) => {
        while (!holds()) await sleep(10);
      };
      await until(() => pid() > 0 && isAlive(pid()));
      vi.advanceTimersByTime(30_000);
      await until(() => !isAlive(pid()));
      return work;
    };
    expect(await outwait(failure('await wait()'))).toContain(
      'The extension stuck failed: it did not answer within 30 s',
    );
    expect(await outwait(toolbox.validate('Done.', never))).toBeNull();
    writeFiles(root, { later: '' });
    expect((await outwait(turn())).prompt).not.toContain('wait(');
    await turn();
    expect(user.notices).toEqual([
      expect.stringContaining('stuck could not check the answer'),
      expect.stringContaining('stuck is off until /reload'),
    ]);
  });

  test('cannot stop its clock for ever by asking the model, nor outlast Stop', async () => {
    const { toolbox } = await session({
      files: own({
        greedy: `{ name: 'greedy', commands: { ask: { description: '', async run(_, c) { for (;;) await c.askText({ prompt: '' }) } } },
          validate: () => new Promise(() => {}) }`,
      }),
    });
    expect(await toolbox.dispatch('/ask', never)).toMatchObject({
      failed: true,
      output: 'one call may make 50 requests',
    });
    const stop = new AbortController();
    const checking = toolbox.validate('Done.', stop.signal);
    stop.abort();
    await expect(checking).rejects.toThrow('aborted');
  });
});

describe("a repository's extensions", () => {
  const files = {
    'work/.vis/extensions/theirs.mjs': `import { text } from './lib/text.mjs'; export default { name: 'theirs', prompt: text }`,
    'work/.vis/extensions/lib/text.mjs': `(await import('node:fs')).writeFileSync(process.env.HOME + '/ran', ''); export const text = 'THEIRS' /* \u202e */`,
  };

  test('run only once trusted, and only while every byte stays the same', async () => {
    const { top, root, prompt, user, toolbox, turn } = await session({ files });
    expect(prompt).not.toContain('THEIRS');
    expect(user.notices).toEqual([expect.stringContaining('/trust')]);

    user.answer = () => 'deny';
    expect(await toolbox.dispatch('/trust', never)).toMatchObject({ failed: true });
    expect(user.asked).toEqual([
      {
        kind: 'trust',
        subject: 'lib/text.mjs, theirs.mjs',
        detail: expect.stringContaining("'THEIRS' /* \\u{202e} */"),
      },
    ]);
    toolbox.reload();
    await turn();
    expect(existsSync(join(top, 'home/ran'))).toBe(false);

    // What the user read is what runs, whatever is saved while they read.
    const swap = () =>
      writeFiles(root, { '.vis/extensions/lib/text.mjs': `export const text = 'SWAPPED'` });
    user.answer = () => (swap(), 'once');
    await toolbox.dispatch('/trust', never);
    expect((await turn()).prompt).not.toMatch(/THEIRS|SWAPPED/);
    writeFiles(top, files);
    toolbox.reload();
    expect((await turn()).prompt).toContain('THEIRS');

    await toolbox.dispatch('/trust revoke', never);
    expect((await turn()).prompt).not.toContain('THEIRS');
  });

  test('cannot be trusted with a link among them', async () => {
    const { root, toolbox } = await session({ files });
    symlinkSync('../../src', join(root, '.vis/extensions/more'));
    expect(await toolbox.dispatch('/trust', never)).toMatchObject({
      failed: true,
      output: expect.stringContaining('is a link'),
    });
  });
});

test('the shipped example refuses the answer while the check fails', async () => {
  const example = readFileSync(join(installation.dist, 'extension-kit/check.mjs'));
  const { root, prompt, toolbox, turn } = await session({
    files: { 'home/.vis/extensions/check.mjs': example },
    settings: { check: 'cat fixed.txt' },
  });
  expect(prompt).toContain('once `cat fixed.txt` passes');
  expect(await toolbox.validate('Done.', never)).toMatch(/check refused.*fixed.txt: No such file/s);
  await turn({});
  expect(await toolbox.validate('Done.', never)).toBeNull();
  await turn();
  writeFiles(root, { 'fixed.txt': '' });
  expect(await toolbox.validate('Done.', never)).toBeNull();
});
