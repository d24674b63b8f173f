import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { homedir } from 'node:os';
import * as vscode from 'vscode';
import { type Engine, type EngineOptions, openEngine } from '../engine/host/engine';
import type { RecordChange } from '../engine/host/live-record';
import { ENVIRONMENTS, findRoot } from '../engine/record/layout';
import type { RecordEvent } from '../engine/record/resource';
import type { Controller } from '../engine/resources/controller';
import { messageOf, Refusal } from '../engine/system/errors';
import { isInside } from '../engine/system/paths';
import { Signal, type Subscription } from '../engine/system/signal';
import { pickOne } from './dialogs';
import { escapeLabel } from './escape-label';

const UNTRUSTED = 'Vis only reads in a workspace that you have not trusted.';

type SharedOptions = Omit<EngineOptions, 'root' | 'readOnly'>;

/** The window's engines: one for each workspace folder. */
export class Folders {
  private readonly opened = new Signal<Engine>();
  private readonly changes = new Signal<{ engine: Engine; change: RecordChange }>();
  private readonly events = new Signal<{ engine: Engine; event: RecordEvent }>();
  private readonly anyChange = new Signal();
  /** Also fires, as a reset, when an engine has first read its record. */
  readonly onChange = this.changes.on;
  readonly onEvent = this.events.on;
  /** Fires when any file, seat or folder has changed. */
  readonly onAnyChange = this.anyChange.on;
  private readonly engines = new Map<string, Engine>();
  private readonly loaded = new Set<Engine>();
  private syncing = Promise.resolve();

  constructor(private readonly shared: SharedOptions) {}

  /** Those that have read their record. */
  get all(): Engine[] {
    return [...this.engines.values()].filter((engine) => this.loaded.has(engine));
  }

  /** Calls `listener` for each engine, present or future, before it has read its record. */
  onEngine(listener: (engine: Engine) => void): Subscription {
    this.engines.forEach((engine) => listener(engine));
    return this.opened.on(listener);
  }

  /** Opens and closes engines to match the workspace and its trust. */
  sync(): Promise<void> {
    return (this.syncing = this.syncing
      .then(() => this.syncEngines())
      .catch((error: unknown) => {
        this.shared.log.error(messageOf(error));
        // Such as private state from a newer Vis. The folder would otherwise just look unused.
        if (error instanceof Refusal)
          void vscode.window.showErrorMessage(escapeLabel(error.message));
      }));
  }

  at(root: string): Engine {
    const engine = this.engines.get(root);
    if (engine) return engine;
    throw new Refusal(`The folder ${root} is no longer open.`);
  }

  /** The same, but it also refuses a folder whose record could not be read. */
  loadedAt(root: string): Engine {
    const engine = this.at(root);
    if (this.loaded.has(engine)) return engine;
    throw new Refusal(`The record of ${root} could not be opened. "Vis: Show Log" says why.`);
  }

  containing(uri: vscode.Uri): Engine | undefined {
    if (uri.scheme !== 'file') return undefined;
    const engines = this.all.filter(({ root }) => isInside(root, uri.fsPath));
    return engines.sort((a, b) => b.root.length - a.root.length)[0];
  }

  /** The workspace folder of an engine, which may lie below its record's root. */
  cwdOf({ root }: Engine): string {
    return folderPaths().find((path) => rootOf(path) === root) ?? root;
  }

  /** The engine at `root`, or else the only one, or the one that the user chooses. */
  async pick(root?: string): Promise<Engine | undefined> {
    if (root) return this.at(root);
    await this.syncing;
    const items = this.all.map((engine) => ({
      label: basename(engine.root),
      detail: engine.root,
      engine,
    }));
    const none = 'Open a folder first: Vis keeps its record in one.';
    return (await pickOne(items, none, { placeHolder: 'In which folder?' }))?.engine;
  }

  /** Settles once every folder's record has been read. */
  get ready(): Promise<void> {
    return this.syncing;
  }

  async dispose(): Promise<void> {
    await Promise.all([...this.engines.values()].map((engine) => engine.dispose()));
  }

  private async syncEngines(): Promise<void> {
    const readOnly = vscode.workspace.isTrusted ? undefined : UNTRUSTED;
    const roots = new Set(folderPaths().map(rootOf));
    for (const [root, engine] of this.engines) {
      if (roots.has(root) && engine.options.readOnly === readOnly) continue;
      this.engines.delete(root);
      this.loaded.delete(engine);
      await engine.dispose();
    }
    const missing = [...roots].filter((root) => !this.engines.has(root));
    await Promise.all(missing.map((root) => this.open(root, readOnly)));
    this.anyChange.emit();
  }

  private async open(root: string, readOnly: string | undefined): Promise<void> {
    const engine = openEngine({ ...this.shared, root, readOnly });
    this.engines.set(root, engine);
    this.opened.emit(engine);
    await engine.ready;
    this.loaded.add(engine);
    const changed = (change: RecordChange): void => {
      this.changes.emit({ engine, change });
      this.anyChange.emit();
    };
    engine.onChange(changed);
    engine.onState(() => this.anyChange.emit());
    engine.onEvents((events) => events.forEach((event) => this.events.emit({ engine, event })));
    changed({ env: engine.environment.name, changed: [], removed: [], reset: true });
  }
}

export function assertWritable({ options }: Engine): void {
  if (options.readOnly !== undefined) throw new Refusal(options.readOnly);
}

/** Acts as the user in an environment that need not be the current one. */
export function controllerIn({ workspace, controller }: Engine, env: string): Controller {
  return workspace.controller(controller.caller, env);
}

export async function showEnvironment(engine: Engine, env: string): Promise<void> {
  if (env !== engine.environment.name) await engine.switchEnvironment(env);
}

function folderPaths(): string[] {
  const folders = vscode.workspace.workspaceFolders ?? [];
  return folders.flatMap(({ uri }) => (uri.scheme === 'file' ? uri.fsPath : []));
}

/** A record above the folder serves it too, as it does the command. A new one starts in the folder. */
function rootOf(folder: string): string {
  const found = findRoot(folder, homedir());
  return existsSync(join(found, ENVIRONMENTS)) ? found : folder;
}
