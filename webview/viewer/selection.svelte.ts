import type { PageRow } from '../../src/engine/overview/page-data';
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
    refs,
  });
}

const NONE: ReadonlySet<string> = new Set();

/** The to-dos that the user has marked in a list. With none marked, the current one is acted on. */
export class Selection {
  private marked = $state.raw(NONE);
  /** What a filter hides is not acted on. */
  readonly refs = $derived.by(() =>
    this.marked.size === 0
      ? []
      : this.shown()
          .map(refOf)
          .filter((ref) => this.marked.has(ref)),
  );

  constructor(
    private readonly shown: () => readonly PageRow[],
    private readonly current: () => string | null,
  ) {}

  has(ref: string): boolean {
    return this.marked.has(ref);
  }

  clear(): void {
    this.mark([]);
  }

  menu(ref: string): string {
    return menuFor(this.has(ref) ? this.refs : [ref]);
  }

  /** Whether the click was one that marks. */
  click(
    { ctrlKey, metaKey, shiftKey }: MouseEvent,
    ref: string,
    list: readonly PageRow[],
  ): boolean {
    const refs = list.map(refOf);
    const ends = [refs.indexOf(this.current() ?? ''), refs.indexOf(ref)];
    if (shiftKey && !ends.includes(-1)) {
      this.mark([...this.marked, ...refs.slice(Math.min(...ends), Math.max(...ends) + 1)]);
    } else if (shiftKey || ctrlKey || metaKey) this.toggle(ref);
    else this.clear();
    return shiftKey || ctrlKey || metaKey;
  }

  key(event: KeyboardEvent, list: readonly PageRow[]): void {
    const { key, altKey, ctrlKey, metaKey } = event;
    const current = list.map(refOf).find((ref) => ref === this.current());
    const refs = this.refs.length > 0 ? this.refs : current ? [current] : [];
    const action = TRIAGE.find((each) => each.key === key);
    if (altKey || !store.writable) return;
    if (key === 'z') store.command('undo');
    else if (key === 'a' && (ctrlKey || metaKey)) this.mark(list.map(refOf));
    else if (ctrlKey || metaKey) return;
    else if ((key === 'x' || key === ' ') && current) this.toggle(current);
    else if (key === 'Escape' && this.marked.size > 0) this.clear();
    else if (action && refs.length > 0) void this.run(action.command, refs);
    else return;
    event.preventDefault();
    event.stopPropagation();
  }

  /** The editor's prompt takes the focus, which then comes back. */
  async run(command: (typeof TRIAGE)[number]['command'], refs = this.refs): Promise<void> {
    const focused = document.activeElement;
    await store.ask({ ask: 'command', command, refs });
    if (focused instanceof HTMLElement && command !== 'giveToAgent') focused.focus();
  }

  private toggle(ref: string): void {
    this.mark(
      this.has(ref) ? [...this.marked].filter((each) => each !== ref) : [...this.marked, ref],
    );
  }

  private mark(refs: readonly string[]): void {
    // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it is replaced, never changed
    this.marked = new Set(refs);
  }
}

function refOf({ resource }: PageRow): string {
  return resource.ref;
}
