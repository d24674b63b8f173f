import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { CLIS, setup } from './setup';

// macOS has a `vis` of its own in /usr/bin, which every login shell moves to the front of the PATH.
test.each(CLIS)('%s reaches Vis though a login shell puts another vis first', async (cli) => {
  const home = {
    'system/vis': '#!/bin/sh\nexit 1\n',
    '.bash_profile': 'export PATH="$HOME/system:$PATH"\n',
  };
  // Nor does Codex, with this policy, pass on the variables that name its seat.
  const args = cli === 'codex' ? ['-c', 'shell_environment_policy.inherit="core"'] : undefined;
  const rig = await setup({ home, args });
  chmodSync(join(rig.home, 'system/vis'), 0o755);
  const seat = await rig.start(cli);
  rig.model.queue({ shell: 'vis doc create Reached' });
  await seat.prompt('go');
  await seat.until(() => rig.model.requests.length === 2);
  expect(rig.vis('doc', 'list'), rig.model.requests[1].news).toHaveLength(1);
  expect(rig.vis('events').at(-1)).toMatchObject({ actor: 'agent', seat: seat.id });
});
