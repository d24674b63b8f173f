import { existsSync } from 'node:fs';
import { createRequire } from 'node:module';
import { join } from 'node:path';
import * as vscode from 'vscode';
import type { AgentProvider } from '../../engine/agents/agent';
import { configPath } from '../../engine/config/loader';
import { readText } from '../../engine/system/files';
import { refuseLostRows } from '../actions/selection';
import { type Host, setContext } from '../host';
import type { SeatTarget } from '../seats/names';
import { Tree } from '../trees/tree';
import type { BuiltIn } from './main';
import type { SessionRow } from './sessions-tree';

export interface LazyBuiltIn {
  provider(): AgentProvider;
  hasFocus(seat: SeatTarget): boolean;
}

const DRAGGED = 'application/vnd.code.tree.vis.sessions';
const WAS_EMPTY = 'sessions were empty';

/** Registers the built-in agent's commands and views. Its bundle is loaded on first use. */
export function registerBuiltIn(host: Host): LazyBuiltIn {
  const sessions = new Tree<SessionRow>(host, 'vis.sessions', (row) => load().tree.children(row), {
    canSelectMany: true,
    dragAndDropController: {
      dragMimeTypes: [DRAGGED],
      dropMimeTypes: [DRAGGED],
      handleDrag: (rows, data) => data.set(DRAGGED, new vscode.DataTransferItem(rows)),
      handleDrop: (target, data) =>
        host.attempt(() =>
          load().tree.drop((data.get(DRAGGED)?.value ?? []) as SessionRow[], target),
        ),
    },
  });
  const { globalState } = host.context;
  let loaded: BuiltIn | undefined;
  const load = (): BuiltIn => {
    const path = join(host.installation.dist, 'built-in.js');
    const bundle = createRequire(__filename)(path) as { BuiltIn: typeof BuiltIn };
    if (loaded) return loaded;
    loaded = host.own(new bundle.BuiltIn(host, refresh));
    showIfAny();
    return loaded;
  };

  function refresh(): void {
    sessions.refresh();
    showIfAny();
  }

  function showIfAny(): void {
    if (!loaded) return;
    const { isEmpty } = loaded.tree;
    setContext('vis.hasSessions', !isEmpty);
    if (globalState.get(WAS_EMPTY, false) !== isEmpty) void globalState.update(WAS_EMPTY, isEmpty);
  }

  // Counting sessions loads the bundle, so it is only done if there were none last time. The database
  // alone proves nothing, because any agent's chat creates it.
  if (hasDatabase(host.home)) {
    if (globalState.get(WAS_EMPTY)) void host.folders.ready.then(load).catch(showAnyway);
    else showAnyway();
  }

  host.command('vis.showChat', (seat: SeatTarget) => load().chats.showSeat(seat));
  host.command('vis.setProvider', () => load().setProvider());
  host.command('vis.openUsage', () => load().usage.show());
  host.command('vis.sessions.open', (id: string) => load().chats.show(id));
  host.command('vis.sessions.showAll', () => load().tree.showAll(true));
  host.command('vis.sessions.showOpen', () => load().tree.showAll(false));
  host.command('vis.sessions.search', () => load().actions.search());
  host.command('vis.sessions.newProject', () => load().actions.newProject());
  for (const name of ['rename', 'assign', 'close', 'archive', 'restore', 'delete'] as const) {
    host.command(`vis.sessions.${name}`, (row: SessionRow, selected?: SessionRow[]) => {
      refuseLostRows([row, ...(selected ?? [])]);
      return load().actions[name](row, selected);
    });
  }

  host.own(
    vscode.window.registerWebviewPanelSerializer('vis.chat', {
      deserializeWebviewPanel: (panel, state) =>
        host.attempt(() => load().chats.restore(panel, state)),
    }),
  );

  return {
    provider: () => load().provider,
    hasFocus: (seat) => loaded?.chats.hasFocus(seat) ?? false,
  };
}

function showAnyway(): void {
  setContext('vis.hasSessions', true);
}

/** The user's config may keep it elsewhere. */
function hasDatabase(home: string): boolean {
  const isElsewhere = /^\s*["']?database["']?\s*:/m.test(readText(configPath(home)) ?? '');
  return isElsewhere || existsSync(join(home, 'sessions.db'));
}
