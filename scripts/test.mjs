// Installs what the tests need, and runs them. Arguments go to Vitest.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, codeServer, gitTools, installPrograms } from './programs.mjs';
import { install, main, npm, project, run } from './prepare-checkout.mjs';

/** With their Debian packages. */
const PROGRAMS = { git: 'git', curl: 'curl', rg: 'ripgrep', zsh: 'zsh', fish: 'fish' };
const ON_LINUX = { bwrap: 'bubblewrap', socat: 'socat', pgrep: 'procps' };

/** Each of these variables names another version of that agent than the pinned one. */
const AGENTS = {
  VIS_TEST_CLAUDE: '@anthropic-ai/claude-code',
  VIS_TEST_CODEX: '@openai/codex',
  VIS_TEST_GEMINI: '@google/gemini-cli',
  VIS_TEST_OPENCODE: 'opencode-ai',
};

function otherVersions() {
  const wanted = Object.entries(AGENTS).flatMap(([variable, name]) =>
    process.env[variable] ? `${name}@${process.env[variable]}` : [],
  );
  if (wanted.length === 0) return {};
  const folder = join(project, '.cache', 'clis');
  cpSync(join(project, 'test/clis/package.json'), join(folder, 'package.json'));
  npm('install', '--prefix', folder, '--no-package-lock', ...wanted);
  return { VIS_TEST_CLIS: folder };
}

await main(() => {
  const args = process.argv.slice(2);
  const named = [...args.join(' ').matchAll(/--project[ =](\S+)/g)].map(([, name]) => name);
  const runs = (...projects) => named.length === 0 || projects.some((it) => named.includes(it));
  installPrograms({ ...PROGRAMS, ...(process.platform === 'linux' && ON_LINUX) });
  install('.');
  gitTools({ fetch: true });
  if (runs('editor', 'install')) {
    chromium({ fetch: true });
    codeServer({ fetch: true });
  }
  install('test/clis');
  const env = { ...process.env, ...otherVersions() };
  run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...args], { env });
});
