import { rmSync, unwatchFile, watchFile } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import type { Completion } from '../agents/chat/chat-view';
import { transcriptFile } from '../agents/chat/transcript';
import type { Config } from '../config/config';
import { ConfigLoader, configPath } from '../config/loader';
import { type ConfigVariables, forkSettings } from '../config/variables';
import { Forks } from '../forks/forks';
import { messageOf } from '../system/errors';
import { keepPrivate } from '../system/home';
import type { Installation } from '../system/installation';
import type { Log } from '../system/log';
import { Signal } from '../system/signal';
import { type CacheProbes, SessionCache, SYSTEM_PROBES } from './cache';
import { commands } from './commands/commands';
import {
  LiveSession,
  type SessionLocation,
  type SessionServices,
  type TurnSettings,
} from './live-session';
import { type Metrics, publishMetrics, readMetrics, withdrawMetrics } from './metrics';
import { Routers } from './router/routers';
import type { RouterHost } from './router/types';
import type { NewSession, Session } from './sessions/sessions';
import { SessionStore } from './sessions/store';
import { improveTitle, workingTitle } from './sessions/title';
import { subLoops } from './subloops/functions';
import { turnFunctions } from './turn/functions';
import { type TurnHost, TurnInterrupted, type TurnRequest, type TurnResult } from './turn/request';

export interface RuntimeOptions {
  /** `~/.vis`. */
  readonly home: string;
  readonly env: ConfigVariables;
  readonly installation: Installation;
  readonly log: Log;
  readonly host?: RouterHost;
  readonly probes?: CacheProbes;
}

const CONFIG_POLL_MS = 1000;

/** The built-in agent in one process: its sessions, providers and Python processes. */
export class Runtime {
  readonly store: SessionStore;
  /** Fires when a session, a project or the settings may have changed. */
  readonly changes = new Signal();
  /** The editor emits the real path of each file that the user saves. */
  readonly saves = new Signal<string>();
  private readonly routers: Routers;
  private readonly cache: SessionCache;
  private readonly services: SessionServices;
  private readonly loaders = new Map<string, ConfigLoader>();
  private readonly forks = new Map<string, Forks>();
  private readonly backgroundTasks = new Set<Promise<void>>();
  private readonly disposal = new AbortController();
  private readonly sweeper: NodeJS.Timeout;
  private readonly onConfigSaved = (): void => this.inBackground(this.followSettings());

  /** Throws if the user's config or database cannot be read. */
  constructor(private readonly options: RuntimeOptions) {
    const { home, env, installation, log, probes = SYSTEM_PROBES } = options;
    const { database, cache } = this.config(home);
    this.store = new SessionStore(home, database);
    this.routers = new Routers(options);
    this.cache = new SessionCache(probes);
    const reload = (): void => this.cache.all.forEach(({ toolbox }) => toolbox.reload());
    this.services = {
      store: this.store,
      options: { home, env, installation, log, onSaved: this.saves.on },
      extensionsOf: (session) => [
        turnFunctions(() => session.turn),
        subLoops(session),
        commands(session, home, reload),
      ],
    };
    this.sweeper = setInterval(
      () => this.inBackground(this.sweep()),
      cache.sweep_seconds * 1000,
    ).unref();
    const polling = { interval: CONFIG_POLL_MS, persistent: false };
    watchFile(configPath(home), polling, this.onConfigSaved);
  }

  /** Reads the current settings from the config files. */
  settings(root: string): TurnSettings {
    const { config, problems } = this.loader(root).load();
    return { config, problems, router: this.routers.routerFor(config) };
  }

  get isClosing(): boolean {
    return this.disposal.signal.aborted;
  }

  /** Whether every model is one of VS Code's own, and this process is not VS Code. */
  lacksEditor(root: string): boolean {
    if (this.options.host?.editorModel) return false;
    const { providers } = this.config(root);
    return providers.length > 0 && providers.every(({ api }) => api === 'vscode');
  }

  /** A new session, in the project of the workspace `root`. */
  create(
    { root, cwd }: Pick<SessionLocation, 'root' | 'cwd'>,
    session: Pick<NewSession, 'channel' | 'title' | 'externalId' | 'model'>,
  ): Session {
    keepPrivate(this.options.home);
    const { sessions, projects } = this.store;
    const project = projects.ensure(root);
    if (project.archived) projects.archive(project.id, false);
    return sessions.create({ ...session, root: cwd, project: project.id });
  }

  /** Runs one turn. Rejects only if the turn could not begin. */
  async send(
    id: string,
    location: SessionLocation,
    request: TurnRequest,
    host: TurnHost,
  ): Promise<TurnResult> {
    const { sessions } = this.store;
    const settings = withOverrides(this.settings(location.root), request);
    const { config, router } = settings;
    const { title, channel } = sessions.find(id);
    const text = router.redact(request.text);
    const needsTitle = title === null && !/^\s*\//.test(text) && workingTitle(text) !== '';
    if (request.roots?.length && !this.cache.get(id)?.isBusy) await this.release(id);
    const session = this.live(id, location, settings);
    const turn = session.send(request, host, settings);
    if (needsTitle && session.isBusy) sessions.rename(id, workingTitle(text));
    this.inBackground(this.trim(config));

    const result = await turn;
    if (request.roots?.length) await this.release(id);
    if (this.cache.get(id) === session) this.cache.use(session);
    this.inBackground(this.trim(config));
    if (needsTitle && channel === 'editor' && !request.literal && result.status === 'complete') {
      const { signal } = this.disposal;
      const titled = improveTitle(this.store, router, { id, request: text, signal });
      this.inBackground(titled.then(() => this.changes.emit()));
    }
    return result;
  }

  /** Starts its Python ahead of a turn. */
  prewarm(id: string, location: SessionLocation): void {
    const settings = this.settings(location.root);
    this.live(id, location, settings).toolbox.prewarm();
    this.inBackground(this.trim(settings.config));
  }

  completions(id: string, location: SessionLocation): Promise<Completion[]> {
    return this.live(id, location, this.settings(location.root)).toolbox.completions();
  }

  /** Stops its turn and frees its Python. The session stays. */
  async release(id: string): Promise<void> {
    await this.cache.remove(id);
  }

  async close(id: string): Promise<void> {
    if (!this.store.keepsHistory) return this.delete(id);
    await this.release(id);
    this.store.turns.requireIdle(id);
    this.store.sessions.close(id);
    this.changes.emit();
  }

  async delete(id: string): Promise<void> {
    await this.release(id);
    this.store.turns.requireIdle(id);
    this.store.sessions.delete(id);
    rmSync(this.transcriptOf(id), { force: true });
    this.changes.emit();
  }

  /** Where a seat keeps a session's transcript, for processes that do not open the database. */
  transcriptOf(id: string): string {
    return transcriptFile(this.options.home, id);
  }

  async sweep(): Promise<void> {
    await this.cache.sweep(this.config(this.options.home).cache);
    this.publish();
  }

  metrics(days: number): Metrics {
    if (this.cache.all.length > 0) this.publish();
    return readMetrics(this.options.home, this.store.usage, days);
  }

  /** Stops every turn, and resolves once no process of its own is left. */
  async dispose(): Promise<void> {
    const { home } = this.options;
    this.disposal.abort();
    clearInterval(this.sweeper);
    unwatchFile(configPath(home), this.onConfigSaved);
    await Promise.all(this.cache.all.map(({ id }) => this.cache.remove(id, new TurnInterrupted())));
    while (this.backgroundTasks.size > 0) await Promise.all(this.backgroundTasks);
    withdrawMetrics(home, process.pid);
    this.store.close();
  }

  private live(id: string, location: SessionLocation, settings: TurnSettings): LiveSession {
    let session = this.cache.get(id);
    if (!session || !(session.isBusy || isDeepStrictEqual(session.location, location))) {
      this.inBackground(this.release(id));
      const workspace = this.forksOf(location);
      const position = { workspace, isolates: () => workspace.isolates() };
      session = new LiveSession(id, location, settings, this.services, position);
    }
    this.cache.use(session);
    return session;
  }

  /** The first use of a workspace removes the forks that a crash left behind. */
  private forksOf({ root, cwd }: SessionLocation): Forks {
    const known = this.forks.get(cwd);
    if (known) return known;
    const { home } = this.options;
    const forks = new Forks({ root: cwd, home, settings: () => forkSettings(this.config(root)) });
    this.forks.set(cwd, forks);
    this.inBackground(forks.sweep());
    return forks;
  }

  private async followSettings(): Promise<void> {
    for (const { toolbox, location } of this.cache.all)
      await toolbox.configure(this.config(location.root));
    this.changes.emit();
  }

  private async trim({ cache }: Config): Promise<void> {
    await this.cache.trim(cache.max_environments);
    this.publish();
    this.changes.emit();
  }

  private publish(): void {
    publishMetrics(this.options.home, {
      pid: process.pid,
      memoryBytes: process.memoryUsage.rss(),
      cache: this.cache.metrics(),
      ...this.routers.metrics(),
    });
  }

  private config(root: string): Config {
    return this.loader(root).load().config;
  }

  private loader(root: string): ConfigLoader {
    const loader = this.loaders.get(root) ?? new ConfigLoader(this.options.home, root);
    this.loaders.set(root, loader);
    return loader;
  }

  private inBackground(work: Promise<void>): void {
    const task = work
      .catch((error: unknown) => {
        if (!this.isClosing) this.options.log.error(messageOf(error));
      })
      .finally(() => this.backgroundTasks.delete(task));
    this.backgroundTasks.add(task);
  }
}

/** Applies the settings that `request` overrides for its turn. */
function withOverrides(
  settings: TurnSettings,
  { extensions, roots = [] }: TurnRequest,
): TurnSettings {
  const { config } = settings;
  return {
    ...settings,
    config: {
      ...config,
      extensions: { ...config.extensions, ...extensions },
      policy: { ...config.policy, roots: [...roots, ...config.policy.roots] },
    },
  };
}
