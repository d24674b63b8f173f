import { join } from 'node:path';
import { beforeAll, describe, test } from 'vitest';
import { makeScratch } from '../../support/scratch';
import { playTutorial } from '../../support/tutorial';
import { expectBuiltInAgentWorks, install } from './global';
import { clone, npm, onlyFile, publish } from './source';

/** Each makes, in a folder, what `npm install --global` is given. */
const SOURCES: Record<string, (folder: string) => Promise<string>> = {
  async 'a tarball'(folder) {
    const checkout = clone(folder);
    await npm(checkout, 'pack');
    return onlyFile(checkout, '.tgz');
  },
  'a git URL': async (folder) => `git+${publish(folder)}`,
};

describe.each(Object.keys(SOURCES))('installed from %s that is then removed', (name) => {
  let prefix: string;

  beforeAll(async () => {
    const [source, installed] = [makeScratch(), makeScratch()];
    prefix = installed.path;
    try {
      await install(prefix, await SOURCES[name](source.path));
    } finally {
      source.remove();
    }
    return installed.remove;
  });

  test('the command completes the tutorial', async () => {
    await playTutorial(join(prefix, 'bin/vis'));
  });

  test('the built-in agent runs a plan', () => expectBuiltInAgentWorks(prefix));
});
