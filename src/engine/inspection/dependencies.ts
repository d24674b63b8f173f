import { posix } from 'node:path';
import { type ChangedFile, textOf } from './changed-files';
import { type Finding, someOf } from './finding';
import { objectIn, parseObject, sectionsOf } from './formats';

type Declared = readonly (readonly [name: string, version: string])[];

const NAMED = 8;
const NPM_KEYS = ['dependencies', 'devDependencies', 'optionalDependencies', 'peerDependencies'];

const MANIFESTS: readonly (readonly [RegExp, (text: string) => Declared])[] = [
  [/^package\.json$/, inPackageJson],
  [/^requirements.*\.(txt|in)$/, (text) => pairs(text, /^([A-Za-z][\w.-]*)([^#\n\\]*)/gm)],
  [/^(pyproject\.toml|Cargo\.toml|Pipfile)$/, inToml],
  [/^go\.mod$/, (text) => pairs(text, /^(?:require)?[ \t]+(\S+) (v\S+)[ \t\r]*$/gm)],
  [/^pom\.xml$/, inPom],
  [/\.gradle(\.kts)?$/, (text) => pairs(text, /["']([\w.-]+:[\w.-]+):([^"'\s]+)["']/g)],
];

/** The dependencies that a change adds, or gives another version. Lock files are not read. */
export function findDependencyChanges(files: readonly ChangedFile[]): Finding[] {
  const changes = files.flatMap(({ path, before, after }) => {
    const read = MANIFESTS.find(([name]) => name.test(posix.basename(path)))?.[1];
    if (!read) return [];
    const old = read(textOf(before));
    return read(textOf(after))
      .filter(([name, version]) => !old.some((each) => each[0] === name && each[1] === version))
      .map(([name, version]) => ({
        path,
        label: `${name} ${plainVersion(version)}`.trim(),
        isNew: !old.some((each) => each[0] === name),
      }));
  });
  if (changes.length === 0) return [];
  const list = (lead: string, isNew: boolean): string[] => {
    const labels = changes.filter((each) => each.isNew === isNew).map(({ label }) => label);
    return labels.length > 0
      ? [`${lead} dependencies: ${someOf([...new Set(labels)], NAMED)}`]
      : [];
  };
  const text = [...list('New', true), ...list('Changed', false)].join('. ');
  return [{ kind: 'dependencies', text, paths: [...new Set(changes.map(({ path }) => path))] }];
}

/** An address may hold a token, so it is never shown. */
function plainVersion(version: string): string {
  if (version.includes('://')) return '(from a URL)';
  return /[\^~<>=]*v?\d[\w.*+-]*/.exec(version)?.[0] ?? '';
}

function pairs(text: string, pattern: RegExp): Declared {
  return [...text.matchAll(pattern)].map(([, name = '', version = '']) => [name, version.trim()]);
}

function inPackageJson(text: string): Declared {
  const manifest = parseObject(text);
  return NPM_KEYS.flatMap((key) =>
    Object.entries(objectIn(manifest[key])).map(([name, spec]) => [name, String(spec)] as const),
  );
}

function inToml(text: string): Declared {
  const requirements = (list: string): Declared => pairs(list, /"([A-Za-z][\w.-]*)([^"]*)"/g);
  return sectionsOf(text).flatMap(({ name, text: body }): Declared => {
    if (/^(project\.optional-dependencies|dependency-groups)$/.test(name))
      return requirements(body);
    if (name === 'project')
      return requirements(/^dependencies\s*=\s*\[((?:"[^"]*"|[^\]"])*)\]/m.exec(body)?.[1] ?? '');
    if (/dependencies$|^(dev-)?packages$/.test(name))
      return pairs(body, /^([\w-]+)(?:\.\w+)?[ \t]*=(.*)/gm);
    const table = /dependencies\.([\w-]+)$/.exec(name)?.[1];
    return table ? [[table, /^(?:version|git)\s*=(.*)/m.exec(body)?.[1] ?? '']] : [];
  });
}

function inPom(text: string): Declared {
  return [...text.matchAll(/<dependency>([^]*?)<\/dependency>/g)].map(([, body = '']) => {
    const field = (tag: string): string => new RegExp(`<${tag}>([^<]*)`).exec(body)?.[1] ?? '';
    return [`${field('groupId')}:${field('artifactId')}`, field('version')];
  });
}
