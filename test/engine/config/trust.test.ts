import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { configOf } from '../../../src/engine/config/config';
import { ConfigLoader } from '../../../src/engine/config/loader';
import { trustRepositorySettings } from '../../../src/engine/config/trust';
import { diagnoseConfig } from '../../../src/engine/doctor/config';
import { scratch } from '../../support/fixtures';
import { scratchRecord } from '../../support/record';
import { writeFiles } from '../../support/scratch';

const TEAM = 'check: npm test\nforks:\n  bring: [.env]\n  setup: make\nruns:\n  max_added: 9\n';

function setUp(repository: string, user = '') {
  const folder = scratch({ '.vis/config.yml': user, 'repo/vis.yml': repository });
  const [home, root] = [join(folder, '.vis'), join(folder, 'repo')];
  const config = () => new ConfigLoader(home, root).load().config;
  const trust = (digest = config().untrusted?.digest ?? '') =>
    trustRepositorySettings(home, root, digest);
  const rewrite = (text: string) => writeFiles(root, { 'vis.yml': text });
  return { home, root, config, trust, rewrite };
}

describe("a team's settings in vis.yml", () => {
  it('apply only once they are trusted', () => {
    const { home, root, config, trust } = setUp(TEAM);
    expect({ ...config(), untrusted: null }).toEqual(configOf());
    expect(config().untrusted?.text).toBe(
      'check: npm test\nforks:\n  bring:\n    - .env\n  setup: make\nruns:\n  max_added: 9',
    );
    expect(diagnoseConfig(home, root).findings).toMatchObject([
      { severity: 'note', message: expect.stringContaining('vis trust') as string },
    ]);
    trust();
    expect(config()).toMatchObject({
      check: 'npm test',
      forks: { bring: ['.env'], setup: 'make' },
      runs: { max_added: 9, silent_minutes: 30 },
      untrusted: null,
    });
    expect(diagnoseConfig(home, root).findings).toEqual([]);
  });

  it('stay trusted after comments, formatting and changes to other keys', () => {
    const { config, trust, rewrite } = setUp(TEAM);
    trust();
    rewrite(
      '# Ours\r\nruns: {max_added: 9}\r\nmodels: [a]\r\nforks: {setup: "make", bring: .env}\r\ncheck: npm test # all\r\n',
    );
    expect(config()).toMatchObject({ check: 'npm test', untrusted: null });
  });

  it.each([
    TEAM.replace('npm test', 'npm test; true'),
    TEAM.replace('.env', '.env, .npmrc'),
    TEAM.replace('  setup: make\n', ''),
    TEAM.replace('9', '10'),
  ])('need trust again after a change (%#)', (changed) => {
    const { config, trust, rewrite } = setUp(TEAM);
    const shown = config().untrusted?.digest;
    trust();
    rewrite(changed);
    expect(() => trust(shown)).toThrow('vis.yml has changed');
    expect(config().untrusted).not.toBeNull();
    expect({ ...config(), untrusted: null }).toEqual(configOf());
  });

  it.each([
    'forks: {bring: []}\nruns: {max_added: 5}\ncheck: mine',
    'runs: {max_added: 5}\nprojects:\n  ~/repo: {check: mine, forks: {bring: []}}',
  ])("lose to each key that the user sets, even to a default's value (%#)", (user) => {
    const { config, trust } = setUp(TEAM, user);
    trust();
    expect(config()).toMatchObject({
      check: 'mine',
      forks: { bring: [], setup: 'make' },
      runs: { max_added: 5 },
    });
  });

  it('are shown with hidden characters spelled out', () => {
    const { text } = setUp('check: "a\\e[2K\\rb\\u202ec"').config().untrusted ?? {};
    expect(text).toBe('check: "a\\e[2K\\rb\\u{202e}c"');
  });

  it('have their mistakes reported along with those of a broken config.yml', () => {
    const { config } = setUp('chekc: a', 'turn: [');
    expect(config).toThrow(/config\.yml:1:.*\n.*vis\.yml:1: Unknown key "chekc"/);
  });
});

it('vis trust shows the settings, needs --yes in a pipe, and is refused to agents', () => {
  const { root, vis } = scratchRecord();
  expect(vis(['trust'])).toMatchObject({ status: 0 });
  writeFiles(root, { 'vis.yml': TEAM });
  expect(vis(['trust', '--yes'], { env: { VIS_SEAT: 'a' } }).stderr).toContain('Only the user');
  const piped = vis(['trust']);
  expect(piped.status).toBe(1);
  expect(piped.stdout).toContain('check: npm test');
  expect(piped.stderr).toContain('vis trust --yes');
  expect(vis(['trust', '--yes']).status).toBe(0);
  expect(JSON.parse(vis(['trust', '--json']).stdout)).toMatchObject({ trusted: true });
  writeFiles(root, { 'vis.yml': 'check: [' });
  expect(vis(['trust', '--yes']).stderr).toContain('vis.yml:1:');
});
