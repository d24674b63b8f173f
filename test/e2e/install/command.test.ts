import { rmSync } from 'node:fs';
import { test } from 'vitest';
import { scratch } from '../../support/fixtures';
import { expectWorking, install } from './global';
import { clone, npm, onlyFile } from './source';

test('the command installed from a tarball runs a plan, with the checkout gone', async () => {
  const [source, prefix] = [scratch(), scratch()];
  const checkout = clone(source);
  await npm(checkout, 'pack');
  await install(prefix, onlyFile(checkout, '.tgz'));
  rmSync(source, { recursive: true });
  await expectWorking(prefix);
});
