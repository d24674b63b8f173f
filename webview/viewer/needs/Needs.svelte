<!-- @component Items of the one list of what needs the user, the most urgent first. -->
<script lang="ts">
  import { tick } from 'svelte';
  import type { NeedCard } from '../../../src/engine/overview/need-cards';
  import { unfoldedKeys } from '../inbox/room';
  import FoldedNeed from './FoldedNeed.svelte';
  import Need from './Need.svelte';
  import { byUrgency } from './urgency';

  interface Props {
    cards: readonly NeedCard[];
    /** The page is about this resource, which the cards then need not name. */
    here?: string;
    /** How many show whole. The others are a line each, until one is clicked. */
    unfolded?: number;
  }

  let { cards, here, unfolded = Infinity }: Props = $props();

  const MAX_SHOWN = 50;
  const SETTLE_MS = 500;
  const shown = $derived(byUrgency(cards).slice(0, MAX_SHOWN));
  const keys = $derived(shown.map(({ key }) => key));
  /** The one that the user is dealing with stays open when a more urgent one arrives. */
  let chosen = $state<string>();
  const open = $derived(unfoldedKeys(keys, unfolded, chosen));
  const layout = $derived(shown.map(({ key, seen }) => key + seen).join());
  let settled = $state('');
  let list: HTMLElement;

  // What has only just moved under the pointer was not what the user aimed at.
  $effect(() => {
    const now = layout;
    const timer = setTimeout(() => (settled = now), SETTLE_MS);
    return () => clearTimeout(timer);
  });

  async function unfold(key: string): Promise<void> {
    chosen = key;
    await tick();
    const item = list.children[keys.indexOf(key)] as HTMLElement | undefined;
    item?.focus({ preventScroll: true });
    item?.scrollIntoView({ block: 'nearest' });
  }
</script>

<ul
  bind:this={list}
  class={['stack', { moving: settled !== layout, folding: unfolded < Infinity }]}
  onclickcapture={(event) => event.detail > 1 && event.stopPropagation()}
>
  {#each shown as card (card.key)}
    {#if open.includes(card.key)}
      <li tabindex="-1" onfocusin={() => (chosen = card.key)}><Need {card} {here} /></li>
    {:else}
      <li><FoldedNeed {card} unfold={() => unfold(card.key)} /></li>
    {/if}
  {/each}
  {#if cards.length > MAX_SHOWN}<li class="muted">and {cards.length - MAX_SHOWN} more</li>{/if}
</ul>

<style>
  ul {
    gap: 6px;
  }
  .folding {
    --detail-height: 6.5em;
    gap: 3px;
  }
  .moving {
    pointer-events: none;
  }
</style>
