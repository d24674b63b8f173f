// Builds Vis and opens it on the sample workspace: in VS Code if it is there, else in code-server.
import { randomBytes } from 'node:crypto';
import { existsSync, mkdirSync } from 'node:fs';
import { join } from 'node:path';
import { codeServer, installPrograms, onPath } from './programs.mjs';
import { install, main, project, run } from './prepare-checkout.mjs';
import { makeSample } from './sample.mjs';

const cache = join(project, '.cache', 'start');
const sample = join(cache, 'short-links');

function inDesktop(code) {
  const args = ['--new-window', `--extensionDevelopmentPath=${project}`, sample];
  // On Windows it is a batch file, which only a shell runs.
  if (process.platform === 'win32') run(`"${[code, ...args].join('" "')}"`, [], { shell: true });
  else run(code, args);
}

function inBrowser() {
  const [node, server] = codeServer({ fetch: true });
  const vsix = join(cache, 'vis.vsix');
  const own = [
    server,
    '--config',
    join(cache, 'config.yaml'),
    '--user-data-dir',
    join(cache, 'data'),
    '--extensions-dir',
    join(cache, 'extensions'),
  ];
  run(process.execPath, ['scripts/package.mjs', vsix]);
  run(node, [...own, '--install-extension', vsix, '--force']);
  const address = `127.0.0.1:${process.env.PORT ?? 8080}`;
  const PASSWORD = randomBytes(9).toString('base64url');
  console.log(`\nOpen http://${address}/ and give the password ${PASSWORD}. Ctrl-C ends it.\n`);
  const flags = [
    '--auth',
    'password',
    '--bind-addr',
    address,
    '--disable-telemetry',
    '--disable-update-check',
  ];
  run(node, [...own, ...flags, sample], { env: { ...process.env, PASSWORD } });
}

await main(() => {
  installPrograms({ git: 'git' });
  install('.');
  run(process.execPath, ['esbuild.mjs']);
  if (!existsSync(sample)) {
    mkdirSync(sample, { recursive: true });
    // A repository of its own keeps Vis's checkout out of the sample's work and forks.
    run('git', ['init', '-q', sample]);
    makeSample(project, sample);
    run('git', ['-C', sample, 'add', '-A']);
    run('git', [
      '-C',
      sample,
      '-c',
      'user.name=Sample',
      '-c',
      'user.email=sample@example.com',
      '-c',
      'commit.gpgsign=false',
      'commit',
      '-qm',
      'Begin',
    ]);
  }
  const code = onPath('code', 'code-insiders', 'codium');
  if (code) inDesktop(code);
  else inBrowser();
});
