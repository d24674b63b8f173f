import { rmSync } from 'node:fs';
import { test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { expectWorking, install } from './global';
import { publish } from './source';

test('the command installed from a git URL runs a plan, with the repository gone', async () => {
  const [source, prefix] = [scratch(), scratch()];
  await install(prefix, `git+${publish(source)}`);
  rmSync(source, { recursive: true });
  await expectWorking(prefix);
});
