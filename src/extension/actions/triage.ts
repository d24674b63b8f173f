import * as vscode from 'vscode';
import {
  counted,
  type Engine,
  nameOf,
  listField,
  oneLine,
  Refusal,
  type Summary,
  triage,
  type Triage,
  undoTriage,
} from '../../engine';
import { type Host, setContext } from '../host';
import { capitalized, escapeLabel } from '../escape-label';
import { pickTodos } from './pick';
import type { MultiSelection } from './selection';
import { todosGiven } from './targets';
import { SIDEBAR } from './undo-history';

type Asker = (engine: Engine, todos: Summary[], title: string) => Promise<Triage | undefined>;

/** Makes the change, and keeps it as the one that Undo takes back in that view. */
export async function carryOut(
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
    host.command(name, async (given: MultiSelection, selected?: MultiSelection[]) => {
      const chosen = await todosGiven(folders, given, selected, what);
      if (!chosen) return;
      const { engine, refs } = chosen;
      const todos = refs.flatMap((ref) => engine.environment.resolve(ref) ?? []);
      const which =
        todos.length === 1 && todos[0] ? nameOf(todos[0]) : counted(todos.length, 'to-do');
      const change = await ask(engine, todos, `${what}: ${which}`);
      if (change) await carryOut(host, engine, refs, change, given?.view);
    });
  }
  changes('vis.setPriority', 'Priority', askPriority);
  changes('vis.setLabels', 'Labels', askLabels);
  changes('vis.setPlan', 'Plan', askPlan);
  changes('vis.setAfter', 'To Be Done First', askAfter);
  changes('vis.closeTodos', 'Close', () => Promise.resolve({ close: true }));

  host.command('vis.undo', async (given?: MultiSelection) => {
    const view = given?.view ?? SIDEBAR;
    const last = undo.of(view);
    if (!last) throw new Refusal('There is nothing to undo here.');
    const { workspace, controller } = folders.at(last.root);
    undo.forget(view);
    await undoTriage(workspace.controller(controller.caller, last.change.env), last.change);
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
  const plans = environment.open('plan').map((plan) => ({
    label: escapeLabel(oneLine(plan.title, 200)),
    description: nameOf(plan),
    plan: plan.ref,
  }));
  const item = await vscode.window.showQuickPick([...plans, { label: 'No plan', plan: null }], {
    title,
    matchOnDescription: true,
  });
  return item && { plan: item.plan };
};

const askAfter: Asker = async (engine, [todo], title) => {
  const now = (todo ? listField(todo, 'after') : []).flatMap(
    (ref) => engine.environment.resolve(ref, 'todo') ?? [],
  );
  const after = await pickTodos(engine, title, now, todo?.ref);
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
