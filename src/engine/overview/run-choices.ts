import { existsSync } from 'node:fs';
import { join } from 'node:path';
import type { AgentSpec } from '../agents/agent';
import { agentNamed, inMode } from '../agents/registry';
import { DEFAULT_AT_ONCE, type RunTerms } from '../runs/run';
import { readText } from '../system/files';

/** What the form for a run asks. Agents go by name, so that their settings are read anew each time. */
export interface RunChoices extends Pick<
  RunTerms,
  'atOnce' | 'review' | 'land' | 'budget' | 'standalone'
> {
  readonly agents: readonly string[];
  readonly reviewer: string | null;
  /** By agent. One that is not named keeps the mode of its own settings. */
  readonly modes: Readonly<Record<string, string>>;
  readonly check: string;
}

/** All that the form shows. */
export interface RunForm {
  /** As `Plan 2: Its title`. */
  readonly subject: string;
  readonly todos: number;
  readonly agents: readonly {
    readonly name: string;
    readonly installed: boolean;
    readonly modes: readonly string[];
    readonly mode: string | null;
    readonly note?: string;
  }[];
  readonly choices: RunChoices;
  readonly suggested: Suggestion | null;
  readonly maxAtOnce: number;
  readonly inGit: boolean;
  readonly hasCommit: boolean;
  readonly hasRemote: boolean;
  /** Starting it approves the plan first. */
  readonly approves: boolean;
}

export interface Suggestion {
  readonly check: string;
  /** The file that suggests it. */
  readonly from: string;
}

/** What the first release remembered of a run. */
export interface FirstChoices extends Pick<RunTerms, 'atOnce' | 'check' | 'review'> {
  readonly agents: readonly string[];
}

const LOCK_FILES = { 'pnpm-lock.yaml': 'pnpm', 'yarn.lock': 'yarn', 'bun.lock': 'bun run' };

/** The first that fits wins: a file, what it must hold, and the command. */
const CHECKS: readonly (readonly [string, RegExp, string])[] = [
  ['Cargo.toml', /^/, 'cargo test'],
  ['go.mod', /^/, 'go test ./...'],
  ['uv.lock', /name = "pytest"/, 'uv run pytest'],
  ['pyproject.toml', /pytest/, 'pytest'],
  ['pytest.ini', /^/, 'pytest'],
  ['gradlew', /^/, './gradlew test'],
  ['pom.xml', /^/, 'mvn test'],
  ['mix.exs', /^/, 'mix test'],
  ['.rspec', /^/, 'bundle exec rspec'],
  ['Makefile', /^test\s*:/m, 'make test'],
  ['Makefile', /^check\s*:/m, 'make check'],
];

/** One of a fixed list of commands: no text of the project's gets into it. */
export function suggestCheck(root: string): Suggestion | null {
  const holds = (file: string, pattern: RegExp): boolean => {
    const text = readText(join(root, file));
    return text !== undefined && pattern.test(text);
  };
  // What `npm init` writes is a script that only fails.
  if (holds('package.json', /"test"\s*:\s*"(?!echo \\"Error)/)) {
    const [, tool = 'npm'] =
      Object.entries(LOCK_FILES).find(([file]) => existsSync(join(root, file))) ?? [];
    return { check: `${tool} test`, from: 'package.json' };
  }
  const found = CHECKS.find(([file, pattern]) => holds(file, pattern));
  return found ? { check: found[2], from: found[0] } : null;
}

/** What was chosen `last`, as far as it can still be had, and a default for the rest. */
export function choicesFor(
  last: Partial<RunChoices> | FirstChoices,
  {
    agents,
    suggested,
    inGit,
    hasCommit,
    hasRemote,
  }: Pick<RunForm, 'agents' | 'suggested' | 'inGit' | 'hasCommit' | 'hasRemote'>,
): RunChoices {
  const installed = agents.filter((agent) => agent.installed).map(({ name }) => name);
  const kept = (last.agents ?? []).filter((name) => installed.includes(name));
  const all = {
    atOnce: DEFAULT_AT_ONCE,
    review: true,
    reviewer: null,
    land: null,
    budget: null,
    ...last,
  };
  const land = all.land === 'pr' && !hasRemote ? null : all.land;
  return {
    agents: kept.length > 0 ? kept : installed.slice(0, 1),
    modes: ('modes' in last && last.modes) || {},
    atOnce: inGit ? all.atOnce : 1,
    check: last.check === undefined ? (suggested?.check ?? '') : (last.check ?? ''),
    review: inGit && all.review,
    reviewer:
      inGit && all.reviewer !== null && installed.includes(all.reviewer) ? all.reviewer : null,
    land: hasCommit ? (land ?? 'branch') : 'files',
    budget: all.budget,
    standalone: !('standalone' in last) || last.standalone !== false,
  };
}

export function termsOf(
  { modes, ...choices }: RunChoices,
  known: readonly AgentSpec[],
  subject: Pick<RunTerms, 'env' | 'plan' | 'todos'>,
): RunTerms {
  const agentOf = (name: string): AgentSpec => {
    const mode = Object.hasOwn(modes, name) && modes[name];
    return mode ? inMode(agentNamed(known, name), mode) : agentNamed(known, name);
  };
  return {
    ...choices,
    ...subject,
    agents: choices.agents.map(agentOf),
    reviewer: choices.reviewer === null ? null : agentOf(choices.reviewer),
    check: choices.check.trim() || null,
  };
}
