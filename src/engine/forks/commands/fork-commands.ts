import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import { isInside } from '../../system/paths';
import { pathName } from '../../system/programs';
import { workspaceOf } from '../git/checkout';
import { type ShellCommand, runCommand } from './command';
import { ENVIRONMENT_BIN, ENVIRONMENTS, type Install, installsFor } from '../dependencies/install';
import type { CheckOptions, CheckResult, Confine, ForkSettings } from '../fork';
import { portVariables } from '../worktrees/ports';
import type { Worktree } from '../worktrees/registry';

/** Runs a command in a fork, by default in its workspace. */
export function runInFork(
  command: ShellCommand,
  worktree: Worktree,
  settings: ForkSettings,
  options: CheckOptions,
  folder = workspaceOf(worktree.checkout),
): Promise<CheckResult> {
  const env = environmentOf(worktree, settings.env ?? process.env);
  const agentless = worktree.keptFor === null;
  const { confine: start } = settings;
  const confine: Confine | undefined =
    start && ((line, place) => start(line, { ...place, agentless }));
  return runCommand(command, folder, { ...settings, env, confine }, options);
}

/** Installs what the fork's manifests need and the user's do not. `null` if that is nothing. */
export async function installIn(
  worktree: Worktree,
  settings: ForkSettings,
  options: CheckOptions,
): Promise<CheckResult | null> {
  const { checkout, manifests = [] } = worktree;
  if (manifests.length === 0 || settings.install === false) return null;
  const installs: Install[] = settings.install
    ? [{ folder: checkout.prefix, command: settings.install }]
    : installsFor(checkout.top, manifests);
  let result = null;
  for (const { folder, command } of installs) {
    const ran = await runInFork(command, worktree, settings, options, join(checkout.top, folder));
    result = asStep('install', command, ran);
    if (!result.passed) break;
  }
  return result;
}

/** The result of a command that prepares a fork. */
export function asStep(
  step: 'install' | 'setup',
  command: ShellCommand,
  result: CheckResult,
): CheckResult {
  const output = `$ ${[command].flat().join(' ')}\n${result.output}`;
  return { ...result, output, failedIn: result.passed ? null : step };
}

/** The user's own Python environment would run the user's code, and take the fork's packages. */
export function environmentOf(worktree: Worktree, given: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const { checkout, parent } = worktree;
  const inFork = (path: string): string => {
    if (!isAbsolute(path) || !isInside(parent.top, path)) return path;
    const copy = join(checkout.top, relative(parent.top, path));
    return existsSync(copy) ? copy : path;
  };
  const environment =
    ENVIRONMENTS.map((name) => join(workspaceOf(checkout), name)).find((folder) =>
      existsSync(join(folder, 'pyvenv.cfg')),
    ) ??
    (given.VIRTUAL_ENV && inFork(given.VIRTUAL_ENV));
  const path = [
    ...(environment ? [join(environment, ENVIRONMENT_BIN)] : []),
    ...(given[pathName(given)]?.split(delimiter).map(inFork) ?? []),
  ];
  return {
    // Under `CI=1`, pnpm would take the copied packages for stale and install before every script.
    pnpm_config_verify_deps_before_run: 'false',
    ...given,
    ...(path.length > 0 && { [pathName(given)]: path.join(delimiter) }),
    ...(environment && { VIRTUAL_ENV: environment }),
    ...portVariables(worktree),
  };
}
