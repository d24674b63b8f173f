<!-- @component Items of the one list of what needs the user, oldest first. -->
<script lang="ts">
  import type { NeedCard } from '../../../src/engine/overview/need-cards';
  import Need from './Need.svelte';

  /** With `here`, the page is about that resource, which the cards then need not name. */
  let { cards, here }: { cards: readonly NeedCard[]; here?: string } = $props();

  const MAX_SHOWN = 50;
  const SETTLE_MS = 500;
  const layout = $derived(cards.map(({ key, seen }) => key + seen).join());
  let settled = $state('');

  // What has only just moved under the pointer was not what the user aimed at.
  $effect(() => {
    const now = layout;
    const timer = setTimeout(() => (settled = now), SETTLE_MS);
    return () => clearTimeout(timer);
  });
</script>

<ul
  class={{ moving: settled !== layout }}
  onclickcapture={(event) => event.detail > 1 && event.stopPropagation()}
>
  {#each cards.slice(0, MAX_SHOWN) as card (card.key)}<li><Need {card} {here} /></li>{/each}
  {#if cards.length > MAX_SHOWN}<li class="muted">and {cards.length - MAX_SHOWN} more</li>{/if}
</ul>

<style>
  ul {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
  }
  .moving {
    pointer-events: none;
  }
</style>
