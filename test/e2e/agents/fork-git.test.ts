import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { withMode } from '../../../src/engine/agents/registry';
import { landNow } from '../../../src/engine/forks/landing/land-now';
import { git, writeFiles } from '../../support/scratch';
import { CLIS, NO_INBOX, setup } from './setup';

test.each(CLIS)(
  "%s trusts a fork as it trusts the project, and its git there is not the user's",
  async (cli) => {
    const rig = await setup({ files: { ...NO_INBOX, 'a.txt': 'a' } });
    const { root, engine, model } = rig;
    // By then Codex has had its hooks reviewed, and the engine has swept the forks of no run.
    await engine.ask('stopSeat', (await rig.start(cli)).id);
    writeFiles(root, { 'a.txt': 'stashed' });
    git(root, 'stash', '--', 'a.txt');
    const { branch } = await engine.forks.startBranch('work');
    const target = { to: 'branch', branch } as const;
    const fork = await engine.forks.create({ name: 'todo', durable: true, target });
    const state = () => [
      git(root, 'for-each-ref'),
      readFileSync(join(root, '.git/config'), 'utf8'),
    ];
    const before = state();

    const agent = withMode(rig.agent(cli), 'sandboxed');
    const seat = await rig.start(cli, { cwd: fork.folder, agent });
    const first = model.requests.length;
    const commit = 'git -c user.name=Agent -c user.email=agent@example.com commit -qm "Add b"';
    model.queue(
      {
        shell:
          'git stash pop; git checkout main && git tag v1 && git branch other && echo moved $?',
      },
      { shell: `echo b > b.txt && git add -A && ${commit} && git show --stat` },
      'ok',
    );
    await rig.send('Go on');
    await seat.until(() => model.requests.length > first + 2 && seat.now().state === 'idle');
    expect(model.requests.slice(first + 1).map(({ news }) => news)).toEqual([
      expect.stringMatching(/No stash entries[^]*moved 0/),
      expect.stringContaining('1 file changed'),
    ]);
    expect(state()).toEqual(before);
    expect(await fork.ownMessage()).toBe('Add b');
    expect(await landNow(fork)).toMatchObject({ landed: { changes: [{ path: 'b.txt' }] } });
  },
);
