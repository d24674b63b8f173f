import type { AgentKind, AgentProvider } from './agents/agent';
import { deliveries, type Delivery } from './seats/deliveries';
import { PACE, type Pace } from './seats/pace';
import { Post } from './seats/post';
import { Seats } from './seats/seats';
import { FEATURES } from './features';
import { FeatureDuties } from './features/duties';
import { LiveRecord, type Change } from './live-record';
import { standings, type Standing } from './overview/standing';
import type { Problem, RecordEvent, Summary } from './record/resource';
import { Repository } from './repository';
import { isAuto, setAuto } from './resources/auto';
import type { Controller } from './resources/controller';
import type { Environment } from './resources/environment';
import { searching } from './resources/search';
import { SYSTEM } from './resources/writer';
import { Runs } from './runs/runs';
import { Surroundings } from './surroundings';
import { Refusal } from './system/errors';
import { Scheduler } from './system/scheduler';
import { Signal, type Subscription } from './system/signal';
import { inSlices } from './system/slices';
import { Workspace, type WorkspaceOptions } from './workspace';

const SORT_AFTER_MS = 1000;

export interface EngineOptions extends WorkspaceOptions {
  provider(kind: AgentKind): AgentProvider | Promise<AgentProvider>;
  readonly pace?: Partial<Pace>;
}

/** One workspace folder, alive: its record kept current, its seats driven, its features run. */
export class Engine {
  readonly workspace: Workspace;
  readonly seats: Seats;
  readonly runs: Runs;
  /** Settles once the record has been read, and the seats of earlier windows taken over. */
  readonly ready: Promise<void>;
  /** The environment that the user is looking at. */
  environment: Environment;
  private readonly changes = new Signal<Change>();
  private readonly states = new Signal();
  /** Fires when files of the current environment have changed, or another has become current. */
  readonly onChange = this.changes.on;
  /** Fires when auto, a delivery or any window's seat may have changed. */
  readonly onState = this.states.on;
  private readonly live: LiveRecord;
  private readonly repository: Repository;
  private readonly duties: FeatureDuties;
  private readonly pace: Pace;
  private readonly scheduler: Scheduler;
  private readonly surroundings = new Surroundings(() => this.scheduler.soon(20));
  private sorted = 0;

  constructor(readonly options: EngineOptions) {
    const { root, log, readOnly } = options;
    this.workspace = new Workspace(options);
    this.environment = this.workspace.environment();
    this.live = new LiveRecord(this.workspace, log);
    this.repository = new Repository(root);
    this.duties = new FeatureDuties(FEATURES, this.workspace.bus);
    this.pace = { ...PACE, ...options.pace };
    this.scheduler = new Scheduler(() => this.lookAround(), log);
    this.seats = new Seats({
      state: this.workspace.state,
      duties: this.duties,
      pace: this.pace,
      controller: (env) => this.workspace.controller(SYSTEM, env ?? this.environment.name),
      post: (env) => this.post(env),
      provider: (kind) => options.provider(kind),
      readOnly,
      log,
    });
    this.runs = new Runs({ ...options, workspace: this.workspace, seats: this.seats });
    this.runs.onChange(() => this.states.emit());
    this.live.changes.on(() => this.runs.poke());
    this.live.events.on(() => {
      this.seats.poke();
      this.scheduler.soon(SORT_AFTER_MS);
    });
    this.live.changes.on((change) => {
      this.seats.poke();
      if (change.env === this.environment.name) this.changes.emit(change);
    });
    this.seats.onChange(() => this.states.emit());
    this.seats.onDrive(({ seat }) => {
      void this.live.use(this.workspace.environment(seat.launch.env));
      // The first seat makes the private state, which can be watched only from then on.
      this.scheduler.soon();
    });
    this.ready = this.start();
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

  setAuto(on: boolean): void {
    if (this.options.readOnly !== undefined) throw new Refusal(this.options.readOnly);
    setAuto(this.environment, on);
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

  /** Says how far each of the user's messages and comments has come, as of now. */
  deliveries(): (resource: Summary) => Delivery | null {
    const trusted = this.options.readOnly === undefined;
    return trusted ? deliveries(this.post(this.environment.name)) : () => null;
  }

  problems(): Problem[] {
    return [...this.repository.problems(), ...this.environment.problems()];
  }

  /** Says how each resource stands, as of now. */
  standings(): (resource: Summary) => Standing {
    return standings(
      this.environment,
      () => this.deliveries(),
      () => this.runs.list(),
    );
  }

  search(query: string, limit: number, signal?: AbortSignal): Promise<Summary[]> {
    return inSlices<Summary>(searching(this.environment, query), limit, signal);
  }

  async dispose(): Promise<void> {
    await this.ready;
    await this.scheduler.stop();
    this.surroundings.dispose();
    await this.runs.dispose();
    await Promise.all([this.seats.dispose(), this.live.dispose()]);
  }

  private async start(): Promise<void> {
    const trusted = this.options.readOnly === undefined;
    await Promise.all([this.live.use(this.environment), trusted && this.repository.locate()]);
    await this.seats.adopt();
    this.runs.adopt();
    this.scheduler.soon();
  }

  private post(env: string): Post {
    return new Post(this.workspace.environment(env), this.repository.believes);
  }

  private async followEnvironment(): Promise<void> {
    const environment = this.workspace.environment();
    if (environment === this.environment) return;
    await this.live.use(environment);
    this.environment = environment;
    this.changes.emit({ env: environment.name, changed: [], removed: [], reset: true });
    this.states.emit();
  }

  /** Drivers sort the mail as they go. With none, views would read an ever longer stretch of the log. */
  private async sortMail(): Promise<void> {
    const last = this.workspace.record.log.lastId();
    if (last === this.sorted || this.options.readOnly !== undefined) return;
    this.sorted = last;
    await this.post(this.environment.name).change(() => undefined);
  }

  /** Runs when something stirs outside the record, and every few seconds for what no watcher saw. */
  private async lookAround(): Promise<void> {
    this.scheduler.soon(this.pace.slowTick);
    this.live.poke();
    await this.followEnvironment();
    await this.seats.adopt();
    this.runs.adopt();
    await this.sortMail();

    const { environment, repository, seats } = this;
    const found = this.surroundings.look(environment, repository.logs, (id) => !!seats.agentOf(id));
    // Switching auto off asks for less, so it ends no pause.
    if (found.autoOnAt !== null) seats.userActed(environment.name, found.autoOnAt);
    if (found.state) {
      seats.poke();
      this.states.emit();
    }
    if (found.committed) await this.duties.committed(this.controller);
  }
}
