import type { Frame, PageData, Update } from '../../src/engine/overview/page-data';
import type { Manifest } from '../../src/engine/resources/types/manifest';
import type { PageRequest } from '../../src/extension/panels/page-requests';
import { post, remember } from '../ui/editor';

type Received = { readonly [K in keyof PageData]: ReadonlyMap<string, PageData[K]> };
export type Command = Extract<PageRequest, { ask: 'command' }>;
export type ShownType = Manifest['types'][number];

/** The page's copy of what the extension has sent, and its way to ask for things. */
class Store {
  frame = $state.raw<Frame>();
  rows = $state.raw<Received['rows']>(new Map());
  details = $state.raw<Received['details']>(new Map());
  pending = $state.raw<Received['pending']>(new Map());
  needs = $state.raw<Received['needs']>(new Map());
  runs = $state.raw<Received['runs']>(new Map());
  forms = $state.raw<Received['forms']>(new Map());
  unticked = $state.raw<Received['unticked']>(new Map());
  events = $state.raw<Received['events']>(new Map());
  loaded = $state(false);
  /** Why the last thing that the user asked for was refused. */
  error = $state<string | null>(null);
  /** Why some of the page could not be read at the last try. */
  failure = $state<string | null>(null);
  private readonly waiting: Record<number, (error: string | null) => void> = {};
  private asked = 0;
  private readonly inView: string[] = [];
  private telling: ReturnType<typeof setTimeout> | undefined;
  /** Updates are unpacked side by side, and taken in the order in which they came. */
  private taking = Promise.resolve();

  constructor() {
    window.addEventListener('message', ({ data }: MessageEvent<Uint8Array<ArrayBuffer>>) => {
      const update = unpacked(data);
      this.taking = this.taking.then(async () => this.take(await update)).catch(reportError);
    });
    void this.ask({ ask: 'ready' });
  }

  get writable(): boolean {
    return this.frame?.readOnly === false;
  }

  typeNamed(name: string): ShownType | undefined {
    return this.frame?.manifest.types.find((type) => type.name === name);
  }

  /** Resolves to whether it was done. A refusal is shown on the page. */
  async ask(ask: PageRequest): Promise<boolean> {
    const id = ++this.asked;
    post({ id, ask });
    this.error = await new Promise((resolve) => (this.waiting[id] = resolve));
    delete this.waiting[id];
    return this.error === null;
  }

  /** For what the user did not ask for, and so must not clear a refusal from the page. */
  tell(ask: PageRequest): void {
    post({ id: 0, ask });
  }

  /** Keeps `unticked` current for a to-do, until what it returns is called. */
  keepInView(ref: string): () => void {
    this.inView.push(ref);
    this.telling ??= setTimeout(() => {
      this.telling = undefined;
      this.tell({ ask: 'in-view', refs: this.inView });
    }, 50);
    return () => void this.inView.splice(this.inView.indexOf(ref), 1);
  }

  command(command: Command['command'], on: Omit<Command, 'ask' | 'command'> = {}): void {
    void this.ask({ ask: 'command', command, ...on });
  }

  private take(update: Update): void {
    switch (update.kind) {
      case 'answer':
        return this.waiting[update.id]?.(update.error);
      case 'loaded':
        this.failure = update.failure;
        return void (this.loaded = true);
      case 'frame':
        this.frame = update.entries[0]?.[1] ?? undefined;
        // From these the extension restores the page after a reload.
        remember('root', this.frame?.root);
        return remember('page', this.frame?.page);
      default:
        Object.assign(this, { [update.kind]: patched<unknown>(this[update.kind], update.entries) });
    }
  }
}

function unpacked(bytes: Uint8Array<ArrayBuffer>): Promise<Update> {
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream('gzip')),
  ).json();
}

function patched<T>(before: ReadonlyMap<string, T>, entries: [string, T | null][]): Map<string, T> {
  // eslint-disable-next-line svelte/prefer-svelte-reactivity -- it is replaced, never changed
  const next = new Map(before);
  for (const [key, value] of entries) {
    if (value === null) next.delete(key);
    else next.set(key, value);
  }
  return next;
}

export const store = new Store();
