/* eslint-disable svelte/prefer-svelte-reactivity -- the marks are replaced, never changed */
import type { PageRow } from '../../src/engine/overview/page-data';
import { type Marks, nextCurrent, type ListedRow, visibleMarks } from './marks';
import { store } from './store.svelte';

/** What can be done to several to-dos at once, each with its key. */
export const TRIAGE = [
  { command: 'giveToAgent', label: 'Give to Agent', key: 'g' },
  { command: 'setPriority', label: 'Priority', key: 'p' },
  { command: 'setLabels', label: 'Labels', key: 'l' },
  { command: 'setPlan', label: 'Plan', key: 'm' },
  { command: 'closeTodos', label: 'Close', key: 'c' },
] as const;

/** For VS Code's own context menu, whose commands are given this. */
export function menuFor(refs: readonly string[]): string {
  return JSON.stringify({
    webviewSection: 'todos',
    preventDefaultContextMenuItems: true,
    root: store.frame?.root,
    view: store.frame?.view,
    refs,
  });
}

/**
 * The to-dos that the user has marked in a page's lists. With none marked, the current one is acted on.
 * Make it while a component starts.
 */
export class Selection {
  private marks = $state.raw<Marks>(new Map());
  private readonly visible = $derived.by(() =>
    this.marks.size === 0 ? this.marks : visibleMarks(this.marks, this.listedRows()),
  );
  readonly refs = $derived([...this.visible.keys()]);

  constructor(
    private readonly lists: () => Readonly<Record<string, readonly PageRow[]>>,
    /** `current` is the row that the keyboard is on. */
    private readonly view: { current: string | null },
  ) {
    // A mark that has ended does not come back with its row.
    $effect(() => {
      if (this.visible.size < this.marks.size) this.marks = this.visible;
    });
  }

  has(ref: string): boolean {
    return this.visible.has(ref);
  }

  /** What an action on this row is for: all the marked rows if it is one of them. */
  around(ref: string): string[] {
    return this.has(ref) ? this.refs : [ref];
  }

  clear(): void {
    this.mark([]);
  }

  menu(ref: string): string {
    return menuFor(this.around(ref));
  }

  /** Whether the click was one that marks. */
  click(
    { ctrlKey, metaKey, shiftKey }: MouseEvent,
    ref: string,
    list: readonly PageRow[],
  ): boolean {
    const refs = list.map(refOf);
    const ends = [refs.indexOf(this.view.current ?? ''), refs.indexOf(ref)];
    if (shiftKey && !ends.includes(-1)) {
      this.mark([...this.refs, ...refs.slice(Math.min(...ends), Math.max(...ends) + 1)]);
    } else if (shiftKey || ctrlKey || metaKey) this.toggle(ref);
    else this.clear();
    return shiftKey || ctrlKey || metaKey;
  }

  key(event: KeyboardEvent, list: readonly PageRow[]): void {
    const { key, altKey, ctrlKey, metaKey } = event;
    const current = list.map(refOf).find((ref) => ref === this.view.current);
    const refs = this.refs.length > 0 ? this.refs : current ? [current] : [];
    const action = TRIAGE.find((each) => each.key === key);
    if (altKey || !store.writable) return;
    if (key === 'z') store.command('undo');
    else if (key === 'a' && (ctrlKey || metaKey)) this.mark(list.map(refOf));
    else if (ctrlKey || metaKey) return;
    else if ((key === 'x' || key === ' ') && current) this.toggle(current);
    else if (key === 'Escape' && this.refs.length > 0) this.clear();
    else if (action && refs.length > 0) void this.run(action.command, refs);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The editor's prompt takes the focus, which then comes back. */
  async run(command: (typeof TRIAGE)[number]['command'], refs = this.refs): Promise<void> {
    const focused = document.activeElement;
    if (command === 'closeTodos') this.leave(refs);
    await store.ask({ ask: 'command', command, refs });
    if (focused instanceof HTMLElement && command !== 'giveToAgent') focused.focus();
  }

  /** At once, because the next key may come before these rows have gone. */
  private leave(refs: readonly string[]): void {
    const { current } = this.view;
    const list = Object.values(this.lists())
      .map((rows) => rows.map(refOf))
      .find((each) => each.includes(current ?? ''));
    if (list && current) this.view.current = nextCurrent(list, current, refs);
    this.clear();
  }

  private listedRows(): ListedRow[] {
    return Object.entries(this.lists()).flatMap(([list, rows]) =>
      rows.map((row) => ({ ref: refOf(row), list })),
    );
  }

  private toggle(ref: string): void {
    this.mark(this.has(ref) ? this.refs.filter((each) => each !== ref) : [...this.refs, ref]);
  }

  private mark(refs: readonly string[]): void {
    const wanted = new Set(refs);
    const rows = this.listedRows().filter(({ ref }) => wanted.has(ref));
    this.marks = new Map(rows.map(({ ref, list }) => [ref, list]));
  }
}

function refOf({ resource }: PageRow): string {
  return resource.ref;
}
