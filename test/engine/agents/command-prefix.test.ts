import { describe, expect, it } from 'vitest';
import { isCoveredBy, prefixOf } from '../../../src/engine/agents/permissions/command-prefix';

describe('the prefix that is offered', () => {
  it.each([
    ['pnpm vitest run src/a.test.ts', 'pnpm vitest'],
    ['npm test', 'npm test'],
    ['npm run test:unit -- --grep "a b"', 'npm run test:unit'],
    ['npx vitest run', 'npx vitest'],
    ['pnpm exec tsc -p .', 'pnpm exec tsc'],
    ['uv run python -m pytest -x', 'uv run python -m pytest'],
    ['cargo test --workspace', 'cargo test'],
    ['git status --short', 'git status'],
    ['gh pr view 3', 'gh pr view'],
    ['pytest tests/*.py -k "a or b"', 'pytest'],
    ['./gradlew test', './gradlew test'],
    ['node scripts/build.mjs --watch', 'node scripts/build.mjs'],
    ['bash scripts/test.sh unit', 'bash scripts/test.sh'],
    ["grep -E 'a|b;$c' file", 'grep'],
    ["bash -lc 'pnpm vitest run'", 'pnpm vitest'],
    ['/bin/zsh -c "cargo build"', 'cargo build'],
  ])('for %s is %s, and covers it', (command, prefix) => {
    expect(prefixOf(command)).toBe(prefix);
    expect(isCoveredBy(prefix, command)).toBe(true);
  });

  it.each([
    '',
    'npm test && npm publish',
    'npm test | tail',
    'npm test > out.txt',
    'echo $(date)',
    'CI=1 npm test',
    'sudo npm test',
    '/bin/rm -rf dist',
    'env npm test',
    'xargs ls',
    'find . -delete',
    'curl localhost',
    'bash',
    "bash -lc 'npm test; ls'",
    "bash -c 'npm test' more",
    "./bash -c 'npm test'",
    "node -e 'console.log(1)'",
    "python3 -c 'print(1)'",
    'python3 -',
    "pnpm node -e '1'",
    "uv run python -c 'print(1)'",
    'npx -y cowsay',
    'npm exec rm a',
    'npm run',
    'git',
    'git -c core.pager=less log',
    'git push origin main',
    'docker run alpine',
    '*.sh',
  ])('is none for %j', (command) => expect(prefixOf(command)).toBeNull());
});

describe('an allowed prefix', () => {
  it.each([
    'pnpm vitest',
    '  pnpm   vitest run ',
    'pnpm "vitest" run',
    "pnpm vitest -t 'a; b && $c `d`'",
    "/bin/bash -lc 'pnpm vitest run a.ts'",
  ])('covers %j', (command) => expect(isCoveredBy('pnpm vitest', command)).toBe(true));

  it.each([
    'pnpm',
    'pnpm vitest-evil',
    'pnpm publish',
    'pnpm vitest; ls',
    'pnpm vitest && ls',
    'pnpm vitest || ls',
    'pnpm vitest & ls',
    'pnpm vitest | sh',
    'pnpm vitest\nls',
    'pnpm vitest # a\nls',
    'pnpm vitest > a',
    'pnpm vitest 2>&1',
    'pnpm vitest < a',
    'pnpm vitest <<EOF\na\nEOF',
    'pnpm vitest <(ls)',
    'pnpm vitest $(ls)',
    'pnpm vitest "$(ls)"',
    'pnpm vitest `ls`',
    'pnpm vitest "`ls`"',
    'pnpm vitest $HOME',
    "pnpm vitest \\'; ls; \\'",
    "pnpm vitest 'open",
    'A=1 pnpm vitest',
    "bash -lc 'pnpm vitest; ls'",
    "bash -lc 'pnpm vitest\nls'",
    "bash -lc 'pnpm vitest' && ls",
  ])('does not cover %j', (command) => expect(isCoveredBy('pnpm vitest', command)).toBe(false));

  it('covers nothing if it is empty, and no command that has no prefix of its own', () => {
    expect(isCoveredBy('', 'ls')).toBe(false);
    expect(isCoveredBy('node', "node -e '1'")).toBe(false);
  });
});
