import { chmodSync } from 'node:fs';
import { join } from 'node:path';
import { spawn } from 'node-pty';
import { expect, onTestFinished, test } from 'vitest';
import { scratchRecord, VIS } from '../../support/record';
import { writeFiles } from '../../support/scratch';

function project() {
  const record = scratchRecord({
    'settings.json': '{"types": {"risk": {}}}',
    'todo/001.md': '# Fix: login',
    'todo/020.md': '# Sum',
  });
  writeFiles(record.root, { 'photo.png': '' });
  writeFiles(record.home, { '.vis/config.yml': 'agents: { quick: { like: claude } }' });
  return record;
}

test.each([
  ['todo s', 'start show stop send-back skip sync'],
  ['todo done 1,', '1,20'],
  ['plan run 1 --re', '--reviewer --review'],
  ['plan run --at-once 2 1 --land f', 'files'],
  ['todo run 1 --agent codex,q', 'codex,quick'],
  ['seats start q', 'quick'],
  ['run --sch', '--schema'],
  ['sessions li', 'list'],
  ['import task', 'tasks taskmaster'],
  ['doctor --f', '--fix'],
  ['--env main help ri', 'risk'],
])('vis %s can become %s', (line, offered) => {
  const { stdout } = project().vis(['--complete', '--', ...line.split(' ')]);
  expect(stdout.match(/^[^\t]+/gm)?.join(' ')).toBe(offered);
});

const SHELLS = {
  bash: ['--norc', 'eval "$(vis --completion bash)"'],
  zsh: ['-f', 'bindkey -e; autoload -U compinit; compinit -u -D; eval "$(vis --completion zsh)"'],
  fish: ['--no-config', 'vis --completion fish | source'],
};
const TYPED = {
  'vis ri\t': 'vis risk',
  'vis todo done 1,2\t': 'vis todo done 1,20',
  'vis todo add "A b" --set prio\th\t': 'vis todo add "A b" --set priority=high',
  'vis todo list --priority=high,cr\t': 'vis todo list --priority=high,critical',
  'vis run --image pho\t': 'vis run --image photo.png',
};

test.skipIf(process.platform === 'win32').each(Object.entries(SHELLS))(
  'Tab completes words, values and files in %s',
  async (name, [plain, setUp]) => {
    const { root, home } = project();
    writeFiles(home, { 'bin/vis': `#!/bin/sh\nexec "${process.execPath}" "${VIS}" "$@"\n` });
    chmodSync(join(home, 'bin/vis'), 0o755);
    const env = { PATH: `${home}/bin:${process.env.PATH}`, HOME: home, TERM: 'xterm' };
    const shell = spawn(name, [plain], { cwd: root, cols: 300, env });
    const ended = new Promise((resolve) => shell.onExit(resolve));
    onTestFinished(async () => void (shell.kill('SIGKILL'), await ended));
    let screen = '';
    shell.onData((data) => (screen += data));
    /** Ctrl+A and Ctrl+E make an `echo` of the line as it then stands. */
    async function lineAfter(keys: string) {
      screen = '';
      shell.write(`${keys}\x01echo "LINE"'[\x05]'\r`);
      const shown = () => /LINE\[(.*)\]/.exec(screen)?.[1].trim();
      await expect.poll(shown).toBeDefined();
      return shown();
    }
    shell.write(`${setUp}; echo "SET"UP\r`);
    await expect.poll(() => screen).toContain('SETUP');
    for (const [keys, line] of Object.entries(TYPED)) expect(await lineAfter(keys)).toBe(line);
  },
);
