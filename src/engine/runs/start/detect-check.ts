import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { Config } from '../../config/config';
import { readText } from '../../system/files';

/** The check that a run gets unless the user gives another. */
export interface DefaultCheck {
  readonly check: string;
  /** Where it comes from, as `package.json`. */
  readonly from: string;
}

const PACKAGE_MANAGERS = {
  'pnpm-lock.yaml': 'pnpm',
  'yarn.lock': 'yarn',
  'bun.lock': 'bun run',
  'bun.lockb': 'bun run',
};

const VIRTUAL_ENVIRONMENTS = ['.venv', 'venv'];

/** The first that fits wins: a file, what it must hold, and the command. */
const CHECKS: readonly (readonly [string, RegExp, string])[] = [
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go test ./...'],
  ['uv.lock', /name = "pytest"/, 'uv run pytest'],
  ['pyproject.toml', /pytest/, 'pytest'],
  ['pytest.ini', /^/, 'pytest'],
  ['setup.cfg', /^\[tool:pytest\]/m, 'pytest'],
  ['tox.ini', /^\[pytest\]/m, 'pytest'],
  ['gradlew', /^/, './gradlew test'],
  ['mvnw', /^/, './mvnw test'],
  ['pom.xml', /^/, 'mvn test'],
  ['mix.exs', /^/, 'mix test'],
  ['.rspec', /^/, 'bundle exec rspec'],
  ['Makefile', /^test\s*:/m, 'make test'],
  ['Makefile', /^check\s*:/m, 'make check'],
];

export function defaultCheck(root: string, config: Pick<Config, 'check'>): DefaultCheck | null {
  return config.check ? { check: config.check, from: 'your settings' } : detectCheck(root);
}

/** One of a fixed list of commands: no text of the project's gets into it. */
export function detectCheck(root: string): DefaultCheck | null {
  const holds = (file: string, pattern: RegExp): boolean => {
    const text = readText(join(root, file));
    return text !== undefined && pattern.test(text);
  };
  // What `npm init` writes is a script that only fails.
  if (holds('package.json', /"scripts"\s*:\s*\{[^]*?"test"\s*:\s*"(?!echo \\"Error)/)) {
    const [, tool = 'npm'] =
      Object.entries(PACKAGE_MANAGERS).find(([file]) => existsSync(join(root, file))) ?? [];
    return { check: `${tool} test`, from: 'package.json' };
  }
  const [from, , check] = CHECKS.find(([file, pattern]) => holds(file, pattern)) ?? [];
  if (from === undefined || check === undefined) return null;
  return { check: check === 'pytest' ? pytestIn(root) : check, from };
}

/** The `pytest` on the PATH would test the user's own checkout, if it is there at all. */
function pytestIn(root: string): string {
  const python = process.platform === 'win32' ? ['Scripts', 'python.exe'] : ['bin', 'python'];
  const venv = VIRTUAL_ENVIRONMENTS.find((name) => existsSync(join(root, name, ...python)));
  return venv ? `${join(venv, ...python)} -m pytest` : 'pytest';
}
