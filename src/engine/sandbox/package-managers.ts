import { execFile } from 'node:child_process';
import { existsSync, readdirSync } from 'node:fs';
import { basename, dirname, isAbsolute, join } from 'node:path';
import { ifExists } from '../system/errors';
import { readText } from '../system/files';
import { gitLines } from '../system/git';
import { childEnvironment, findProgram, type Variables } from '../system/programs';

const ANSWER_TIMEOUT_MS = 15_000;
/** Each package manager is queried in at most this many folders of a repository. */
const MAX_FOLDERS = 3;

/** What installing the project's packages needs. */
export interface PackageAccess {
  /** The hosts of its registries, each with its port if the address names one. */
  readonly registries: string[];
  readonly caches: string[];
}

interface Project {
  readonly folder: string;
  /** The user's home folder, and the folder in it for caches. */
  readonly profile: string;
  readonly cache: string;
  readonly variables: Variables;
  /** Runs a program in the folder and returns its lines, or none if it is missing or fails. */
  readonly ask: (program: string, ...args: string[]) => Promise<string[]>;
}

interface Manager {
  /** The files that show that a project uses it. */
  readonly files: readonly string[];
  /** Returns texts that contain its registries' URLs, and the paths of its caches. */
  describe(project: Project): Promise<{ addresses: string[]; caches: string[] }>;
}

const PIP_DEFAULTS =
  'from pip._internal.models.index import PyPI as p; print(p.simple_url, "https://" + p.file_storage_domain)';

const matching = (pattern: RegExp, lines: string[]): string[] =>
  lines.filter((line) => pattern.test(line));

const linesOf = (path: string): string[] => readText(path)?.split('\n') ?? [];

const MANAGERS: readonly Manager[] = [
  {
    files: ['package.json'],
    async describe({ ask, cache }) {
      const [all, [own = '']] = await Promise.all([
        ask('npm', 'config', 'list', '--json'),
        ask('npm', 'config', 'get', 'cache'),
      ]);
      const addresses = matching(/^\s*"(?:@[^"]+:)?registry":/, all);
      return { addresses, caches: [own, join(cache, 'node-gyp')] };
    },
  },
  {
    files: ['pnpm-lock.yaml'],
    describe: async ({ ask, cache }) => ({
      addresses: await ask('pnpm', 'config', 'get', 'registry'),
      caches: [...(await ask('pnpm', 'store', 'path')), join(cache, 'pnpm')],
    }),
  },
  {
    files: ['yarn.lock'],
    async describe({ ask }) {
      const get = (key: string): Promise<string[]> => ask('yarn', 'config', 'get', key);
      const [version = ''] = await ask('yarn', '--version');
      return version.startsWith('1.')
        ? { addresses: await get('registry'), caches: await ask('yarn', 'cache', 'dir') }
        : { addresses: await get('npmRegistryServer'), caches: await get('globalFolder') };
    },
  },
  {
    files: ['bun.lock', 'bun.lockb'],
    describe: async ({ ask, folder }) => ({
      addresses: matching(/^\s*(?:registry|"?@)/, linesOf(join(folder, 'bunfig.toml'))),
      caches: await ask('bun', 'pm', 'cache'),
    }),
  },
  {
    files: ['pyproject.toml', 'requirements.txt', 'setup.py', 'Pipfile'],
    async describe({ ask, cache }) {
      // Isolated mode keeps Python from importing a `pip` folder from the project.
      const python = (...args: string[]): Promise<string[]> => ask('python3', '-I', ...args);
      const [config, defaults, own] = await Promise.all([
        python('-m', 'pip', 'config', 'list'),
        python('-c', PIP_DEFAULTS),
        python('-m', 'pip', 'cache', 'dir'),
      ]);
      const isReplaced = matching(/\.index-url=/, config).length > 0;
      return {
        addresses: [...matching(/index-url=/, config), ...(isReplaced ? [] : defaults)],
        caches: [...own, join(cache, 'pypoetry')],
      };
    },
  },
  {
    files: ['uv.lock'],
    describe: async ({ ask, folder }) => ({
      addresses: matching(/registry = |url = .*hash = /, linesOf(join(folder, 'uv.lock'))),
      caches: await ask('uv', 'cache', 'dir'),
    }),
  },
  {
    files: ['go.mod'],
    describe: async ({ ask }) => ({
      addresses: await ask('go', 'env', 'GOPROXY'),
      caches: await ask('go', 'env', 'GOCACHE', 'GOMODCACHE'),
    }),
  },
  {
    files: ['Cargo.toml'],
    // Stable Cargo cannot print its config, but it keeps a folder for each registry that it uses.
    describe({ profile, variables }) {
      const home = variables.CARGO_HOME ?? join(profile, '.cargo');
      const indexes = join(home, 'registry', 'index');
      const addresses = (ifExists(() => readdirSync(indexes)) ?? [])
        .filter((name) => !existsSync(join(indexes, name, '.git')))
        .flatMap((name) => [
          `https://${name.replace(/-[\da-f]+$/, '')}`,
          /"dl":\s*"([^"]+)"/.exec(readText(join(indexes, name, 'config.json')) ?? '')?.[1] ?? '',
        ]);
      return Promise.resolve({ addresses, caches: [join(home, 'registry'), join(home, 'git')] });
    },
  },
  {
    files: ['Gemfile'],
    describe: ({ folder }) =>
      Promise.resolve({
        addresses: matching(/^\s*source\b/, linesOf(join(folder, 'Gemfile'))),
        caches: [],
      }),
  },
  {
    files: ['pom.xml', 'build.gradle', 'build.gradle.kts'],
    describe: ({ profile }) =>
      Promise.resolve({
        addresses: [],
        caches: [
          join(profile, '.m2', 'repository'),
          ...['caches', 'daemon', 'native', 'wrapper', '.tmp'].map((name) =>
            join(profile, '.gradle', name),
          ),
        ].filter(existsSync),
      }),
  },
];

/**
 * Queries the project's package managers. They run in the user's own checkout, so that an agent
 * cannot widen its access by editing its fork.
 */
export async function packageAccess(
  root: string,
  profile: string,
  variables: Variables,
): Promise<PackageAccess> {
  const patterns = MANAGERS.flatMap(({ files }) => files).map((file) => `:(glob)**/${file}`);
  const tracked = await gitLines(root, ['ls-files', '-z', '--', ...patterns]);
  const paths = [...readdirSync(root), ...tracked.sort((a, b) => a.length - b.length)];
  const cache =
    process.platform === 'darwin'
      ? join(profile, 'Library', 'Caches')
      : (variables.XDG_CACHE_HOME ?? join(profile, '.cache'));
  const answers = await Promise.all(
    MANAGERS.flatMap((manager) => {
      const own = paths.filter((path) => manager.files.includes(basename(path)));
      const folders = [...new Set(own.map((path) => join(root, dirname(path))))];
      return folders
        .filter(existsSync)
        .slice(0, MAX_FOLDERS)
        .map((folder) =>
          manager.describe({ folder, profile, cache, variables, ask: askIn(folder, variables) }),
        );
    }),
  );
  return {
    registries: [...new Set(answers.flatMap(({ addresses }) => addresses).flatMap(hostsIn))],
    caches: [...new Set(answers.flatMap(({ caches }) => caches).filter(isAbsolute))],
  };
}

function askIn(cwd: string, variables: Variables): Project['ask'] {
  // Asking must download no package manager and no toolchain.
  const env = {
    ...childEnvironment(variables),
    COREPACK_ENABLE_NETWORK: '0',
    GOTOOLCHAIN: 'local',
  };
  return (program, ...args) =>
    new Promise((resolve) => {
      const file = findProgram(program, variables);
      if (file === undefined) return resolve([]);
      execFile(file, args, { cwd, env, timeout: ANSWER_TIMEOUT_MS }, (error, stdout) =>
        resolve(error ? [] : stdout.trim().split('\n')),
      );
    });
}

function hostsIn(text: string): string[] {
  const addresses = text.match(/https?:\/\/[^\s"',|\\]+/g) ?? [];
  return addresses.filter((each) => URL.canParse(each)).map((each) => new URL(each).host);
}
