<script lang="ts">
  import type { Detail } from '../../../src/engine/overview/page-data';
  import Button from '../../ui/Button.svelte';
  import Composer from '../../ui/Composer.svelte';
  import { recall, remember } from '../../ui/editor';
  import { store } from '../store.svelte';
  import type { Quoted } from './Quotable.svelte';
  import Reactions from './Reactions.svelte';
  import Thread from './Thread.svelte';

  let { detail }: { detail: Detail } = $props();

  const { ref, title, body } = $derived(detail.resource);
  let place = $derived(recall<Quoted | undefined>(`quoted ${ref}`, undefined));
  let composer = $state<Composer>();

  /** Makes the next comment one on this place, or on the whole. */
  export function quote(quoted?: Quoted): void {
    remember(`quoted ${ref}`, (place = quoted));
    composer?.focus();
  }

  async function send(text: string): Promise<boolean> {
    const set = { ...place, parent: ref };
    const done = await store.ask({ ask: 'request', type: 'comment', action: 'create', text, set });
    if (done) quote();
    return done;
  }
</script>

<section>
  <h2 class="caption">Comments</h2>
  <Reactions reactions={detail.reactions} />
  {#each detail.comments as said (said.resource.ref)}<Thread {said} text="{title} {body}" />{/each}
  {#if place}
    <p class="place">
      <q class="clipped muted">{place.quote}</q>
      <Button icon="close" label="Drop the Quote" onclick={() => quote()} />
    </p>
  {/if}
  {#if store.writable}
    <Composer
      bind:this={composer}
      key="on {ref}"
      label="Write a comment"
      verb="Send Comment"
      {send}
    />
  {/if}
</section>

<style>
  section {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 8px;
    font-size: 13px;
  }
  .place {
    display: flex;
    align-items: center;
    justify-content: space-between;
  }
</style>
