// The choices that Vis makes for Windows, as far as any system can show them.
import { once } from 'node:events';
import { chmodSync, readFileSync, readlinkSync, symlinkSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { delimiter, join } from 'node:path';
import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { invocationOf } from '../../../src/engine/agents/launch/program';
import { hookCommand, shimTexts } from '../../../src/engine/agents/launch/shims';
import { copyTree } from '../../../src/engine/system/copy-tree';
import { retryWhileOpen, retryWhileOpenSync } from '../../../src/engine/system/open-files';
import { findProgram, systemProgram } from '../../../src/engine/system/programs';
import {
  newAddress,
  onHandshake,
  receive,
  send,
  sendHandshake,
} from '../../../src/engine/system/sockets';
import { scratch } from '../../support/fixtures';

function programs(...names: string[]) {
  const folder = scratch(Object.fromEntries(names.map((name) => [name, ''])));
  for (const name of names) chmodSync(join(folder, name), 0o755);
  return folder;
}

test("on Windows, npm's batch file is found on a quoted Path, and never its shell script", () => {
  const folder = programs('codex', 'codex.cmd', 'lonely');
  const env = { Path: ['.', `"${folder}"`].join(delimiter) };
  for (const name of ['codex', 'codex.cmd', join(folder, 'codex')]) {
    expect(findProgram(name, env, 'win32')).toBe(join(folder, 'codex.cmd'));
  }
  expect(findProgram('lonely', env, 'win32')).toBeUndefined();
  expect(findProgram('codex', env, 'darwin')).toBe(join(folder, 'codex'));
});

test('on Windows, git is started by its full path, even where it is missing', () => {
  const folder = programs('git.exe');
  expect(systemProgram('git', { Path: folder }, 'win32')).toBe(join(folder, 'git.exe'));
  expect(systemProgram('git', { Path: '.', SystemRoot: folder }, 'win32')).toBe(
    join(folder, 'System32', 'git.exe'),
  );
});

/** One reading by `cmd.exe`. It fails on anything that would act rather than be passed on. */
function readByCmd(line: string) {
  expect(line.replace(/\^./g, '')).not.toMatch(/[&|<>()%!"^]/);
  return line.replace(/\^(.)/g, '$1');
}

/** Quoted arguments, as Microsoft's C runtime splits them. */
function splitByProgram(line: string) {
  return [...line.matchAll(/"((?:\\.|[^"\\])*)"/g)].map(([, inner]) =>
    inner.replace(/(\\+)("|$)/g, (_, slashes, quote) => '\\'.repeat(slashes.length >> 1) + quote),
  );
}

test('any arguments pass through cmd.exe and a batch file as they are', () => {
  const argument = fc.string({ unit: fc.constantFrom(...'a "\\^&|<>()%!;,=é') });
  const passes = (args: string[]) => {
    const line = String(invocationOf('C:\\A & B\\codex.cmd', args).args);
    const [, passed] = /^\/d \/s \/c "C:\\A\^ \^&\^ B\\codex\.cmd ?(.*)"$/.exec(line)!;
    expect(splitByProgram(readByCmd(readByCmd(passed)))).toEqual(args);
  };
  fc.assert(fc.property(fc.array(argument), passes), { seed: 1 });
});

test("a Windows shim holds no letter of the user's name, and leaves a percent sign as it is", () => {
  const installation = { node: 'D:\\100%\\Code.exe', dist: 'c:\\Users\\José\\vis' };
  const shims = shimTexts(installation, 'win32', 'C:\\Users\\José');
  expect(Object.keys(shims)).toEqual(['vis', 'vis.cmd', 'vis-hook', 'vis-hook.cmd']);
  expect(shims['vis.cmd']).toMatch(
    /\r\n"D:\\100%%\\Code\.exe" "%USERPROFILE%\\vis[\\/]vis\.js" %\*\r\n$/,
  );
});

test('the hook on Windows needs no quotes, with which PowerShell would not run it', () => {
  expect(hookCommand('C:\\Users\\A B\\.vis', 'codex', 'win32')).toBe('vis-hook.cmd codex');
});

test('a supervisor admits only a window that can write to it', async () => {
  expect(newAddress('win32')).toMatch(/^\\\\\.\\pipe\\vis-[\da-f]{16}$/);
  const address = newAddress();
  const heard: unknown[] = [];
  const server = createServer((client) =>
    onHandshake(client, () => {
      heard.push('admitted');
      receive(client, (ask) => heard.push(ask));
    }),
  );
  onTestFinished(() => void server.close());
  await once(server.listen(address), 'listening');
  await once(connect(address).end().resume(), 'close');
  expect(heard).toEqual([]);

  const window = sendHandshake(connect(address));
  send(window, { ask: 'stop' });
  await expect.poll(() => heard).toEqual(['admitted', { ask: 'stop' }]);
  window.destroy();
});

test.each([
  [
    'blocking',
    async (rename: () => string, platform: NodeJS.Platform) => retryWhileOpenSync(rename, platform),
  ],
  [
    'waiting',
    (rename: () => string, platform: NodeJS.Platform) =>
      retryWhileOpen(async () => rename(), platform),
  ],
])(
  'a rename over an open file is tried again on Windows alone, and not for ever: %s',
  async (_, run) => {
    const refused =
      (times: number, code = 'EPERM') =>
      () => {
        if (times-- > 0) throw Object.assign(new Error(code), { code });
        return 'renamed';
      };
    expect(await run(refused(3), 'win32')).toBe('renamed');
    await expect(run(refused(Infinity), 'win32')).rejects.toThrow('EPERM');
    await expect(run(refused(1, 'ENOENT'), 'win32')).rejects.toThrow('ENOENT');
    await expect(run(refused(1), 'linux')).rejects.toThrow('EPERM');
  },
);

test('a link to a folder is copied as a junction, whose target is absolute', async () => {
  const folder = scratch({ 'modules/store/a/index.js': 'a' });
  symlinkSync(join('store', 'a'), join(folder, 'modules/a'), 'junction');
  await copyTree(join(folder, 'modules'), join(folder, 'copy'));
  expect(readlinkSync(join(folder, 'copy/a'))).toContain(join(folder, 'modules/store/a'));
  expect(readFileSync(join(folder, 'copy/store/a/index.js'), 'utf8')).toBe('a');
});
