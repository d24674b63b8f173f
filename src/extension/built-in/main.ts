import { existsSync, realpathSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import * as vscode from 'vscode';
import type { Runtime } from '../../engine/built-in/runtime';
import { type BuiltInProvider, openBuiltIn } from '../../engine/built-in/seat/provider';
import { ifExists } from '../../engine/system/errors';
import { pathName } from '../../engine/system/programs';
import { Chats } from '../chat/chats';
import type { Host } from '../host';
import { routerHost } from './editor-model';
import { SessionActions } from './session-actions';
import { SessionsTree } from './sessions-tree';
import { setProvider } from './set-provider';
import { registerTurnTexts } from './turn-diff';
import { UsagePage } from './usage-page';

/** The editor's side of the built-in agent: the entry of `dist/built-in.js`, and only wiring. */
export class BuiltIn implements vscode.Disposable {
  readonly provider: BuiltInProvider;
  readonly chats: Chats;
  readonly tree: SessionsTree;
  readonly actions: SessionActions;
  readonly usage: UsagePage;
  private readonly runtime: Runtime;

  constructor(
    private readonly host: Host,
    refreshTree: () => void,
  ) {
    const { home, installation, log, context, folders } = host;
    const inherited = process.env as Record<string, string>;
    const path = pathName(inherited);
    const variables = {
      ...inherited,
      [path]: [inherited[path], ripgrepFolder()].filter(Boolean).join(delimiter),
    };
    const { runtime, provider } = openBuiltIn({
      home,
      installation,
      log,
      variables,
      host: routerHost(context.secrets),
      controllerFor: ({ root, env, seat, cwd }) =>
        folders.at(root).workspace.controller({ actor: 'agent', seat, cwd }, env),
    });
    [this.runtime, this.provider] = [runtime, provider];
    this.chats = new Chats(host, runtime);
    this.tree = new SessionsTree(runtime, home);
    this.actions = new SessionActions(runtime, this.chats, home);
    this.usage = new UsagePage(host, runtime);

    host.own(watchSaves(runtime));
    registerTurnTexts(host, runtime.store.turns);
    runtime.changes.on(refreshTree);
    // The command and other windows write to the same database.
    host.own(
      vscode.window.onDidChangeWindowState(({ focused }) => focused && runtime.changes.emit()),
    );
  }

  async setProvider(): Promise<void> {
    const { home, context } = this.host;
    await setProvider(home, context.secrets, this.runtime);
  }

  dispose(): void {
    this.chats.dispose();
    void this.host.attempt(() => this.runtime.dispose());
  }
}

/** Tells the agent what the user saves, so that a command which runs meanwhile is not blamed for it. */
function watchSaves(runtime: Runtime): vscode.Disposable {
  const onSaved = ({ uri }: { uri: vscode.Uri }): void => {
    const path = uri.scheme === 'file' && ifExists(() => realpathSync.native(uri.fsPath));
    if (path) runtime.saves.emit(path);
  };
  return vscode.Disposable.from(
    vscode.workspace.onDidSaveTextDocument(onSaved),
    vscode.workspace.onDidSaveNotebookDocument(onSaved),
  );
}

/** Where the editor keeps its own ripgrep, which has moved from version to version. */
function ripgrepFolder(): string | undefined {
  const folders = ['ripgrep/bin', `ripgrep-universal/bin/${process.platform}-${process.arch}`];
  return ['node_modules', 'node_modules.asar.unpacked']
    .flatMap((modules) => folders.map((each) => join(vscode.env.appRoot, modules, '@vscode', each)))
    .find(existsSync);
}
