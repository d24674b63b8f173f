import { existsSync } from 'node:fs';
import { type AgentSettings, agentsOf } from '../agents/registry';
import { type AgentSpec } from '../agents/agent';
import type { SeatNotice } from '../agents/feature-hooks';
import type { Config } from '../config/config';
import { loadConfig } from '../config/load';
import { FEATURES } from '../features';
import { CombinedFeatureHooks } from '../features/feature-hooks';
import { Forks } from '../forks/forks';
import { cycleProblems } from '../workflow/deadlocks';
import { LiveRecord, type RecordChange } from './live-record';
import { type Need, needsYou } from '../overview/needs-you';
import { states, type ResourceState } from '../overview/states';
import { askingOwner } from './ask';
import { LeaseCandidate } from './candidate';
import type { Lease } from '../service/lease';
import { Owner, type OwnerHost } from './owner';
import type { CallService, Secrets } from '../service/service';
import type { Problem, RecordEvent, Summary } from '../record/resource';
import { Repository } from './repository';
import { isAuto, setAuto } from '../resources/settings/auto';
import type { Controller } from '../resources/controller';
import type { Environment } from '../resources/environment';
import { searching } from '../resources/search';
import { activeRuns, type RunView, runView } from '../runs/view';
import { deliveryStates, type DeliveryState } from '../seats/queue/delivery-state';
import { DEFAULT_TIMING, type EngineTiming } from '../seats/timing';
import { readSeats, type Seat } from '../seats/seat-file';
import { StateWatcher } from './state-watcher';
import { withinTime } from '../system/clock';
import { messageOf, Refusal } from '../system/errors';
import { Scheduler } from '../system/scheduler';
import { Signal, type Subscription } from '../system/signal';
import { inSlices } from '../system/slices';
import { Workspace, type WorkspaceOptions } from './workspace';

const QUEUE_AFTER_MS = 1000;
const GATHER_MS = 20;
/** Nothing tells a second window that the first has died, so it looks this often. */
const LEASE_POLL_MS = 1000;
const CLAIM_WAIT_MS = 3000;

export interface EngineOptions extends WorkspaceOptions, OwnerHost {
  readonly timing?: Partial<EngineTiming>;
  /** From the engine that it follows. */
  readonly secrets?: Secrets;
  /** The host's own settings for agents, which win over `~/.vis/config.yml`. */
  agentSettings?(): Readonly<Record<string, AgentSettings>>;
}

/** Opens one workspace folder. The engine is of use at once, and whole when its `ready` settles. */
export function openEngine(options: EngineOptions): Engine {
  return new Engine(options);
}

/**
 * One workspace folder, alive. Every engine keeps its record current and shows its seats and runs.
 * The one that holds the lease drives them, and the others `ask` it.
 */
export class Engine {
  readonly workspace: Workspace;
  /** Settles once the record has been read, and what an earlier owner left has been taken over. */
  readonly ready: Promise<void>;
  readonly ask: CallService;
  /** For reading diffs, and what git has. Forking and landing are the owner's. */
  readonly forks: Forks;
  /** The environment that the user is looking at. */
  environment: Environment;
  private readonly changes = new Signal<RecordChange>();
  private readonly stateChanges = new Signal();
  private readonly commits = new Signal();
  private readonly notices = new Signal<{ seat: Seat; notice: SeatNotice }>();
  /** Fires when files of the current environment have changed, or another has become current. */
  readonly onChange = this.changes.on;
  /** Fires when auto, a delivery, a seat, a run or what needs the user may have changed. */
  readonly onState = this.stateChanges.on;
  /** Fires when git's `HEAD` has moved, as by a commit, a merge or a checkout. */
  readonly onCommit = this.commits.on;
  readonly onNotice = this.notices.on;
  /** Fires when a window wants the lease of a detached engine, which is then to be disposed. */
  readonly wanted = new Signal();
  private readonly live: LiveRecord;
  private readonly repository: Repository;
  private readonly featureHooks: CombinedFeatureHooks;
  private readonly scheduler: Scheduler;
  private readonly stateWatcher = new StateWatcher(() => this.scheduler.soon(GATHER_MS));
  private readonly candidate: LeaseCandidate;
  private lastClaimError = '';

  constructor(readonly options: EngineOptions) {
    const { root, log, readOnly } = options;
    this.workspace = new Workspace(options);
    this.candidate = new LeaseCandidate(
      this.workspace,
      options,
      {
        createOwner: (lease, host) => this.createOwner(lease, host),
        prepare: () => this.followActivity(),
      },
      options.secrets,
    );
    this.environment = this.workspace.environment();
    this.live = new LiveRecord(this.workspace, log);
    this.repository = new Repository(root);
    this.forks = new Forks({ root, home: options.home, settings: () => ({ bring: [] }) });
    this.featureHooks = new CombinedFeatureHooks(FEATURES, this.workspace.bus);
    this.scheduler = new Scheduler(() => this.poll(), log);
    this.ask = askingOwner(this.workspace.state, async () => {
      if (readOnly !== undefined) throw new Refusal(readOnly);
      await this.ready;
      await this.candidate.claim();
      return this.owner?.service;
    });
    this.live.events.on(() => {
      this.wakeOwner();
      this.scheduler.soon(QUEUE_AFTER_MS);
    });
    this.live.changes.on((change) => {
      this.wakeOwner();
      if (change.env === this.environment.name) this.changes.emit(change);
    });
    this.ready = this.start();
  }

  /** Set while this engine holds the lease. */
  get owner(): Owner | undefined {
    return this.candidate.owner;
  }

  get root(): string {
    return this.options.root;
  }

  /** Acts as the user, in the current environment. */
  get controller(): Controller {
    return this.workspace.controller({ actor: 'user', seat: null }, this.environment.name);
  }

  get auto(): boolean {
    return isAuto(this.environment);
  }

  async setAuto(on: boolean): Promise<void> {
    await setAuto(this.environment, on);
    this.scheduler.soon();
  }

  async switchEnvironment(name: string): Promise<void> {
    this.workspace.switchEnvironment(name);
    await this.followEnvironment();
  }

  /** For events of every environment, whichever process made them. */
  onEvents(listener: (events: readonly RecordEvent[]) => void): Subscription {
    return this.live.events.on(listener);
  }

  /** The running seats, and a few that have stopped. */
  seats(): Seat[] {
    return readSeats(this.workspace.state);
  }

  /** The runs that are under way. */
  runs(): RunView[] {
    return activeRuns(this.workspace.state).map((run) =>
      runView(run, this.workspace.environment(run.env)),
    );
  }

  needsYou(): Need[] {
    return needsYou(this.environment);
  }

  /** The user's own settings for this workspace. */
  config(): Promise<Config> {
    return loadConfig(this.options.home, this.root);
  }

  /** Every agent that the user can start. */
  async agents(): Promise<AgentSpec[]> {
    return agentsOf((await this.config()).agents, this.options.agentSettings?.());
  }

  /** Says how far each of the user's messages and comments has come, as of now. */
  deliveries(): (resource: Summary) => DeliveryState | null {
    const trusted = this.options.readOnly === undefined;
    return trusted ? deliveryStates(this.environment, this.repository.isLocalEvent) : () => null;
  }

  problems(): Problem[] {
    return [
      ...this.repository.problems(),
      ...this.environment.problems(),
      ...cycleProblems(this.environment),
    ];
  }

  /** Says how each resource stands, as of now. */
  states(): (resource: Summary) => ResourceState {
    return states(
      this.environment,
      () => this.deliveries(),
      () => this.runs(),
    );
  }

  search(
    query: string,
    limit: number,
    signal?: AbortSignal,
    types?: readonly string[],
  ): Promise<Summary[]> {
    return inSlices<Summary>(searching(this.environment, query, types), limit, signal);
  }

  async dispose(): Promise<void> {
    await Promise.allSettled([this.candidate.withdraw(), this.ready]);
    await this.scheduler.stop();
    this.stateWatcher.dispose();
    await this.candidate.resign();
    await this.live.dispose();
  }

  private async start(): Promise<void> {
    const trusted = this.options.readOnly === undefined;
    await Promise.all([this.live.use(this.environment), trusted && this.repository.locate()]);
    await this.claimIfUsed();
    this.scheduler.soon();
  }

  private wakeOwner(): void {
    const { seats, runs, notifier } = this.owner ?? {};
    for (const part of [seats, runs, notifier]) part?.poke();
  }

  /** Opening a folder in which Vis has never been used writes nothing. */
  private async claimIfUsed(): Promise<void> {
    const { state, record } = this.workspace;
    if (this.options.readOnly !== undefined || !(existsSync(state) || record.log.lastId() > 0))
      return;
    await this.candidate.claim().catch((error: unknown) => {
      if (messageOf(error) !== this.lastClaimError) this.options.log.error(messageOf(error));
      this.lastClaimError = messageOf(error);
    });
    if (!this.owner) this.scheduler.soon(LEASE_POLL_MS);
  }

  private createOwner(lease: Lease, host: OwnerHost): Owner {
    const owner = new Owner(lease, host, {
      workspace: this.workspace,
      featureHooks: this.featureHooks,
      timing: this.options.timing,
      isLocalEvent: this.repository.isLocalEvent,
      config: () => this.config(),
      agents: () => this.agents(),
      handOver: () => this.wanted.emit(),
    });
    owner.seats.notices.on((notice) => this.notices.emit(notice));
    for (const { changes } of [owner.seats, owner.runs])
      changes.on(() => this.scheduler.soon(GATHER_MS));
    return owner;
  }

  /** Keeps current each environment in which something is under way. */
  private async followActivity(): Promise<void> {
    const seated = this.seats().flatMap(({ vacated, launch }) => (vacated ? [] : launch.env));
    const running = activeRuns(this.workspace.state).map(({ env }) => env);
    for (const name of new Set([...seated, ...running]))
      await this.live.use(this.workspace.environment(name));
  }

  private async followEnvironment(): Promise<void> {
    const environment = this.workspace.environment();
    if (environment === this.environment) return;
    await this.live.use(environment);
    this.environment = environment;
    this.changes.emit({ env: environment.name, changed: [], removed: [], reset: true });
    this.stateChanges.emit();
  }

  /** Runs when something changes outside the record, and every few seconds for what no watcher saw. */
  private async poll(): Promise<void> {
    this.scheduler.soon(this.options.timing?.slowTick ?? DEFAULT_TIMING.slowTick);
    // The engine at the folder's new place needs the lease.
    if (this.workspace.privateState.isFolderGone) return this.candidate.resign();
    this.live.poke();
    if (await this.repository.refresh()) this.wakeOwner();
    await this.followEnvironment();
    // A stuck holder must not keep this window's views from following the files.
    await withinTime(this.claimIfUsed(), CLAIM_WAIT_MS, () => undefined);
    this.candidate.keepShimsCurrent();
    const { environment, owner } = this;
    const found = this.stateWatcher.poll(environment, this.repository.logs);
    if (found.state) {
      await this.followActivity();
      this.stateChanges.emit();
      owner?.notifier.poke();
    }
    if (found.committed) this.commits.emit();
    if (!owner) return;
    await owner.adopt();
    // Drivers queue events as they go. With none, views would read an ever longer stretch of the log.
    owner.seats.dispatcher(environment.name).catchUp();
    if (found.committed) await this.featureHooks.committed(this.controller);
  }
}
