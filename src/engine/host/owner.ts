import { acpProvider } from '../agents/acp/provider';
import { ACP } from '../agents/registry';
import type { AgentProvider, AgentSpec } from '../agents/agent';
import type { FeatureHooks } from '../agents/feature-hooks';
import type { ShellVariables } from '../agents/launch/shell-environment';
import { terminalProvider } from '../agents/terminal/provider';
import { Branches } from '../branches/branches';
import { watchedIds } from '../branches/watch-file';
import type { Config } from '../config/config';
import type { Forks } from '../forks/forks';
import { needsYou } from '../overview/needs-you';
import type { Controller } from '../resources/controller';
import { SYSTEM } from '../resources/writer';
import { Runs } from '../runs/runs';
import { activeRuns, addFollowUp, runProgress, runView, summaryOf } from '../runs/view';
import type { IsLocalEvent } from '../seats/queue/routing';
import { DEFAULT_TIMING, type EngineTiming } from '../seats/timing';
import { liveSeats } from '../seats/seat-file';
import { Seats } from '../seats/seats';
import { messageOf } from '../system/errors';
import type { Installation } from '../system/installation';
import { KeepAwake } from '../system/keep-awake';
import { Scheduler } from '../system/scheduler';
import type { Workspace } from './workspace';
import type { Holder, Lease } from '../service/lease';
import { Notifier } from './notifier';
import type { Secrets, Service } from '../service/service';
import { configuredForks, peek } from './owner-forks';
import { Standby } from './standby';

/** Long enough for a second window to take the lease first. */
const STANDBY_GRACE_MS = 1500;
const AWAKE_CHECK_MS = 2000;
/** Enough for a subscription's five-hour limit. */
const LONGEST_AWAKE_WAIT_MS = 6 * 3_600_000;
const UNATTENDED_MS = 30 * 60_000;

/** What differs between the processes that can own the engine. */
export interface OwnerHost {
  readonly host: Holder['host'];
  readonly root: string;
  /** `~/.vis`. */
  readonly home: string;
  readonly installation: Installation;
  /** By kind, for the agents that run in no terminal. */
  readonly providers?: Readonly<Record<string, AgentProvider>>;
  /** The user's environment in `cwd`. By default this process's own. */
  variables?(cwd: string): Promise<ShellVariables>;
  unattendedMs?(): number;
  /** The providers' keys that only this process can read. */
  keys?(ids: string[]): Promise<Secrets['keys']>;
}

export interface OwnerParts {
  readonly workspace: Workspace;
  readonly featureHooks: FeatureHooks;
  /** In place of the defaults and the user's settings. */
  readonly timing?: Partial<EngineTiming>;
  readonly isLocalEvent: IsLocalEvent;
  readonly config: () => Promise<Config>;
  readonly agents: () => Promise<AgentSpec[]>;
  /** Another process wants the lease. */
  handOver(): void;
}

/** What only the holder of the lease has: the seats' drivers, the runs, and a successor. */
export class Owner {
  readonly seats: Seats;
  readonly runs: Runs;
  readonly branches: Branches;
  readonly service: Service;
  readonly notifier: Notifier;
  private readonly standby: Standby;
  private readonly awake: KeepAwake;
  private readonly awakeCheck: Scheduler;
  private prices: Config['prices'] = {};
  private keys: Secrets['keys'] = {};
  private readonly timing: EngineTiming;
  private settled: Promise<void> | undefined;
  private disposed = false;

  constructor(
    readonly lease: Lease,
    private readonly host: OwnerHost,
    private readonly parts: OwnerParts,
  ) {
    const { root, home, installation } = host;
    const { workspace, featureHooks, isLocalEvent, config, agents } = parts;
    const { state, log } = workspace;
    const controller = (env?: string): Controller => workspace.controller(SYSTEM, env);
    const forks = (variables?: () => ShellVariables | undefined, sandboxed?: boolean): Forks =>
      configuredForks(host, config, variables, sandboxed);
    const variables = (cwd: string): Promise<ShellVariables> =>
      host.variables?.(cwd) ?? Promise.resolve(process.env as ShellVariables);
    this.timing = { ...DEFAULT_TIMING, ...parts.timing };
    this.standby = new Standby(installation, state);
    this.awake = new KeepAwake(log);
    this.awakeCheck = new Scheduler(() => this.awake.set(this.mustStayAwake()), log);
    this.seats = new Seats({
      state,
      featureHooks,
      isLocalEvent,
      log,
      controller,
      timing: this.timing,
      provider: (kind) =>
        host.providers?.[kind] ??
        (kind === ACP
          ? acpProvider(home, installation)
          : terminalProvider(kind, home, installation, () => this.prices)),
      variables,
      unattendedMs: () => host.unattendedMs?.() ?? UNATTENDED_MS,
    });
    this.runs = new Runs({ state, seats: this.seats, log, controller, forks, config, agents });
    this.notifier = new Notifier({
      root,
      state,
      log,
      gatherMs: this.timing.noticeGather,
      gapMs: this.timing.noticeGap,
      command: async () => (await config()).notify,
      needs: () => needsYou(workspace.environment()),
    });
    this.branches = new Branches({
      state,
      log,
      controller,
      config,
      runs: this.runs,
      forks: forks(),
      prepare: () => this.readSettings(),
      tell: (text) => this.notifier.tell(text),
    });
    this.runs.ends.on((run) => {
      // The watch tells of what it cannot deal with.
      if (run.purpose === 'review') return;
      const view = runView(run, workspace.environment(run.env));
      const { pullRequest: pr } = run;
      const opened = pr === null ? '' : 'url' in pr ? ` ${pr.url}` : ` No pull request: ${pr.why}`;
      this.notifier.tell(`The run of ${run.label} is ${view.status}: ${summaryOf(view)}${opened}`);
    });
    // Whether a run's seat may be given another turn follows from the run.
    this.runs.changes.on(() => this.seats.poke());
    for (const { changes } of [this.seats, this.runs, this.branches])
      changes.on(() => this.changed());

    this.service = {
      startSeat: async (request) => {
        await this.readSettings();
        return this.seats.start(request);
      },
      stopSeat: (id) => this.seats.stop(id),
      dismissSeat: (id) => this.seats.dismiss(id),
      startRun: async (request, variables) => {
        await this.readSettings();
        await this.branches.cleanUp();
        return this.runs.start(request, variables);
      },
      stopRun: (id) => this.runs.stop(id),
      judge: (env, todo, decision) => this.runs.judge(env, todo, decision),
      answerRun: (id, answer, value) => this.runs.answer(id, answer, value),
      peek: (id) => peek(forks(), id),
      allowForRun: (seat, command) => this.runs.allow(seat, command),
      undo: (env, todo, variables) => this.runs.undo(env, todo, variables),
      syncBranch: (run, local, variables) => this.branches.sync(run, local, variables),
      publishBranch: (run, withUnpushed, variables) =>
        this.branches.publish(run, withUnpushed, variables),
      watchBranch: (run, isOn, variables) => this.branches.watch(run, isOn, variables),
      followUp: async (env, todo, text, given) => {
        const request = await addFollowUp(controller(env), todo, text);
        return (await this.service.startRun(request, given ?? (await variables(root)))).id;
      },
      discardBranch: (run) => this.branches.discard(run),
      handOver: () => {
        if (host.host === 'editor') return null;
        parts.handOver();
        return this.secrets;
      },
      entrust: ({ variables, keys }) => {
        for (const { id } of activeRuns(state)) {
          if (variables[id] && !this.runs.variables.has(id))
            this.runs.variables.set(id, variables[id]);
        }
        for (const id of watchedIds(state)) {
          if (variables[id] && !this.branches.variables.has(id))
            this.branches.variables.set(id, variables[id]);
        }
        this.keys = { ...keys, ...this.keys };
        this.changed();
      },
    };
  }

  get secrets(): Secrets {
    return {
      variables: Object.fromEntries([...this.runs.variables, ...this.branches.variables]),
      keys: this.keys,
    };
  }

  /** Whether anything has to go on with no window open. */
  get isNeeded(): boolean {
    return (
      this.seats.standalone ||
      this.branches.isWatching ||
      this.runs.underWay.some((run) => run.standalone || run.stopping)
    );
  }

  /** Takes over what the last owner left. A detached engine leaves the editor's own seats and runs be. */
  async adopt(): Promise<void> {
    const all = this.host.host === 'editor';
    const underWay = this.seats.any || activeRuns(this.parts.workspace.state).length > 0;
    if (underWay)
      await (this.settled ??= this.readSettings().catch((error: unknown) =>
        this.parts.workspace.log.error(messageOf(error)),
      ));
    // Runs come first, so that no seat is nudged for what it said while nobody listened.
    await this.runs.adopt((run) => all || run.standalone || run.stopping);
    await this.seats.adopt((seat) => all || seat.standalone);
    this.branches.adopt();
    this.keepStandby();
  }

  /** Lets go of everything, and has the standby take over if anything needs it. */
  async dispose(): Promise<void> {
    this.keepStandby();
    this.disposed = true;
    this.lease.close();
    await this.awakeCheck.stop();
    this.awake.set(false);
    await this.branches.dispose();
    await this.runs.dispose();
    await this.seats.dispose();
    this.lease.release();
    this.standby.release();
    await this.notifier.dispose();
  }

  /** A run that only waits for the user, or for a weekly limit to end, lets the machine sleep. */
  private mustStayAwake(): boolean {
    const { workspace } = this.parts;
    const isMoving = this.runs.underWay.some(
      (run) => runProgress(run, workspace.environment(run.env)).status === 'running',
    );
    const seats = liveSeats(workspace.state).filter(({ todo }) => todo !== null);
    const soon = Date.now() + LONGEST_AWAKE_WAIT_MS;
    return (
      isMoving && (seats.length === 0 || seats.some(({ limitEnds }) => (limitEnds ?? 0) <= soon))
    );
  }

  private changed(): void {
    this.notifier.poke();
    this.awakeCheck.soon(AWAKE_CHECK_MS);
    this.keepStandby();
  }

  private keepStandby(): void {
    if (this.disposed) return;
    const { root, home } = this.host;
    const variables = process.env as ShellVariables;
    this.standby.keep(
      this.isNeeded
        ? { root, home, variables, secrets: this.secrets, graceMs: STANDBY_GRACE_MS }
        : null,
    );
  }

  private async readSettings(): Promise<void> {
    const { runs, providers, prices } = await this.parts.config();
    this.prices = prices;
    Object.assign(this.timing, { silence: runs.silent_minutes * 60_000 }, this.parts.timing);
    this.keys = { ...this.keys, ...(await this.host.keys?.(providers.map(({ id }) => id))) };
  }
}
