<!-- @component Offers to comment on whatever the user selects in a resource's rendered body. -->
<script lang="ts" module>
  /** The fields that anchor a comment. */
  export type Quoted = Record<'file' | 'lines' | 'quote', string>;
</script>

<script lang="ts">
  import type { Snippet } from 'svelte';
  import { locate } from '../../../src/engine/resources/comments/anchor';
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
    if (!range || !text || blocks.length === 0) return void (offer = undefined);
    const [from, to] = [Number(blocks[0]?.dataset.line), Number(blocks.at(-1)?.dataset.end)];
    const { resource, bodyLine } = detail;
    const source = resource.body.split('\n').slice(from, to).join('\n').trimEnd();
    const last = from + source.split('\n').length - 1;
    offer = {
      top: range.getBoundingClientRect().bottom - element.getBoundingClientRect().top + 4,
      place: {
        file: resource.path,
        lines: [...new Set([from, last])].map((line) => line + bodyLine).join('-'),
        // Across markup, the selection differs from its source, which is what can be found again.
        quote: locate(source, text, 1) ? text : source,
      },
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
