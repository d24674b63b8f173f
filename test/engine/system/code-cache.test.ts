import { spawnSync } from 'node:child_process';
import { copyFileSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { fileStamp } from '../../../src/engine/system/files';
import { scratch } from '../../support/fixtures';
import { VIS } from '../../support/record';

/** The real launcher, before a bundle that prints one word. */
function installed(files: Record<string, string> = {}) {
  const dist = scratch(files);
  copyFileSync(VIS, join(dist, 'vis.js'));
  return {
    says: (word: string) => writeFileSync(join(dist, 'command.js'), `console.log('${word}')`),
    cache: () => join(dist, 'cache', readdirSync(join(dist, 'cache'))[0]),
    vis(...words: string[]) {
      const args = [join(dist, 'vis.js'), ...words];
      const { status, stdout, stderr } = spawnSync(process.execPath, args, { encoding: 'utf8' });
      expect([status, stderr]).toEqual([0, '']);
      return stdout.trim();
    },
  };
}

test('compiled code is saved once for each use, and never outlives its bundle', () => {
  const { says, vis, cache } = installed();
  says('old');
  vis('todo', 'show', '1');
  const first = fileStamp(cache());
  expect([vis('todo', 'show', '2'), fileStamp(cache())]).toEqual(['old', first]);
  vis('todo', 'list');
  expect(fileStamp(cache())).not.toBe(first);
  says('new');
  expect(vis('todo', 'list')).toBe('new');
});

test('the command works with a cache that is cut short, and where none can be written', () => {
  const { says, vis, cache } = installed();
  says('fine');
  vis();
  for (const end of [-50, 70, 0]) {
    writeFileSync(cache(), readFileSync(cache()).subarray(0, end));
    expect(vis()).toBe('fine');
  }
  const blocked = installed({ cache: 'A file is in the way.' });
  blocked.says('fine');
  expect(blocked.vis()).toBe('fine');
});
