<!-- @component The messages, and a box to write in. -->
<script lang="ts">
  import { type Snippet, tick } from 'svelte';
  import type { Detail } from '../../../src/engine/overview/page-data';
  import Button from '../../ui/Button.svelte';
  import Composer from '../../ui/Composer.svelte';
  import { recall, remember } from '../../ui/editor';
  import { store } from '../store.svelte';
  import Exchange from './Exchange.svelte';

  /** `children` show while there is no message. */
  let { messages, children }: { messages: readonly Detail[]; children: Snippet } = $props();

  const needsAgent = $derived(
    store.writable &&
      !store.frame?.hasSeat &&
      messages.some(({ state }) => state.name === 'queued'),
  );
  let log = $state<HTMLElement>();
  let composer = $state<Composer>();
  let height = $state(0);
  let placedIn = '';
  const extent = (): string => `${log?.clientHeight} of ${log?.scrollHeight}`;

  export function focus(): void {
    composer?.focus();
  }

  // It follows the conversation's end, unless the user has scrolled away from it.
  $effect(() => {
    if (messages.length > 0 && height > 0) void tick().then(place);
  });

  function place(): void {
    if (log) log.scrollTop = recall('scrolled to', log.scrollHeight);
    placedIn = extent();
  }

  function onscroll(): void {
    // A change of layout scrolls it too, and that is not the user's doing.
    if (!log || extent() !== placedIn) return place();
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    remember('scrolled to', atEnd ? undefined : log.scrollTop);
  }

  function send(text: string): Promise<boolean> {
    remember('scrolled to', undefined);
    return store.ask({ ask: 'request', type: 'message', action: 'create', text });
  }
</script>

<!-- svelte-ignore a11y_no_noninteractive_tabindex -->
<div
  class="log"
  role="log"
  aria-label="Conversation"
  tabindex="0"
  bind:this={log}
  bind:clientHeight={height}
  {onscroll}
>
  {#each messages as detail (detail.resource.ref)}
    <Exchange {detail} />
  {:else}
    {@render children()}
  {/each}
  {#if needsAgent}
    <div><Button primary label="Start an Agent" onclick={() => store.command('start')} /></div>
  {/if}
</div>
{#if store.writable}
  <footer>
    <Composer
      bind:this={composer}
      key="message"
      label="Message the agent"
      verb="Send Message"
      {send}
    />
  </footer>
{/if}

<style>
  .log {
    display: flex;
    flex: 1 1 0;
    flex-direction: column;
    gap: 10px;
    padding: 0 12px;
    overflow-y: auto;
  }
  .log > :global(:first-child) {
    margin-top: auto;
  }
  footer {
    padding: 8px 8px 8px 12px;
  }
</style>
