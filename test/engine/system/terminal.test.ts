import { execSync } from 'node:child_process';
import { delimiter, join } from 'node:path';
import { expect, test } from 'vitest';
import { putOnPath } from '../../../src/engine/agents/launch/on-path';
import { invocationOf } from '../../../src/engine/agents/launch/program';
import { installShims, shimFolder } from '../../../src/engine/agents/launch/shims';
import { SupervisorClient } from '../../../src/engine/agents/terminal/supervisor/client';
import { findProgram } from '../../../src/engine/system/programs';
import { scratch } from '../../support/fixtures';
import { installation, writeFiles } from '../../support/scratch';

/** A user whose name needs care, with `folders` of theirs on the PATH. */
function user(...folders: string[]) {
  const profile = join(scratch({ "José O'Neil/.local/bin/.keep": '' }), "José O'Neil");
  const PATH = folders.map((folder) => join(profile, folder)).join(delimiter);
  const { SystemRoot = '' } = process.env;
  return {
    profile,
    home: join(profile, '.vis'),
    env: { PATH, SystemRoot, HOME: profile, USERPROFILE: profile },
  };
}

// On Windows this takes a named pipe, ConPTY, cmd.exe and a batch file.
test("a supervisor runs a shim in this system's own terminal, with its arguments intact", async () => {
  const { profile, home, env } = user();
  installShims(home, installation);
  const title = 'a "b" & 100% <c>';
  const shim = findProgram('vis', { PATH: shimFolder(home) })!;
  const charge = { kind: 'claude', cwd: profile, env, unattendedMs: 60_000 } as const;
  const client = await SupervisorClient.start(installation, scratch(), {
    ...invocationOf(shim, ['todo', 'add', title]),
    ...charge,
  });
  await client.closed;
  expect(client.status).toMatchObject({ exitCode: 0, lastPrinted: expect.stringContaining(title) });
});

test('vis is put into a folder of the user that is on their PATH, twice as well as once', () => {
  const { profile, home, env } = user('tools', '.local/bin');
  putOnPath(home, installation, env);
  const { file, found } = putOnPath(home, installation, env);
  expect(found).toBe(file);
  expect(String(execSync('vis todo list --json', { cwd: profile, env })).trim()).toBe('[]');
});

test('a PATH that lacks the folder is noticed, and another vis there is never replaced', () => {
  const { home, env } = user('tools');
  const { file, found } = putOnPath(home, installation, env);
  expect(found).toBeUndefined();
  writeFiles('', { [file]: 'an editor of the same name' });
  expect(() => putOnPath(home, installation, env)).toThrow(`${file} exists already`);
});
