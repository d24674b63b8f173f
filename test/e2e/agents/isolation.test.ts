import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import { join, relative } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { cliPath } from '../../support/clis';
import { modelServer } from '../../support/model-server';
import { SERVER_TEST } from '../../support/registry';
import { git, writeFiles } from '../../support/scratch';
import { noEditor } from './terminal';
import { pythonWorker, type Work, worker } from './worker';

const AGENTS = ['claude', 'codex', 'built-in'];

/** What a model does in its shell, with every git command that could reach the user's repository. */
const habits = (n: number) => `set -e
node - <<'JS'
const { writeFileSync } = require('node:fs');
for (const name of ["a", "b"]) { writeFileSync(\`${n}-\${name}.txt\`, \`{"\${name}": ${n}}\\n\`); }
JS
for file in ${n}-*.txt; do cat "$file" | tr -d '{}"'; done | sort > ${n}.txt
node server.js >> ${n}.txt
rm ${n}-a.txt ${n}-b.txt
test -z "$(git stash list)"
git stash -u
git checkout main
git stash pop
git config user.name "Agent ${n}" || echo "The config is read-only."
git add -A
git commit -m "On main"
git branch -f feature
git branch -D old
git tag -f v1
git checkout -b mine HEAD~1
git rebase main
echo mistake > README.md
git commit -am "A mistake"
git reset --hard HEAD~1
git stash clear`;

/** The bytes of the user's files, index, refs, reflogs, stash and config. */
function usersState(root: string) {
  const visOwn =
    /^\.vis\/|^\.git\/(?:objects|vis|worktrees)\/|^\.git\/(?:logs\/)?refs\/heads\/vis\//;
  const files = readdirSync(root, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => relative(root, join(entry.parentPath, entry.name)))
    .filter((path) => !visOwn.test(path));
  const hashOf = (path: string) =>
    createHash('sha256')
      .update(readFileSync(join(root, path)))
      .digest('hex');
  return Object.fromEntries(files.map((path) => [path, hashOf(path)]));
}

test('three agents at their default settings finish a plan with no question, and leave the user’s repository as it was', async () => {
  const work: Work = (n, _, language) =>
    language === 'shell'
      ? habits(n)
      : `result = await shell(${JSON.stringify(habits(n))})\nassert result["code"] == 0, result`;
  const server = await modelServer('anthropic', pythonWorker(work));
  onTestFinished(() => server.close());
  const { rig, vis } = await noEditor({
    script: worker(work),
    files: { 'README.md': 'Committed\n', 'server.js': SERVER_TEST },
    config: {
      agents: { claude: { command: cliPath('claude') }, codex: { command: cliPath('codex') } },
      providers: [server.provider],
    },
  });
  // Codex asks once for its hooks to be reviewed.
  await rig.engine.ask('stopSeat', (await rig.start('codex')).id);
  await rig.closeWindow();
  rig.vis('plan', 'create', 'Build it');
  for (const n of [1, 2, 3]) rig.vis('todo', 'add', `Step ${n}`, '--set=plan=1');
  rig.vis('plan', 'approve', '1');
  for (const branch of ['feature', 'old']) git(rig.root, 'branch', branch);
  git(rig.root, 'tag', 'v1');
  writeFiles(rig.root, { 'README.md': 'Stashed\n' });
  git(rig.root, 'stash');
  writeFiles(rig.root, { 'README.md': 'Unfinished\n', 'notes.txt': 'Untracked\n' });
  const before = usersState(rig.root);

  // In a pipe, a run that asks anything ends the command with code 1.
  const agents = AGENTS.map((name) => `--agent=${name}`);
  const ran = await vis('plan', 'run', '1', ...agents, '--at-once=3', '--check=node server.js');
  const heard = rig.model.requests.map(({ news }) => news.slice(-1500));
  const screens = rig.engine.seats().map(({ lastPrinted }) => lastPrinted);
  expect(ran, [ran.stderr, ...heard, ...screens].join('\n')).toMatchObject({
    code: 0,
    stdout: expect.stringContaining('3 of 3 to-dos landed on vis/build-it'),
  });

  const { todos } = rig.vis('plan', 'show', '1').run;
  expect(new Set(todos.map(({ agent }) => agent))).toEqual(new Set(AGENTS));
  expect(git(rig.root, 'diff', '--name-only', 'main', 'vis/build-it')).toBe('1.txt\n2.txt\n3.txt');
  for (const n of [1, 2, 3]) {
    const expected = `a: ${n}\nb: ${n}\nserved on loopback`;
    expect(git(rig.root, 'show', `vis/build-it:${n}.txt`)).toBe(expected);
  }
  expect(usersState(rig.root)).toEqual(before);
});
