import { existsSync } from 'node:fs';
import type { Config } from '../../config/config';
import { type ConfigVariables, withoutSecrets } from '../../config/variables';
import { writableRecordFolders } from '../../record/writable-folders';
import { startSandboxed } from '../../sandbox/jail';
import { sandboxPolicy } from '../../sandbox/policy';
import { stateFolder } from '../../system/state-folder';
import { resultOf } from '../../system/process-result';
import { childEnvironment } from '../../system/programs';
import { spawnManaged, type ManagedProcess } from '../../system/managed-process';
import type { CommandResult } from '../extensions/api';
import { ToolApprovals } from '../policy/approvals';
import { FilePolicy } from '../policy/file-policy';
import { startInJail } from '../policy/jail';
import { TurnEdits } from './edits/edits';
import { FileWriter } from './edits/file-writer';
import type { ToolboxHost, ToolboxOptions } from './types';

/** What the built-in tools share. Its policy never changes. */
export class ToolServices {
  readonly host: ToolboxHost;
  /** The user's private folder for this workspace. */
  readonly state: string;
  readonly policy: FilePolicy;
  readonly domains: readonly string[];
  /** What confines commands. The jail is the stricter, so it wins where the policy asks for it. */
  readonly confinement: 'jail' | 'sandbox' | 'none';
  readonly approvals: ToolApprovals;
  readonly edits: TurnEdits;
  readonly writer: FileWriter;

  /** Only the policy in `config` is frozen: the rest is replaced at each turn. */
  constructor(
    readonly options: ToolboxOptions,
    public config: Config,
  ) {
    const { root, home, host } = options;
    this.host = host;
    this.state = stateFolder(home, root);
    this.policy = new FilePolicy(options, config.policy.roots);
    this.domains = config.policy.domains;
    this.confinement = config.policy.jail ? 'jail' : options.sandboxed ? 'sandbox' : 'none';
    this.approvals = new ToolApprovals(this.state, host);
    this.edits = new TurnEdits((real) => this.policy.show(real));
    this.writer = new FileWriter(this.policy, this.approvals, this.edits, host, options.onSaved);
  }

  /** The environment of whatever the session starts. It holds no key, under any name. */
  variables(): ConfigVariables {
    const { env, record, forkVariables } = this.options;
    const inherited = Object.entries(withoutSecrets(childEnvironment(env), this.config)).filter(
      ([, value = '']) => this.host.redact(value) === value,
    );
    return {
      ...Object.fromEntries(inherited),
      ...forkVariables,
      GIT_TERMINAL_PROMPT: '0',
      VIS_ROOT: record.root,
      VIS_ENV: record.env,
      VIS_SEAT: record.seat,
    };
  }

  /** Runs a command without asking the user. */
  async exec(
    command: string,
    signal: AbortSignal,
    seconds = Infinity,
    confinement = this.confinement,
  ): Promise<CommandResult> {
    const limit = Math.min(seconds, this.config.sandbox.shell_timeout_seconds);
    return resultOf(await this.start(command, confinement), limit, signal);
  }

  private async start(
    command: string,
    confinement: ToolServices['confinement'],
  ): Promise<ManagedProcess> {
    const { policy, domains, state } = this;
    const { installation, root, home, record } = this.options;
    const { cwd, roots } = policy;
    const env = this.variables();
    if (confinement === 'none') return startCommand(command, cwd, env);
    if (confinement === 'jail')
      return startInJail({ installation, root, state, policy, domains, env }, command);
    const withAccess = (wanted: string): string[] =>
      roots.filter(({ access }) => access === wanted).map(({ path }) => path);
    const writable = [...writableRecordFolders(record.root), ...withAccess('read-write')];
    const shared = await sandboxPolicy({ root, cwd, home, variables: env, writable });
    const readOnly = [...shared.readOnly, ...withAccess('read-only').filter(existsSync)];
    return startSandboxed(installation, { ...shared, readOnly }, { command, cwd, env });
  }
}

/** Models write bash, so it is used where there is one. */
function startCommand(command: string, cwd: string, env: ConfigVariables): ManagedProcess {
  const shell = existsSync('/bin/bash') ? '/bin/bash' : true;
  const merged = process.platform === 'win32' ? command : `exec 2>&1; ${command}`;
  return spawnManaged(merged, [], {
    cwd,
    env,
    shell,
    daemons: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
}
