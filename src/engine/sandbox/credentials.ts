import { existsSync, realpathSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Variables } from '../system/programs';

/** `.npmrc` and similar files are not listed, because private registries need them. */
const IN_HOME = [
  '.ssh',
  '.gnupg',
  '.aws',
  '.azure',
  '.kube',
  '.oci',
  '.docker',
  '.netrc',
  '.git-credentials',
  '.pgpass',
  '.pypirc',
  '.vault-token',
  '.password-store',
  '.terraform.d',
  '.cargo/credentials',
  '.cargo/credentials.toml',
  '.gem/credentials',
  '.cache/huggingface/token',
  '.claude.json',
  '.claude/.credentials.json',
  '.codex/auth.json',
  '.gemini/oauth_creds.json',
  '.local/share/opencode/auth.json',
  '.local/share/keyrings',
  '.mozilla',
  'Library/Keychains',
  'Library/Cookies',
  'Library/Application Support/Firefox',
  'Library/Application Support/Google/Chrome',
];

const IN_CONFIG = [
  'gh',
  'glab-cli',
  'hub',
  'git/credentials',
  'github-copilot',
  'gcloud',
  'doctl',
  'op',
  'rclone',
  'sops',
  'containers/auth.json',
  'google-chrome',
  'chromium',
];

/** Variables that relocate a credential, each with the credential's path relative to its value. */
const MOVED = {
  GNUPGHOME: '',
  GH_CONFIG_DIR: '',
  DOCKER_CONFIG: '',
  CLOUDSDK_CONFIG: '',
  KUBECONFIG: '',
  AWS_SHARED_CREDENTIALS_FILE: '',
  GOOGLE_APPLICATION_CREDENTIALS: '',
  CARGO_HOME: 'credentials.toml',
  CLAUDE_CONFIG_DIR: '.credentials.json',
  CODEX_HOME: 'auth.json',
};

/** The real paths of the usual places for keys and logins that this user has. `home` is `~/.vis`. */
export function credentialPaths(home: string, variables: Variables): string[] {
  const profile = dirname(home);
  const configs = [join(profile, '.config'), variables.XDG_CONFIG_HOME ?? []].flat();
  const paths = [
    join(home, 'config.yml'),
    ...IN_HOME.map((path) => join(profile, path)),
    ...configs.flatMap((folder) => IN_CONFIG.map((path) => join(folder, path))),
    ...Object.entries(MOVED).flatMap(([name, path]) =>
      variables[name] ? [join(variables[name], path)] : [],
    ),
  ];
  return [...new Set(paths.filter(existsSync).map((path) => realpathSync.native(path)))];
}
