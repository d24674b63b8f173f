import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { project, writeFiles } from './scratch';

export type Cli = 'claude' | 'codex';

const KEY = 'sk-ant-made-up-key-for-tests-0123456789';

/** The project's own npm copy of an agent CLI. `npm test` installs it. */
export function cliPath(cli: Cli) {
  const path = join(
    process.env.VIS_TEST_CLIS ?? join(project, 'test/clis'),
    'node_modules/.bin',
    cli,
  );
  if (!existsSync(path))
    throw new Error(`${cli} is missing. Install it: npm ci --prefix test/clis`);
  return path;
}

export const CLI_ARGS = { claude: ['--permission-mode', 'manual'], codex: [] };

/** Sets up `home` for both CLIs, as a user past the first run. Returns their whole environment. */
export function cliHome(home: string, trusted: string[], modelUrl: string, claude: object = {}) {
  writeFiles(home, {
    '.claude.json': JSON.stringify({
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [KEY.slice(-20)] },
      projects: Object.fromEntries(trusted.map((path) => [path, { hasTrustDialogAccepted: true }])),
      ...claude,
    }),
    '.codex/config.toml': [
      'model_provider="mock"',
      'check_for_update_on_startup=false',
      'analytics.enabled=false',
      `model_providers.mock={name="mock",base_url="${modelUrl}/v1",env_key="MOCK_KEY",wire_api="responses",request_max_retries=0,stream_max_retries=0}`,
      ...trusted.map((path) => `projects.${JSON.stringify(path)}.trust_level="trusted"`),
      '',
    ].join('\n'),
  });
  return {
    HOME: home,
    PATH: `${dirname(process.execPath)}:/usr/local/bin:/usr/bin:/bin`,
    SHELL: '/bin/bash',
    LANG: 'C.UTF-8',
    TERM: 'xterm-256color',
    COLORTERM: 'truecolor',
    ANTHROPIC_BASE_URL: modelUrl,
    ANTHROPIC_API_KEY: KEY,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
    CLAUDE_CODE_MAX_RETRIES: '0',
    CLAUDE_CODE_IDE_SKIP_AUTO_INSTALL: '1',
    MOCK_KEY: KEY,
  };
}
