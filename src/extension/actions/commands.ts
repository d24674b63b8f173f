import * as vscode from 'vscode';
import { actionsFor, headerOf, labelOf, titled } from '../../engine';
import { showFile, uriOf } from '../files';
import type { Host } from '../host';
import { capitalized, escapeLabel } from '../escape-label';
import { create, perform, performOnAll } from './perform';
import { type MultiSelection, selectionOf } from './selection';
import { sendMessage, sendSelection } from './send';
import { resourceOf, typeOf, type CommandArgument } from './targets';
import { carryOut } from './triage';
import { SIDEBAR } from './undo-history';

/** Menus cannot pass arguments, so the actions that stand in one have a command each. */
const IN_MENUS = ['complete', 'reopen', 'delete', 'restore', 'comment', 'continue'];
const NEW_IN_PALETTE = { newTodo: 'todo', newPlan: 'plan', newDoc: 'doc' };

/** The commands that change the record. They take their types and actions from the manifest. */
export function registerActions(host: Host): void {
  const { folders } = host;

  async function createOf(given: CommandArgument): Promise<void> {
    const chosen = await typeOf(folders, given, 'New');
    if (chosen) await create(chosen.engine, chosen.type);
  }
  host.command('vis.create', createOf);
  for (const [name, type] of Object.entries(NEW_IN_PALETTE)) {
    host.command(`vis.${name}`, () => createOf({ type }));
  }

  for (const action of IN_MENUS) {
    host.command(`vis.${action}`, async (given: CommandArgument, selected?: MultiSelection[]) => {
      const named = given instanceof vscode.Uri ? undefined : selectionOf(given, selected);
      const one = named ? undefined : await resourceOf(folders, given, capitalized(action));
      const engine = named ? folders.at(named.root) : one?.engine;
      const refs = named?.refs ?? (one ? [one.ref] : []);
      if (!engine) return;
      if (action === 'delete') return carryOut(host, engine, refs, { remove: true });
      await performOnAll(engine, refs, action);
      host.undo.forget(SIDEBAR);
    });
  }

  host.command('vis.act', async (given: CommandArgument) => {
    const chosen = await resourceOf(folders, given, 'Act On');
    if (!chosen) return;
    const { engine, ref } = chosen;
    const resource = engine.environment.read(ref);
    const type = engine.environment.type(resource.type);
    const items = actionsFor(type, resource, engine.states()(resource).isApproved).map(
      ({ name, word, help }) => ({
        name,
        label: capitalized(word),
        description: escapeLabel(help),
      }),
    );
    const title = escapeLabel(`${titled(labelOf(resource))}: ${resource.title}`);
    const item = await vscode.window.showQuickPick(items, { title });
    if (item) await perform(engine, ref, item.name);
  });

  host.command('vis.edit', async (given: CommandArgument) => {
    const chosen = await resourceOf(folders, given, 'Edit');
    if (!chosen) return;
    const { engine, ref } = chosen;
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

  host.command('vis.search', async () => {
    const chosen = await resourceOf(folders, undefined, 'Search the Record');
    if (chosen)
      await vscode.commands.executeCommand('vis.open', {
        root: chosen.engine.root,
        ref: chosen.ref,
      });
  });

  host.command('vis.sendMessage', (to?: { root?: string; id?: string }) =>
    sendMessage(folders, to),
  );
  host.command('vis.sendSelection', () => sendSelection(folders));
}
