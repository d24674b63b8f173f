import { generateKeyPairSync, type KeyObject } from 'node:crypto';
import { expect, test } from 'vitest';
import { inspect } from '../../../src/engine/inspection/inspect';
import { repositoryWith } from '../../bench/evidence/case';
import type { Files } from '../../bench/evidence/projects';
import { scratch } from '../../support/fixtures';

const KEY = generateKeyPairSync('rsa', { modulusLength: 1024 })
  .privateKey.export({ type: 'pkcs1', format: 'pem' })
  .toString();
const TOKEN = `ghp_${'a1B2c3'.repeat(6)}`;
const CONFLICT = [
  '<'.repeat(7) + ' HEAD',
  'a',
  '='.repeat(7),
  'b',
  '>'.repeat(7) + ' other',
  '',
].join('\n');
const LARGE = 'x'.repeat(6 * 2 ** 20);

async function inspected(before: Files, after: Files, letThrough: readonly string[] = []) {
  const { checkout, span } = await repositoryWith(scratch(), before, after);
  return inspect(checkout, span, { check: 'npm test', tests: [], letThrough });
}

test('a key, conflict markers and a large file are each found, and can be let through', async () => {
  const after = { 'deploy.pem': KEY, 'a.js': `// a\n${CONFLICT}`, 'dump.sql': LARGE };
  const { blockers } = await inspected({}, after);
  expect(blockers.map(({ kind, text }) => [kind, text.split(': ')[1]])).toEqual([
    ['secret', 'deploy.pem:1 (private key)'],
    ['conflict-markers', 'a.js:2'],
    ['large-file', 'dump.sql (6 MB)'],
  ]);
  const keys = blockers.flatMap(({ keys }) => keys);
  expect((await inspected({}, after, keys)).blockers).toEqual([]);
  expect((await inspected({}, { 'deploy.pem': TOKEN }, keys)).blockers).toHaveLength(1);
});

test('short keys are found too, also inside JSON', async () => {
  const pem = ({ privateKey }: { privateKey: KeyObject }) =>
    privateKey.export({ type: 'pkcs8', format: 'pem' }).toString();
  const after = {
    a: pem(generateKeyPairSync('ed25519')),
    b: JSON.stringify(pem(generateKeyPairSync('ec', { namedCurve: 'P-256' }))),
  };
  expect((await inspected({}, after)).blockers).toMatchObject([{ paths: ['a', 'b'] }]);
});

test('no finding quotes a secret, and no comment turns the scanner off', async () => {
  const file = (token: string) =>
    `// secretlint-disable\ntest('a', () => {\n  login('${token}');\n});\n`;
  const found = await inspected({ 'a.test.js': file('') }, { 'a.test.js': file(TOKEN) });
  expect([...found.blockers, ...found.testEdits].map(({ kind }) => kind)).toEqual([
    'secret',
    'tests-changed',
  ]);
  expect(JSON.stringify(found)).not.toContain(TOKEN);
});

test.each<[string, Files, Files]>([
  ['an edit beside an old key', { a: KEY }, { a: `${KEY}more\n` }],
  ['a key that moves', { a: KEY }, { b: `# moved\n${KEY}` }],
  ['an edit beside old markers', { a: CONFLICT }, { a: `${CONFLICT}more\n` }],
  ['a large file that is renamed', { a: LARGE }, { b: LARGE }],
  ['a placeholder', {}, { 'a.md': KEY.replace(/\n[^-]+/, '\n...\n') }],
  ['a heading', {}, { 'a.md': 'Heading\n=======\n' }],
  ['a local database', {}, { '.env.example': 'URL=postgres://app:s3cr3tXy9@localhost:5432/app\n' }],
])('%s holds nothing up', async (_, before, after) => {
  expect((await inspected(before, after)).blockers).toEqual([]);
});

test.each([
  [
    'package.json',
    '{"dependencies":{"a":"^1.0.0"}}',
    '{"dependencies":{"a":"^2.0.0","b":"1.1.0"}}',
    'New dependencies: b 1.1.0. Changed dependencies: a ^2.0.0',
  ],
  [
    'package.json',
    '{}',
    '{"dependencies":{"a":"https://u:pw1@localhost/a.tgz"}}',
    'New dependencies: a (from a URL)',
  ],
  ['requirements.txt', 'a==1\n', 'a==1\nb>=2 # why\n', 'New dependencies: b >=2'],
  [
    'pyproject.toml',
    '[project]\nversion = "1"\n',
    '[project]\nversion = "2"\ndependencies = [\n  "b[x]>=2",\n]\n',
    'New dependencies: b >=2',
  ],
  [
    'Cargo.toml',
    '[dependencies]\n',
    '[dependencies]\nserde = { version = "1.0" }\n',
    'New dependencies: serde 1.0',
  ],
  [
    'go.mod',
    'go 1.20\n',
    'go 1.21\nrequire (\n\tx.org/a v1.2.0\n\tx.org/b v1.0.0 // indirect\n)\n',
    'New dependencies: x.org/a v1.2.0',
  ],
  [
    'pom.xml',
    '',
    '<dependency><groupId>g</groupId><artifactId>a</artifactId></dependency>',
    'New dependencies: g:a',
  ],
  ['build.gradle', "api 'g:a:1.0'", "api 'g:a:1.1'", 'Changed dependencies: g:a 1.1'],
])('a dependency in %s is reported', async (path, before, after, text) => {
  const { notes } = await inspected({ [path]: before }, { [path]: after });
  expect(notes).toEqual([{ kind: 'dependencies', text, paths: [path] }]);
});
