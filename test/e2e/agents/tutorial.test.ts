import { join } from 'node:path';
import { test } from 'vitest';
import { installation } from '../../support/scratch';
import { expectPageShows, playTutorial } from '../../support/tutorial';

test('the tutorial ends in a merged pull request, and it and the README show what Vis prints', async () => {
  const played = await playTutorial(join(installation.dist, 'vis.js'));
  expectPageShows('README.md', played);
}, 600_000);
