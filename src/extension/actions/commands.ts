import * as vscode from 'vscode';
import { headerOf } from '../../engine/overview/detail';
import { capitalized, fullTitle } from '../../engine/overview/labels';
import { actionsFor } from '../../engine/resources/types/manifest';
import { showFile, uriOf } from '../files';
import type { Host } from '../host';
import { escapeLabel } from '../escape-label';
import { create, perform, performOnAll } from './perform';
import { pickResource } from './pick';
import { selectionOf } from './selection';
import { sendMessage, sendSelection } from './send';
import {
  type CommandArgument,
  onFolder,
  onResource,
  onType,
  resourceOf,
  type Target,
  targetOf,
} from './targets';
import { applyTriage } from './triage';
import { SIDEBAR } from './undo-history';

/** Menus cannot pass arguments, so the actions that stand in one have a command each. */
const IN_MENUS = ['complete', 'reopen', 'delete', 'restore', 'comment', 'continue'];
const NEW_IN_PALETTE = { newTodo: 'todo', newPlan: 'plan', newDoc: 'doc' };

/** The commands that change the record. They take their types and actions from the manifest. */
export function registerActions(host: Host): void {
  const { folders } = host;

  onType(host, 'vis.create', 'New', create);
  for (const [name, type] of Object.entries(NEW_IN_PALETTE)) {
    onFolder(host, `vis.${name}`, (engine) => create(engine, type));
  }

  for (const action of IN_MENUS) {
    host.command(`vis.${action}`, async (given: CommandArgument, selected?: Target[]) => {
      const target = await targetOf(folders, given);
      const named = selectionOf(target, given instanceof vscode.Uri ? undefined : selected);
      const one = named ? undefined : await resourceOf(folders, target, capitalized(action));
      const engine = named ? folders.at(named.root) : one?.engine;
      const refs = named?.refs ?? (one ? [one.ref] : []);
      if (!engine) return;
      if (action === 'delete') return applyTriage(host, engine, refs, { remove: true });
      await performOnAll(engine, refs, action);
      host.undo.forget(SIDEBAR);
    });
  }

  onResource(host, 'vis.act', 'Act On', async (engine, ref) => {
    const resource = engine.environment.read(ref);
    const type = engine.environment.type(resource.type);
    const items = actionsFor(type, resource, engine.states()(resource).isApproved).map(
      ({ name, word, help }) => ({
        name,
        label: capitalized(word),
        description: escapeLabel(help),
      }),
    );
    const title = escapeLabel(fullTitle(resource));
    const item = await vscode.window.showQuickPick(items, { title });
    if (item) await perform(engine, ref, item.name);
  });

  onResource(host, 'vis.edit', 'Edit', async (engine, ref) => {
    // A broken file cannot be read, and is the one most in need of editing.
    const broken = engine
      .problems()
      .find(({ path, broken }) => broken && path.endsWith(`/${ref}.md`));
    if (broken) return showFile(uriOf(engine, broken.path), broken.line);
    const resource = engine.environment.read(ref);
    // At the very start, a stray key would spoil the header.
    const bodyLine = headerOf(engine.environment, resource).split('\n').length;
    await showFile(uriOf(engine, resource.path), bodyLine);
  });

  onFolder(host, 'vis.search', async (engine) => {
    const ref = (await pickResource(engine, 'Search the Record'))?.ref;
    if (ref) await vscode.commands.executeCommand('vis.open', { root: engine.root, ref });
  });

  host.command('vis.sendMessage', (to?: { root?: string; id?: string }) =>
    sendMessage(folders, to),
  );
  host.command('vis.sendSelection', () => sendSelection(folders));
}
