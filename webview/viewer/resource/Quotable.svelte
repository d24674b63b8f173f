<!-- @component Offers to comment on whatever the user selects in a resource's rendered body. -->
<script lang="ts" module>
  import { type Anchor, anchorOf } from './quote-selection';

  export type Quoted = Anchor & { file: string };
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import type { Detail } from '../../../src/engine/overview/page-data';
  import Button from '../../ui/Button.svelte';
  import { store } from '../store.svelte';

  interface Props {
    detail: Detail;
    quote: (place: Quoted) => void;
    children: Snippet;
  }

  let { detail, quote, children }: Props = $props();
  let element: HTMLElement;
  let offer = $state.raw<{ top: number; place: Quoted }>();

  function onselectionchange(): void {
    const selection = getSelection();
    const range = selection?.isCollapsed === false ? selection.getRangeAt(0) : undefined;
    const blocks = [...element.querySelectorAll<HTMLElement>('[data-line]')].filter(
      (block) => range?.intersectsNode(block) && !block.querySelector('[data-line]'),
    );
    const text = selection?.toString().trim();
    const [first, last] = [blocks[0], blocks.at(-1)];
    if (!range || !text || !first || !last) return void (offer = undefined);
    const before = new Range();
    before.setStartBefore(first);
    before.setEnd(range.startContainer, range.startOffset);
    const after = new Range();
    after.setEndAfter(last);
    after.setStart(range.endContainer, range.endOffset);
    const { resource, header, bodyLine } = detail;
    const anchor = anchorOf(header + resource.body, {
      text,
      from: Number(first.dataset.line) + bodyLine - 1,
      to: Number(last.dataset.end) + bodyLine - 1,
      before: before.toString(),
      after: after.toString(),
    });
    offer = {
      top: range.getBoundingClientRect().bottom - element.getBoundingClientRect().top + 4,
      place: { file: resource.path, ...anchor },
    };
  }
</script>

<svelte:document {onselectionchange} />

<div class="quotable" bind:this={element}>
  {@render children()}
  {#if offer && store.writable}
    {const { top, place } = $derived(offer)}
    <div
      class="offer"
      role="presentation"
      style:top="{top}px"
      onmousedown={(event) => event.preventDefault()}
    >
      <Button primary label="Comment on Selection" onclick={() => quote(place)} />
    </div>
  {/if}
</div>

<style>
  .quotable {
    position: relative;
  }
  .offer {
    position: absolute;
    right: 0;
    z-index: 1;
    user-select: none;
  }
</style>
