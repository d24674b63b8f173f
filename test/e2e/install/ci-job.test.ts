// Runs the steps that docs/runs.md gives for CI, as they stand there.
import { execFile } from 'node:child_process';
import { chmodSync, readFileSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { parse } from 'yaml';
import { pythonWorker } from '../agents/worker';
import { scratch } from '../../support/fixtures';
import { github, ORIGIN } from '../../support/github';
import { modelServer } from '../../support/model-server';
import { scratchRecord, VIS } from '../../support/record';
import { git, project, writeFiles } from '../../support/scratch';

const doc = readFileSync(join(project, 'docs/runs.md'), 'utf8');
const [, , RUN, SAVE] = parse(/## In CI[^]*?```yaml\n([^]*?)```/.exec(doc)![1]).steps;

/** A shallow clone of a repository whose plan 2 writes `1.txt` and then `2.txt`, on a new machine. */
async function runner(check: string) {
  const { root, typed } = scratchRecord();
  writeFiles(root, { 'package.json': JSON.stringify({ scripts: { test: check } }) });
  await typed(['plan', 'create', 'Earlier']);
  await typed('plan write --propose', '# Count\n\n- [ ] One {#one}\n- [ ] Two {after #one}\n');
  const [bare, cwd] = [scratch(), scratch()];
  git(root, 'init');
  git(root, 'add', '--all');
  git(root, 'commit', '--message', 'Begin');
  git(root, 'commit', '--allow-empty', '--message', 'Go on');
  git(bare, 'clone', '--bare', root, '.');
  git(cwd, 'clone', '--depth=1', pathToFileURL(bare).href, '.');
  git(cwd, 'remote', 'set-url', 'origin', `${ORIGIN}.git`);
  git(cwd, 'remote', 'set-url', '--push', 'origin', bare);

  const worker = pythonWorker((n) => `await write("${n}.txt", "${n}")`);
  const [model, host] = await Promise.all([modelServer('anthropic', worker), github()]);
  onTestFinished(model.close);
  const bin = scratch({ vis: `#!/bin/sh\nexec "${process.execPath}" "${VIS}" "$@"\n` });
  chmodSync(join(bin, 'vis'), 0o755);
  const env = {
    ...host.env,
    HOME: scratch(),
    PATH: bin + delimiter + host.env.PATH,
    NO_PROXY: '127.0.0.1',
    ANTHROPIC_API_KEY: model.provider.api_key,
    npm_config_update_notifier: 'false',
  };
  const step = ({ run }: { run: string }) => {
    const script = run.replace('api: anthropic', `$&, base_url: "${model.provider.base_url}"`);
    return promisify(execFile)('bash', ['-e', '-c', script], { cwd, env });
  };
  return { step, bare, host };
}

test('the documented CI job ends in a draft pull request', async () => {
  const { step, bare, host } = await runner('test ! -f 2.txt || test -f 1.txt');
  expect((await step(RUN)).stdout).toContain(`${ORIGIN}/pull/1`);
  expect(git(bare, 'log', '--format=%an: %s', 'main..vis/count')).toBe(
    'Plan run: Two\nPlan run: One',
  );
  expect(host.created).toMatchObject([{ title: 'Count', draft: true, baseRefName: 'main' }]);
});

test('where it needs a person it fails with the reason, and its last step saves all the work', async () => {
  const { step, bare } = await runner('test ! -f 2.txt');
  await expect(step(RUN)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('todo 2 failed its check'),
  });
  await step(SAVE);
  expect(git(bare, 'show', 'vis/count:1.txt')).toBe('1');
  const kept = git(bare, 'for-each-ref', '--format=%(refname)', 'refs/vis');
  expect(git(bare, 'show', `${kept}:2.txt`)).toBe('2');
});

test('it fails if GitHub refuses the pull request, and its last step still works', async () => {
  const { step, host } = await runner('true');
  host.intercept = () => ({ status: 403, body: { message: 'GitHub Actions is not permitted' } });
  await expect(step(RUN)).rejects.toMatchObject({
    code: 1,
    stdout: expect.stringContaining('not permitted'),
  });
  await step(SAVE);
});
