<!-- @component A session's turns. It scrolls along while the user is at the end. -->
<script lang="ts">
  import type { TurnView } from '../../src/engine/agents/chat/chat-view';
  import Button from '../ui/Button.svelte';
  import { store } from './store.svelte';
  import SubLoop from './SubLoop.svelte';
  import Turn from './Turn.svelte';

  const PAGE = 30;
  const NEAR_END = 40;

  let { session }: { session: string } = $props();
  const turns = $derived(store.turnsOf(session));
  let shown = $state(PAGE);
  let follows = true;

  // Sending a message scrolls back to the end.
  $effect(() => store.sent.on(() => (follows = true)).dispose);

  function followEnd(scroller: HTMLElement): () => void {
    let last = 0;
    const observer = new ResizeObserver(
      () => follows && scroller.scrollTo(0, scroller.scrollHeight),
    );
    for (const element of [scroller, ...scroller.children]) observer.observe(element);
    scroller.onscroll = () => {
      const { scrollHeight, scrollTop, clientHeight } = scroller;
      follows =
        scrollHeight - scrollTop - clientHeight < NEAR_END || (follows && scrollTop >= last);
      last = scrollTop;
    };
    // Expanding a section must not scroll it away.
    scroller.onclick = ({ target }) => {
      follows &&= !(target as Element).closest('summary');
    };
    return () => observer.disconnect();
  }
</script>

{#snippet tree(turn: TurnView, nested: boolean)}
  {const started = $derived(store.childrenOf(turn.id))}
  <Turn {turn} {nested}>
    {#snippet subLoops(index?: number)}
      {#each started.filter((each) => each.index === index) as { child } (child.id)}
        <SubLoop session={child}>
          {#each store.turnsOf(child.id) as each (each.id)}{@render tree(each, true)}{/each}
        </SubLoop>
      {/each}
    {/snippet}
  </Turn>
{/snippet}

<section aria-label="Transcript" {@attach followEnd}>
  <div class="stack">
    {#if turns.length > shown}
      <Button label="Show earlier turns" onclick={() => (shown += PAGE)} />
    {/if}
    {#each turns.slice(-shown) as turn (turn.id)}{@render tree(turn, false)}{/each}
  </div>
</section>

<style>
  section {
    flex: 1;
    overflow-y: auto;
  }
  div {
    gap: 20px;
    padding: 16px var(--column);
  }
</style>
