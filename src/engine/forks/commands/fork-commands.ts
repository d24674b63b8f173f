import { existsSync } from 'node:fs';
import { delimiter, isAbsolute, join, relative } from 'node:path';
import { isInside } from '../../system/paths';
import { pathName } from '../../system/programs';
import { ENVIRONMENT_BIN, ENVIRONMENTS, type Install, installsFor } from '../dependencies/install';
import type { CheckOptions, CheckResult, Confine, ForksOptions } from '../fork';
import { workspaceOf } from '../git/checkout';
import { gitVariables } from '../isolation/own-repository';
import { portFor, portVariables } from '../worktrees/ports';
import type { Worktree } from '../worktrees/registry';
import { runCommand, type ShellCommand } from './command';

/** Runs commands in one worktree, under the user's settings as they are at the time. */
export class ForkCommands {
  constructor(
    private readonly worktree: Worktree,
    private readonly settings: ForksOptions['settings'],
  ) {}

  async run(
    command: ShellCommand,
    options: CheckOptions = {},
    folder = workspaceOf(this.worktree.checkout),
  ): Promise<CheckResult> {
    const { secrets, env = process.env, confine: start } = await this.settings();
    const agentless = this.worktree.keptFor === null;
    const confine: Confine | undefined =
      start && ((line, place) => start(line, { ...place, agentless }));
    const settings = { secrets, env: environmentOf(this.worktree, env), confine };
    return runCommand(command, folder, settings, options);
  }

  /** Installs what the fork's manifests need and the user's do not. `null` if that is nothing. */
  async install(options: CheckOptions): Promise<CheckResult | null> {
    const { checkout, manifests = [] } = this.worktree;
    const { install } = await this.settings();
    if (manifests.length === 0 || install === false) return null;
    const installs: Install[] = install
      ? [{ folder: checkout.prefix, command: install }]
      : installsFor(checkout.top, manifests);
    let result = null;
    for (const { folder, command } of installs) {
      result = asStep(
        'install',
        command,
        await this.run(command, options, join(checkout.top, folder)),
      );
      if (!result.passed) break;
    }
    return result;
  }

  /** Runs the user's set-up command, if there is one. */
  async setUp(options: CheckOptions): Promise<CheckResult | null> {
    const { setup } = await this.settings();
    return setup ? asStep('setup', setup, await this.run(setup, options)) : null;
  }

  /** The environment for a command that the user runs here, with its ports. */
  async variables(): Promise<NodeJS.ProcessEnv> {
    const { env = process.env } = await this.settings();
    return { ...environmentOf(this.worktree, env), ...gitVariables(this.worktree.checkout) };
  }
}

/** The result of a command that prepares a fork. */
function asStep(
  step: 'install' | 'setup',
  command: ShellCommand,
  result: CheckResult,
): CheckResult {
  const output = `$ ${[command].flat().join(' ')}\n${result.output}`;
  return { ...result, output, failedIn: result.passed ? null : step };
}

/** The user's own Python environment would run the user's code, and take the fork's packages. */
function environmentOf(worktree: Worktree, given: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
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
    ...portVariables(worktree.port ?? portFor(worktree.id)),
  };
}
