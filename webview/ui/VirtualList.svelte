<!-- @component A list of rows of one height, of which only those in view are drawn. -->
<script lang="ts" generics="T">
  import type { Snippet } from 'svelte';
  import type { HTMLAttributes } from 'svelte/elements';
  import { keepScroll } from './editor';

  interface Props extends HTMLAttributes<HTMLDivElement> {
    /** Unique on the page. A row's element must have the id that its snippet is given. */
    name: string;
    items: readonly T[];
    keyOf: (item: T) => string;
    rowHeight: number;
    /** The key of the row that the keyboard is on. */
    current: string | null;
    row: Snippet<[item: T, id: string, index: number]>;
    header?: Snippet;
    activate: (item: T) => void;
  }

  let {
    name,
    items,
    keyOf,
    rowHeight,
    current = $bindable(),
    row,
    header,
    activate,
    onkeydown,
    ...attributes
  }: Props = $props();

  const SPARE_ROWS = 4;
  let element: HTMLDivElement;
  let top = $state(0);
  let height = $state(window.innerHeight);
  const first = $derived(Math.max(Math.floor(top / rowHeight) - SPARE_ROWS, 0));
  const visible = $derived(
    items.slice(first, first + Math.ceil(height / rowHeight) + 2 * SPARE_ROWS),
  );
  const at = $derived(current === null ? -1 : items.findIndex((item) => keyOf(item) === current));
  const drawn = $derived(at >= first && at < first + visible.length);

  /** Where the keyboard's row last was, so that the arrows go on from there once it has left. */
  let lastAt = 0;
  $effect(() => {
    if (at >= 0) lastAt = at;
  });

  /** Puts the keyboard on the row at `index`, or the nearest that there is. */
  export function go(index: number): void {
    const to = Math.min(Math.max(index, 0), items.length - 1);
    element.focus();
    const item = items[to];
    if (item === undefined) return;
    current = keyOf(item);
    const lowest = (to + (header ? 2 : 1)) * rowHeight - height;
    element.scrollTop = Math.min(Math.max(element.scrollTop, lowest), to * rowHeight);
  }

  function onkey(event: KeyboardEvent & { currentTarget: HTMLDivElement }): void {
    if (event.target !== element) return;
    onkeydown?.(event);
    if (event.defaultPrevented || event.altKey || event.ctrlKey || event.metaKey) return;
    const page = Math.floor(height / rowHeight) - 1;
    const steps: Record<string, number> = {
      ArrowDown: 1,
      ArrowUp: -1,
      PageDown: page,
      PageUp: -page,
      End: items.length,
      Home: -items.length,
    };
    const [step, item] = [steps[event.key], items[at]];
    if (step !== undefined) go(at >= 0 ? at + step : lastAt + (step > 0 ? step - 1 : step));
    else if (event.key === 'Enter' && item !== undefined) activate(item);
    else return;
    event.preventDefault();
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div
  class="list"
  tabindex="0"
  aria-activedescendant={drawn ? `${name}-${at}` : undefined}
  {...attributes}
  bind:this={element}
  bind:clientHeight={height}
  onscroll={() => (top = element.scrollTop)}
  onkeydown={onkey}
  {@attach keepScroll(name)}
>
  {@render header?.()}
  <div
    role="presentation"
    style:height="{items.length * rowHeight}px"
    style:padding-top="{first * rowHeight}px"
    style:--row-height="{rowHeight}px"
  >
    {#each visible as item, offset (keyOf(item))}
      {@render row(item, `${name}-${first + offset}`, first + offset)}
    {/each}
  </div>
</div>

<style>
  .list {
    flex: 1;
    min-width: 0;
    min-height: 0;
    overflow: auto;
    overflow-anchor: none;
  }
  .list[aria-activedescendant]:focus-visible {
    outline: none;
  }
</style>
