import { stateFolder } from '../../system/home';
import { resultOf } from '../../system/process-result';
import { unbound } from '../../system/programs';
import type { Config } from '../../config/config';
import { type Variables, withoutSecrets } from '../../config/variables';
import type { CommandResult } from '../extensions/api';
import { Approvals } from '../policy/approvals';
import { FilePolicy } from '../policy/file-policy';
import { runJailed } from '../policy/jail';
import type { ToolboxHost, ToolboxOptions } from '../toolbox';
import { startCommand } from './command';
import { TurnEdits } from './edits';
import { FileWriter } from './file-writer';

/** What Vis's own functions work with, under one frozen policy. */
export class Workbench {
  readonly host: ToolboxHost;
  /** The user's private folder for this workspace. */
  readonly state: string;
  readonly policy: FilePolicy;
  readonly domains: readonly string[];
  readonly jailed: boolean;
  readonly approvals: Approvals;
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
    this.jailed = config.policy.jail;
    this.approvals = new Approvals(this.state, host);
    this.edits = new TurnEdits((real) => this.policy.show(real));
    this.writer = new FileWriter(this.policy, this.approvals, this.edits, host, options.onSaved);
  }

  /** The environment of whatever the session starts. It holds no key, under any name. */
  variables(): Variables {
    const { env, record } = this.options;
    const inherited = Object.entries(withoutSecrets(unbound(env), this.config)).filter(
      ([, value = '']) => this.host.redact(value) === value,
    );
    return {
      ...Object.fromEntries(inherited),
      GIT_TERMINAL_PROMPT: '0',
      VIS_ROOT: record.root,
      VIS_ENV: record.env,
      VIS_SEAT: record.seat,
    };
  }

  /** Runs a command with nobody asked, in the jail if the policy says so. */
  exec(command: string, signal: AbortSignal, seconds = Infinity): Promise<CommandResult> {
    const limit = Math.min(seconds, this.config.sandbox.shell_timeout_seconds);
    if (!this.jailed)
      return resultOf(startCommand(command, this.policy.cwd, this.variables()), limit, signal);
    const { policy, domains, state, options } = this;
    const { installation, root } = options;
    const jail = { installation, root, state, policy, domains, env: this.variables() };
    return runJailed(jail, command, (process) => resultOf(process, limit, signal));
  }
}
