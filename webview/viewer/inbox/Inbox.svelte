<!-- @component What needs the user now, the conversation, and a box to write in. -->
<script lang="ts">
  import { tick } from 'svelte';
  import Blank from '../../ui/Blank.svelte';
  import Button from '../../ui/Button.svelte';
  import Composer from '../../ui/Composer.svelte';
  import { recall, remember } from '../../ui/editor';
  import Needs from '../needs/Needs.svelte';
  import { store } from '../store.svelte';
  import Exchange from './Exchange.svelte';
  import News from './News.svelte';

  const messages = $derived(
    [...store.details.values()]
      .filter((detail) => typeof detail === 'object')
      .sort((a, b) => (a.resource.n ?? 0) - (b.resource.n ?? 0)),
  );
  let top = $state<HTMLElement>();
  let known: string[] = [];
  let log: HTMLElement;
  let height = $state(0);
  let placedIn = '';
  const extent = (): string => `${log.clientHeight} of ${log.scrollHeight}`;

  // It follows the conversation's end, unless the user has scrolled away from it.
  $effect(() => {
    if (messages.length > 0 && height > 0) void tick().then(place);
  });

  // A new need must not arrive out of sight, above the runs that the user has scrolled down to.
  $effect(() => {
    const keys = [...store.needs.keys()];
    const at = keys.findIndex((key) => !known.includes(key));
    known = keys;
    const card = top?.querySelector('ul')?.children[at];
    if (top && card && card.getBoundingClientRect().top < top.getBoundingClientRect().top)
      card.scrollIntoView({ block: 'nearest' });
  });

  function place(): void {
    log.scrollTop = recall('scrolled to', log.scrollHeight);
    placedIn = extent();
  }

  function onscroll(): void {
    // A change of layout scrolls it too, and that is not the user's doing.
    if (extent() !== placedIn) return place();
    const atEnd = log.scrollHeight - log.scrollTop - log.clientHeight < 8;
    remember('scrolled to', atEnd ? undefined : log.scrollTop);
  }

  function send(text: string): Promise<boolean> {
    remember('scrolled to', undefined);
    return store.ask({ ask: 'request', type: 'message', action: 'create', text });
  }
</script>

{#if store.needs.size + store.runs.size > 0}
  <section bind:this={top} class={{ alone: messages.length === 0 }}>
    {#if store.needs.size > 0}
      <h2 class="caption">Needs you · {store.needs.size}</h2>
      <Needs cards={[...store.needs.values()]} />
    {/if}
    {#if store.runs.size > 0}<News />{/if}
  </section>
{/if}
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
    {#if store.needs.size + store.runs.size === 0}
      <Blank icon="inbox" text="Nothing needs you. What agents ask or propose will show here.">
        {#if !store.frame?.hasSeat && store.writable}
          <Button primary label="Start an Agent" onclick={() => store.command('start')} />
        {/if}
      </Blank>
    {/if}
  {/each}
</div>
{#if store.writable}
  <footer><Composer key="message" label="Message the agent" verb="Send Message" {send} /></footer>
{/if}

<style>
  section {
    display: grid;
    flex: 0 1 auto;
    grid-template-columns: minmax(0, 1fr);
    gap: 6px;
    margin-bottom: 6px;
    padding: 6px 12px 10px;
    overflow-y: auto;
    border-bottom: 1px solid var(--line);
  }
  /* What needs the user has all the room that it takes, until they turn to the conversation. */
  section:not(.alone):has(~ :focus-within) {
    max-height: 45%;
  }
  .alone {
    margin: 0;
    border: 0;
  }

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
