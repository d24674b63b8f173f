import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { capitalized, nameOf } from '../../engine/overview/labels';
import { triage, type Triage, undoTriage } from '../../engine/overview/triage';
import { listField, type Summary } from '../../engine/record/resource';
import { Refusal } from '../../engine/system/errors';
import { counted } from '../../engine/system/text';
import { type Host, setContext } from '../host';
import { resourceItem } from '../dialogs';
import { escapeLabel } from '../escape-label';
import { controllerIn } from '../folders';
import { pickRelatedTodos } from './pick';
import { onTodos, type Target } from './targets';
import { SIDEBAR } from './undo-history';

type Asker = (engine: Engine, todos: Summary[], title: string) => Promise<Triage | undefined>;

/** Makes the change, and keeps it as the one that Undo takes back in that view. */
export async function applyTriage(
  host: Host,
  { root, controller }: Engine,
  refs: readonly string[],
  change: Triage,
  view = SIDEBAR,
): Promise<void> {
  host.undo.record(view, root, await triage(controller, refs, change));
}

/** The commands that change one to-do or many, from a tree, a page or the palette. */
export function registerTriage(host: Host): void {
  const { folders, undo } = host;
  undo.changes.on(() => setContext('vis.canUndo', !!undo.of(SIDEBAR)));

  function changes(name: string, what: string, ask: Asker): void {
    onTodos(host, name, what, async (engine, refs, view) => {
      const todos = refs.flatMap((ref) => engine.environment.resolve(ref) ?? []);
      const which =
        todos.length === 1 && todos[0] ? nameOf(todos[0]) : counted(todos.length, 'to-do');
      const change = await ask(engine, todos, `${what}: ${which}`);
      if (change) await applyTriage(host, engine, refs, change, view);
    });
  }
  changes('vis.setPriority', 'Priority', askPriority);
  changes('vis.setLabels', 'Labels', askLabels);
  changes('vis.setPlan', 'Plan', askPlan);
  changes('vis.setAfter', 'To Be Done First', askAfter);
  changes('vis.closeTodos', 'Close', () => Promise.resolve({ close: true }));

  host.command('vis.undo', async (given?: Target) => {
    const view = given?.view ?? SIDEBAR;
    const last = undo.of(view);
    if (!last) throw new Refusal('There is nothing to undo here.');
    const controller = controllerIn(folders.at(last.root), last.change.env);
    undo.forget(view);
    await undoTriage(controller, last.change);
  });
}

const askPriority: Asker = async ({ environment }, _, title) => {
  const items = (environment.type('todo').fields.priority?.choices ?? [])
    .map((priority) => ({ label: capitalized(priority), priority }))
    .reverse();
  const item = await vscode.window.showQuickPick(items, { title });
  return item && { priority: item.priority };
};

const askPlan: Asker = async ({ environment }, _, title) => {
  const items = [...environment.open('plan').map(resourceItem), { label: 'No plan', ref: null }];
  const item = await vscode.window.showQuickPick(items, { title, matchOnDescription: true });
  return item && { plan: item.ref };
};

const askAfter: Asker = async (engine, [todo], title) => {
  const after = todo && (await pickRelatedTodos(engine, title, todo, 'after'));
  return after && { after };
};

/** Choosing a label that they all have takes it off, and any other puts it on. Typing makes a new one. */
const askLabels: Asker = ({ environment }, todos, title) => {
  const known = [
    ...new Set(environment.all('todo').flatMap((todo) => listField(todo, 'labels'))),
  ].sort();
  const allHave = (name: string): boolean =>
    todos.every((todo) => listField(todo, 'labels').includes(name));
  const pick = vscode.window.createQuickPick<vscode.QuickPickItem & { name: string }>();
  const show = (typed: string): void => {
    const names = typed.trim() && !known.includes(typed.trim()) ? [...known, typed.trim()] : known;
    pick.items = names.map((name) => ({
      label: escapeLabel(name),
      description: allHave(name) ? 'take off' : known.includes(name) ? '' : 'new label',
      name,
    }));
  };
  Object.assign(pick, { title, placeholder: 'Choose a label, or type a new one' });
  show('');
  pick.onDidChangeValue(show);
  pick.show();
  return new Promise<Triage | undefined>((resolve) => {
    pick.onDidAccept(() => {
      // Enter can come before the row for what was typed.
      const name = pick.selectedItems[0]?.name ?? pick.value.trim();
      if (name)
        resolve({ labels: allHave(name) ? { add: [], drop: [name] } : { add: [name], drop: [] } });
    });
    pick.onDidHide(() => resolve(undefined));
  }).finally(() => pick.dispose());
};
