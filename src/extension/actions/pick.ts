import * as vscode from 'vscode';
import type { Engine } from '../../engine/host/engine';
import { nameOf } from '../../engine/overview/labels';
import { isOpen, listField, type Summary } from '../../engine/record/resource';
import { oneLine } from '../../engine/system/text';
import { escapeLabel } from '../escape-label';
import { resourceItem } from '../dialogs';

const MAX_ITEMS = 100;

/**
 * One quick pick over the whole record. It searches bodies and fields too, as the user types.
 * With `types` it has only those, and lists the closed ones from the start.
 */
export function pickResource(
  engine: Engine,
  title: string,
  types?: readonly string[],
): Promise<Summary | undefined> {
  const { environment } = engine;
  const pick = vscode.window.createQuickPick<vscode.QuickPickItem & { resource: Summary }>();
  const show = (resources: Summary[]): void => {
    pick.items = resources.map((resource) => ({
      label: `$(${environment.type(resource.type).icon}) ${escapeLabel(oneLine(resource.title, 200))}`,
      description: nameOf(resource) + (isOpen(resource) ? '' : ' · closed'),
      alwaysShow: true,
      resource,
    }));
  };
  let running: AbortController | undefined;
  async function search(query: string): Promise<void> {
    running?.abort();
    const { signal } = (running = new AbortController());
    pick.busy = true;
    const named = environment.resolve(query);
    const found = query.trim()
      ? await engine.search(query, MAX_ITEMS, signal, types)
      : recent(engine, types);
    if (signal.aborted) return;
    const all = [...new Set([...(named ? [named] : []), ...found])];
    show(all.filter(({ type }) => types?.includes(type) ?? true));
    const nothing = query.trim() ? 'nothing matches' : 'nothing to choose from';
    pick.title =
      pick.items.length === 0 && (query.trim() || types) ? `${title}: ${nothing}` : title;
    pick.busy = false;
  }
  Object.assign(pick, {
    title,
    placeholder: 'Words from anywhere in it, or a name such as to-do 4',
  });
  let searched = search('');
  pick.onDidChangeValue((query) => (searched = search(query)));
  pick.show();
  return new Promise<Summary | undefined>((resolve) => {
    pick.onDidAccept(async () => {
      // Enter right after typing means the best match, and not what was listed before.
      const chosen = pick.busy ? undefined : pick.selectedItems[0];
      await searched;
      const item = chosen ?? pick.items[0];
      if (item) resolve(item.resource);
    });
    pick.onDidHide(() => resolve(undefined));
  }).finally(() => {
    running?.abort();
    pick.dispose();
  });
}

function recent({ environment }: Engine, types?: readonly string[]): Summary[] {
  const lists =
    types?.map((type) => environment.all(type).filter(({ deleted }) => !deleted)) ??
    environment.types.filter(({ nav }) => nav).map(({ name }) => environment.open(name));
  return lists
    .flatMap((list) => list.slice(-MAX_ITEMS))
    .sort((a, b) => (b.updated ?? '').localeCompare(a.updated ?? ''))
    .slice(0, MAX_ITEMS);
}

/** One of the types that have a place in the sidebar. */
export async function pickType(
  { environment }: Engine,
  title: string,
): Promise<string | undefined> {
  const items = environment.types
    .filter(({ nav }) => nav)
    .map(({ name, icon, title, abstract }) => ({
      name,
      label: `$(${icon}) ${escapeLabel(title)}`,
      description: escapeLabel(abstract),
    }));
  return (await vscode.window.showQuickPick(items, { title }))?.name;
}

/** Any number of the open to-dos, by title. Those in `picked` come first, ticked. */
export async function pickTodos(
  { environment }: Engine,
  title: string,
  picked: readonly Summary[] = [],
  but?: string,
): Promise<string[] | undefined> {
  const items = [...new Set([...picked, ...environment.open('todo')])]
    .filter(({ ref }) => ref !== but)
    .map((todo) => ({ ...resourceItem(todo), picked: picked.includes(todo) }));
  const chosen = await vscode.window.showQuickPick(items, {
    title,
    canPickMany: true,
    matchOnDescription: true,
  });
  return chosen?.map(({ ref }) => ref);
}

/** The to-dos for a field of `resource` that lists some, such as `after`. */
export function pickRelatedTodos(
  engine: Engine,
  title: string,
  resource: Summary,
  field: string,
): Promise<string[] | undefined> {
  const now = listField(resource, field).flatMap(
    (ref) => engine.environment.resolve(ref, 'todo') ?? [],
  );
  return pickTodos(engine, title, now, resource.ref);
}
