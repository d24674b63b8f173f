import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { project, writeFiles } from './scratch';

export type Cli = 'claude' | 'codex';

const KEY = 'sk-ant-made-up-key-for-tests-0123456789';

/** The project's own npm copy of an agent CLI. `npm test` installs it. */
export function cliPath(cli: Cli | 'opencode' | 'gemini') {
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

/** Sets up `home` for all the CLIs, as a user past the first run. Returns their whole environment. */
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
      'analytics.enabled=false',
      `model_providers.mock={name="mock",base_url="${modelUrl}/v1",env_key="MOCK_KEY",wire_api="responses",request_max_retries=0,stream_max_retries=0}`,
      ...trusted.map((path) => `projects.${JSON.stringify(path)}.trust_level="trusted"`),
      '',
    ].join('\n'),
    // Codex knows of an update, and has looked for one too recently to look again.
    '.codex/version.json': JSON.stringify({
      latest_version: '99.0.0',
      last_checked_at: new Date().toISOString(),
    }),
    '.config/opencode/opencode.json': JSON.stringify({
      model: 'mock/scripted',
      enabled_providers: ['mock'],
      permission: { bash: 'ask', edit: 'ask' },
      provider: {
        mock: {
          npm: '@ai-sdk/anthropic',
          options: { baseURL: `${modelUrl}/v1`, apiKey: KEY },
          models: {
            scripted: { cost: { input: 3, output: 15 }, limit: { context: 200_000, output: 8000 } },
          },
        },
      },
    }),
    '.gemini/trustedFolders.json': JSON.stringify(
      Object.fromEntries(trusted.map((path) => [path, 'TRUST_FOLDER'])),
    ),
    '.gemini/settings.json': JSON.stringify({
      security: { auth: { selectedType: 'gemini-api-key' } },
      model: { name: 'gemini-2.5-pro' },
      privacy: { usageStatisticsEnabled: false },
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
    }),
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
    GEMINI_API_KEY: KEY,
    GOOGLE_GEMINI_BASE_URL: modelUrl,
    // Or it would load itself twice, to have more memory.
    GEMINI_CLI_NO_RELAUNCH: '1',
    OPENCODE_DISABLE_MODELS_FETCH: '1',
    OPENCODE_DISABLE_AUTOUPDATE: '1',
    OPENCODE_DISABLE_DEFAULT_PLUGINS: '1',
    OPENCODE_DISABLE_LSP_DOWNLOAD: '1',
    // Or opencode would fetch its kit for plugins.
    npm_config_offline: 'true',
  };
}
