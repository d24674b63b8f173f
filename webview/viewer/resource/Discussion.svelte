<script lang="ts">
  import type { Detail } from '../../../src/engine/overview/page-data';
  import Button from '../../ui/Button.svelte';
  import { recall, remember } from '../../ui/editor';
  import { store } from '../store.svelte';
  import CommentBox from './CommentBox.svelte';
  import PendingComments from './PendingComments.svelte';
  import type { Quoted } from './Quotable.svelte';
  import Reactions from './Reactions.svelte';
  import Thread from './Thread.svelte';

  let { detail }: { detail: Detail } = $props();

  const { ref, body } = $derived(detail.resource);
  let place = $derived(recall<Quoted | undefined>(`quoted ${ref}`, undefined));
  let box = $state<CommentBox>();

  /** Makes the next comment one on this place, or on the whole. */
  export function quote(quoted?: Quoted): void {
    remember(`quoted ${ref}`, (place = quoted));
    box?.focus();
  }
</script>

<section class="stack">
  <h2 class="caption">Comments</h2>
  <Reactions reactions={detail.reactions} />
  {#each detail.comments as comment (comment.resource.ref)}<Thread {comment} />{/each}
  <PendingComments on={ref} file={detail.header + body} />
  {#if place}
    <p class="inline">
      <q class="clipped muted grow">{place.quote}</q>
      <Button icon="close" label="Drop the Quote" onclick={() => quote()} />
    </p>
  {/if}
  {#if store.writable}
    <CommentBox
      bind:this={box}
      key="on {ref}"
      label="Write a comment"
      verb="Send Comment"
      place={{ ...place, parent: ref }}
      sent={() => quote()}
    />
    {#if store.pending.size > 0}
      <p class="review inline wrap">
        <span class="muted">Review: {store.pending.size} pending</span>
        <Button
          primary
          label="Submit Review"
          onclick={() => store.command('submitReview', { ref, seen: detail.version })}
        />
        <Button label="Discard Review" onclick={() => store.command('discardReview')} />
      </p>
    {/if}
  {/if}
</section>

<style>
  section {
    font-size: 13px;
  }
  .review {
    justify-content: end;
  }
</style>
