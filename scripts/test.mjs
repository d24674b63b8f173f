// Fetches what the tests need, and runs them all. Arguments go to Vitest.
import { cpSync } from 'node:fs';
import { join } from 'node:path';
import { chromium, codeServer, onPath } from './editors.mjs';
import { gitTools } from './git-tools.mjs';
import { install, main, npm, project, run } from './prepare-checkout.mjs';

const PROGRAMS = {
  git: 'git',
  bwrap: 'bubblewrap',
  socat: 'socat',
  rg: 'ripgrep',
  pgrep: 'procps',
};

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
  const needed = process.platform === 'linux' ? Object.keys(PROGRAMS) : ['git'];
  const missing = needed.filter((name) => !onPath(name)).map((name) => PROGRAMS[name]);
  if (missing.length > 0)
    throw new Error(`Install what the tests need: sudo apt-get install ${missing.join(' ')}`);
  chromium();
  codeServer({ fetch: true });
  gitTools({ fetch: true });
  install('.');
  install('test/clis');
  const env = { ...process.env, ...otherVersions() };
  run(process.execPath, ['node_modules/vitest/vitest.mjs', 'run', ...process.argv.slice(2)], {
    env,
  });
});
