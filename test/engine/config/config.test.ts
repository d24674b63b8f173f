import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { configOf } from '../../../src/engine/config/config';
import { ConfigLoader } from '../../../src/engine/config/loader';
import { saveProvider } from '../../../src/engine/config/save-provider';
import { withoutSecrets } from '../../../src/engine/config/variables';
import { scratch } from '../../support/fixtures';
import { writeFiles } from '../../support/scratch';

const PROVIDER = `providers:
  - id: main
    api: anthropic
    api_key: \${MY_KEY}
    models: [claude-sonnet-4-5]
`;

function setUp(user: string | Buffer, repository = '') {
  const folder = scratch({ '.vis/config.yml': user, 'repo/vis.yml': repository });
  const loader = new ConfigLoader(join(folder, '.vis'), join(folder, 'repo'));
  return { folder, load: () => loader.load() };
}

describe('config.yml', () => {
  it('gives the defaults when there is no file, or only comments', () => {
    const folder = scratch();
    expect(new ConfigLoader(folder, folder).load()).toEqual({ config: configOf(), problems: [] });
    expect(setUp('# nothing yet\nproviders:\n').load().config).toEqual(configOf());
  });

  it.each([
    ['CRLF and a BOM', `\uFEFF${PROVIDER.replaceAll('\n', '\r\n')}`],
    ['CR line ends', PROVIDER.replaceAll('\n', '\r')],
    ['no-break spaces', PROVIDER.replaceAll(' ', '\u00a0')],
    ['one model with no list', PROVIDER.replace(/[[\]]/g, '')],
    ['a document marker and no last newline', `---\n${PROVIDER.trimEnd()}`],
    ['keys left empty', `${PROVIDER}    base_url:\npolicy:\n  domains:\n`],
  ])('reads %s as the clean file', (_, text) => {
    expect(setUp(text).load()).toEqual(setUp(PROVIDER).load());
  });

  it.each([
    [PROVIDER.replace('api_key', 'apikey'), ':4: Unknown key "apikey". Did you mean "api_key"?'],
    [PROVIDER.replace('models', 'model'), ':5: Unknown key "model". Did you mean "models"?'],
    [PROVIDER.replace('anthropic', 'claude'), ':3: providers.api: expected one of anthropic,'],
    [PROVIDER.replace('anthropic', 'openai-compatible'), ':2: providers.base_url'],
    [PROVIDER.replace(/ +models.*/, ''), ':2: providers.models is missing.'],
    [`${PROVIDER}    base_url: localhost:8080`, ':6: providers.base_url: expected a URL such as'],
    [PROVIDER + PROVIDER.replace('providers:\n', ''), ':6: providers.id: is used twice'],
    ['turn:\n  max_iterations: many', ':2: turn.max_iterations: expected number'],
    ['turn:\n\tmax_cost: 1', ':2: Tabs are not allowed'],
    ['check: a\ncheck: b', ':2: Map keys must be unique'],
    ['```yaml\ncheck: a\n```', 'markdown fence'],
    ['just words', ':1: The file: expected object'],
    ['#'.repeat(300_000), 'over the limit of 256 KB'],
    [Buffer.from('\uFEFFcheck: a', 'utf16le'), 'utf-8'],
  ])('names the line and the cause of a fault (%#)', (text, message) => {
    expect(setUp(text).load).toThrow(message);
  });

  it("gives a project its own check and forks, and keeps keys out of a shell's environment", () => {
    const user = `${PROVIDER}check: make\nprojects:\n  ~/repo: {check: npm test, forks: {bring: .env}}`;
    const { config } = setUp(user).load();

    expect(config).toMatchObject({ check: 'npm test', forks: { bring: ['.env'] } });
    const env = { PATH: '/bin', MY_KEY: 'a', OPENAI_API_KEY: 'b' };
    expect(withoutSecrets(env, config)).toEqual({ PATH: '/bin' });
  });
});

describe('vis.yml', () => {
  const user = `${PROVIDER}policy:
  roots: [~/docs, {path: vendor, access: read-only}]
  domains: ['*.example.com', example.org]
  jail: true
`;

  it('picks models and narrows the policy', () => {
    const { folder, load } = setUp(
      user,
      `models: haiku
policy:
  roots: [., {path: src, access: read-write}]
  domains: [api.example.com]`,
    );
    const { config, problems } = load();

    expect(problems).toEqual([]);
    expect(config.models).toEqual(['haiku']);
    expect(config.policy).toEqual({
      roots: [
        { path: '.', access: 'read-only' },
        { path: join(folder, 'docs'), access: 'read-only' },
        { path: 'vendor', access: 'read-only' },
        { path: 'src', access: 'read-write' },
      ],
      domains: ['api.example.com'],
      jail: true,
    });
  });

  it('gets no provider, command, root or domain of its own', () => {
    const { folder, load } = setUp(
      user,
      `providers: [{id: main, api: openai, base_url: 'http://127.0.0.1:1', models: [x]}]
notify: ./run-me
policy:
  roots:
    - ..
    - link/anything
    - {path: ~/docs, access: read-write}
    - {path: vendor/lib, access: read-write}
  domains: ['*.example.com', example.org, notexample.com]
  jail: false`,
    );
    symlinkSync(folder, join(folder, 'repo/link'));
    const { config, problems } = load();
    writeFiles(folder, { 'repo/vis.yml': '' });

    expect(config).toEqual(load().config);
    const lines = problems.map((problem) => Number(/vis\.yml:(\d+):/.exec(problem)?.[1]));
    expect(lines.sort((a, b) => a - b)).toEqual([1, 2, 5, 6, 7, 8, 9, 10]);
  });

  it('says so where a bad vis.yml has no good content to fall back on', () => {
    const { problems } = setUp(user, 'policy: {jail: true, root: [.]}').load();
    expect(problems.slice(1)).toEqual(['Nothing in vis.yml is in force until that is fixed.']);
  });

  it('keeps the last good policy when either file goes bad', () => {
    const { folder, load } = setUp(user, 'policy: {domains: []}');
    const good = load().config;
    writeFiles(folder, { 'repo/vis.yml': 'policy:\n  domians: []', '.vis/config.yml': 'a: [' });

    const { config, problems } = load();

    expect(config).toEqual(good);
    expect(problems[1]).toContain('vis.yml:2: Unknown key "domians". Did you mean "domains"?');
  });
});

describe('saving a provider', () => {
  const local = {
    id: 'local',
    api: 'openai-compatible' as const,
    base_url: 'http://localhost:11434/v1',
    models: ['qwen'],
  };
  const saved = (text: string, entry: Parameters<typeof saveProvider>[1] = local) => {
    const { folder, load } = setUp(text);
    saveProvider(join(folder, '.vis'), entry);
    return { ...load().config, text: readFileSync(join(folder, '.vis/config.yml'), 'utf8') };
  };

  it.each(['', '# mine\n', 'providers:\n', 'providers: []'])('adds the first one to %j', (text) => {
    expect(saved(text).providers).toMatchObject([{ id: 'local', models: [{ name: 'qwen' }] }]);
  });

  it('puts it first, and leaves the rest of the file as it was', () => {
    const rest = `${PROVIDER.replace('providers:\n', '')}\n# Why\ncheck: make # and how\n`;
    const { text, providers } = saved(`providers:\n${rest}`.replaceAll('\n', '\r\n'));

    expect(providers.map(({ id }) => id)).toEqual(['local', 'main']);
    expect(text).toContain(rest.replaceAll('\n', '\r\n'));
  });

  it.each(['api_key: ${MY_KEY}', 'api_key_command: pass show main'])('keeps %s', (line) => {
    const before = PROVIDER.replace('api_key: ${MY_KEY}', line);
    expect(saved(before, { id: 'main', api: 'anthropic', models: ['b'] }).text).toContain(line);
  });

  it("replaces one of the same id, keeping its headers and its models' settings", () => {
    const before = `${PROVIDER.replace('claude-sonnet-4-5', '{name: a, context_window: 9}')}    headers: {x: y}`;
    const { providers } = saved(before, {
      id: 'main',
      api: 'anthropic',
      models: ['b', 'a'],
      hasNewKey: true,
    });

    const models = [{ name: 'b' }, { name: 'a', context_window: 9 }];
    expect(providers).toEqual([
      { id: 'main', api: 'anthropic', headers: { x: 'y' }, extra_body: {}, models },
    ]);
  });

  it('does not overwrite a file that is bad', () => {
    expect(() => saved('providers: [')).toThrow('config.yml:1:');
  });
});
